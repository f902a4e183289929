//! The kinds of work in a day. Each checks its own result.

use serde_json::json;

use super::{Day, world};
use crate::installation::said;

struct Kind {
    name: &'static str,
    /// Its share of a thousand. What is slow comes seldom, so that a long run is affordable.
    share: u32,
    /// One in so many meets a kill.
    killed_one_in: u32,
    work: fn(&mut Day),
}

#[rustfmt::skip]
const KINDS: [Kind; 9] = [
    Kind { name: "reads", share: 880, killed_one_in: 300, work: read },
    Kind { name: "archives", share: 50, killed_one_in: 100, work: reread },
    Kind { name: "edits", share: 35, killed_one_in: 20, work: edit },
    Kind { name: "undos", share: 12, killed_one_in: 6, work: delete_and_undo },
    Kind { name: "listed hosts", share: 10, killed_one_in: 6, work: reach_listed_host },
    Kind { name: "other hosts", share: 5, killed_one_in: 6, work: want_other_host },
    Kind { name: "listings", share: 4, killed_one_in: 20, work: list },
    Kind { name: "floods", share: 2, killed_one_in: 6, work: flood },
    Kind { name: "pushes and fetches", share: 2, killed_one_in: 3, work: push_and_fetch },
];

impl Day<'_> {
    /// Even the shortest run has every kind, with and without a kill.
    pub fn do_each_kind(&mut self) {
        for is_struck in [false, true] {
            KINDS.iter().for_each(|kind| self.work(kind, is_struck));
        }
    }

    pub fn do_something(&mut self) {
        // Leaving out the first kind's share reaches the stores' limits in far fewer calls.
        let skipped = KINDS[0].share * u32::from(self.is_dense);
        let all: u32 = KINDS.iter().map(|it| it.share).sum();
        let mut lot = Some(self.rng.u32(skipped..all));
        let kind = KINDS.iter().find(|kind| {
            lot = lot.and_then(|lot| lot.checked_sub(kind.share));
            lot.is_none()
        });
        let kind = kind.unwrap();
        let is_struck = self.rng.u32(..kind.killed_one_in) == 0;
        self.work(kind, is_struck);
    }

    fn work(&mut self, kind: &Kind, is_struck: bool) {
        self.count(kind.name);
        self.is_blow_due = is_struck;
        (kind.work)(self);
    }
}

fn read(day: &mut Day) {
    let name = format!("name-{}", day.calls);
    let reply = day.run(&format!("basename /{name}"));
    reply.exited(0).shows(&name);
}

fn reread(day: &mut Day) {
    let number = day.calls;
    let id = day.run(&format!("seq {number} {number}")).exited(0).id();
    let (stored, _) = day.call("ps", json!({"logs": id}));
    stored.shows(&number.to_string());
}

fn list(day: &mut Day) {
    let id = day.run("uname").exited(0).id();
    day.call("ps", json!({})).0.has(&id);
}

fn flood(day: &mut Day) {
    day.run("seq 30000").exited(0).has_line("30000");
}

/// A line is written once if its call says so, and at most once if its job was lost.
fn edit(day: &mut Day) {
    let line = format!("{}\n", day.calls);
    let command = format!("echo {} >>journal", day.calls);
    let (reply, was_struck) = day.call("cmd", json!({"command": command}));
    let journal = day.installation.scratch.read("journal");
    let added = journal.strip_prefix(&day.journal);
    if was_struck && reply.state() == "lost" {
        assert!(added == Some("") || added == Some(&line), "{added:?}");
    } else {
        reply.exited(0);
        assert_eq!(added, Some(&*line));
    }
    day.journal = journal;
}

fn delete_and_undo(day: &mut Day) {
    let (scratch, name) = (&day.installation.scratch, format!("precious-{}", day.calls));
    let content = name.repeat(day.rng.usize(1..2000));
    scratch.write(&name, &content);
    let is_undo_struck = day.rng.bool() && std::mem::take(&mut day.is_blow_due);
    let (deletion, was_struck) = day.call("cmd", json!({"command": format!("rm {name}")}));
    let mut account = format!("{deletion:?}");
    if !was_struck {
        deletion.exited(0);
    }
    day.is_blow_due = is_undo_struck;
    for _ in 0..1 + u8::from(is_undo_struck) {
        if !scratch.exists(&name) {
            let undo = json!({"id": deletion.id(), "paths": [name]});
            account += &format!("{:?}", day.call("undo", undo).0);
        }
    }
    let found = std::fs::read_to_string(scratch.path(&name));
    assert!(found.is_ok_and(|it| it == content), "{name}: {account}");
    std::fs::remove_file(scratch.path(&name)).unwrap();
}

fn reach_listed_host(day: &mut Day) {
    let host = format!("n{}.listed.test", day.calls);
    let reply = day.run(&format!("bash get {host}"));
    reply.exited(0).has(&format!("GET http://{host}/"));
}

/// Most questions are left unanswered.
fn want_other_host(day: &mut Day) {
    let host = format!("n{}.other.test", day.calls);
    let reply = day.run(&format!("bash get {host}"));
    reply.exited(1).lacks("GET http");
    reply.has_status(&format!("host:{host} needs approval"));
    if day.rng.u8(..4) == 0 {
        let arguments = ["approve", "--decline", world::question_in(&reply)];
        let account = said(day.installation.oarlock(&arguments));
        assert!(account.to_lowercase().contains("declined"), "{account}");
    }
}

fn push_and_fetch(day: &mut Day) {
    let is_struck = std::mem::take(&mut day.is_blow_due);
    let subject = format!("work-{}", day.calls);
    let commit = format!("git -C sub commit -q --allow-empty -m {subject}");
    day.run(&commit).exited(0);
    if is_struck {
        // A fetch of nothing new holds no lock that a kill would leave behind.
        day.count("kills during a login");
        day.is_blow_due = true;
        day.run("git -C sub fetch -q origin").exited(0);
    }
    day.run("git -C sub push -q origin main").exited(0);
    let fetch = "git -C sub fetch -q origin main && git -C sub log -1 --format=%s FETCH_HEAD";
    day.run(fetch).exited(0).shows(&subject);
}
