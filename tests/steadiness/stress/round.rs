//! One round: two servers take calls and blows, and are closed once every job has ended.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use super::call::{Call, Kind};
use super::undoing::{Deletion, Undoer};
use crate::installation::{Installation, descriptor_count, names_in, said};
use crate::support::{CallId, Client, Process, Reply, eventually};

/// Beyond those that a server opens with: one for each idle supervisor, and its temporary directory.
const KEPT_DESCRIPTORS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Calm,
    /// No command ends by itself, and nothing is killed, until all have started.
    AllAtOnce,
    AmidKills,
}

pub struct Round<'a> {
    pub installation: &'a Installation,
    pub calls: Vec<Call>,
    /// By call number.
    pub replies: BTreeMap<usize, Reply>,
    /// The numbers of the calls that were open when their server was killed.
    pub orphans: HashSet<usize>,
    /// The ids of supervisors.
    pub killed: HashSet<i32>,
    pub server_kills: usize,
    pub keeper_kills: usize,
    pub deletions: Vec<Deletion>,
    earlier_jobs: HashSet<String>,
}

struct Server {
    client: Client,
    first_descriptors: usize,
    /// Indexes into the round's calls.
    open: Vec<(usize, CallId)>,
    to_cancel: Vec<CallId>,
}

impl Server {
    fn start(installation: &Installation) -> Self {
        let client = installation.serve();
        Self {
            first_descriptors: descriptor_count(client.process()),
            client,
            open: Vec::new(),
            to_cancel: Vec::new(),
        }
    }

    fn cancel_some(&mut self, count: usize) {
        for call in self.to_cancel.drain(..count.min(self.to_cancel.len())) {
            self.client.cancel(call);
        }
    }
}

impl<'a> Round<'a> {
    pub fn play(
        installation: &'a Installation,
        calls: Vec<Call>,
        pace: Pace,
        rng: &mut Rng,
    ) -> Self {
        let scratch = &installation.scratch;
        let mut round = Self {
            installation,
            calls,
            replies: BTreeMap::new(),
            orphans: HashSet::new(),
            killed: HashSet::new(),
            server_kills: 0,
            keeper_kills: 0,
            deletions: Vec::new(),
            earlier_jobs: HashSet::from_iter(names_in(scratch.state_dir().join("jobs"))),
        };
        let lift = || {
            let mut options = File::options();
            options
                .read(true)
                .write(true)
                .open(scratch.path("barrier"))
                .unwrap()
        };
        let mut servers = [(); 2].map(|()| Server::start(installation));
        let mut undoer = Undoer::start(installation);
        undoer.delete_and_undo(rng.usize(..));
        let mut barrier = (pace != Pace::AllAtOnce).then(lift);
        for index in 0..round.calls.len() {
            let (call, server) = (&round.calls[index], &mut servers[rng.usize(..2)]);
            let sent = server.client.send_call("cmd", call.arguments());
            server.open.push((index, sent));
            server.to_cancel.extend(call.is_cancelled.then_some(sent));
            if pace == Pace::AmidKills {
                round.strike(&mut servers, &mut undoer, rng);
            }
        }
        if pace == Pace::AllAtOnce {
            for call in round.calls.iter().filter(|call| call.kind != Kind::Overdue) {
                scratch.await_file(&call.evidence_file(0));
            }
            barrier = Some(lift());
            (0..40).for_each(|_| round.strike(&mut servers, &mut undoer, rng));
        }
        servers.iter_mut().for_each(|it| it.cancel_some(usize::MAX));
        for server in servers {
            round.close(server);
        }
        round.deletions = undoer.finish();
        round.await_quiet();
        drop(barrier);
        round
    }

    fn strike(&mut self, servers: &mut [Server; 2], undoer: &mut Undoer, rng: &mut Rng) {
        std::thread::sleep(Duration::from_millis(rng.u64(..30)));
        let (server, pick) = (&mut servers[rng.usize(..2)], rng.usize(..));
        match rng.u8(..60) {
            0 => {
                let old = std::mem::replace(server, Server::start(self.installation));
                let numbers = old.open.iter().map(|&(index, _)| self.calls[index].number);
                self.orphans.extend(numbers);
                self.server_kills += 1;
                old.client.crash();
            }
            1..10 => {
                let supervisors = self.installation.supervisors();
                let victim = supervisors.get(pick % supervisors.len().max(1));
                let victim = victim.filter(|&&victim| self.installation.kill(victim));
                self.killed.extend(victim.map(|victim| victim.id()));
            }
            10..25 => server.cancel_some(1),
            25..28 => _ = server.client.send_call("ps", json!({})),
            28..32 => undoer.delete_and_undo(pick),
            32..35 => {
                let keepers = self.installation.keepers().into_iter();
                self.keeper_kills += keepers.filter(|&it| self.installation.kill(it)).count();
            }
            _ => {}
        }
    }

    fn close(&mut self, mut server: Server) {
        for &(index, sent) in &server.open {
            let call = &self.calls[index];
            if !call.is_cancelled {
                self.replies.insert(call.number, server.client.reply(sent));
            }
        }
        eventually("the server holds no descriptor for an ended job", || {
            server.client.ps(json!({}));
            let count = descriptor_count(server.client.process());
            count <= server.first_descriptors + KEPT_DESCRIPTORS
        });
        assert!(server.client.close().success());
    }

    /// Ends, as a user would, only what has lost its supervisor or the server that was to cancel it.
    fn await_quiet(&self) {
        let installation = self.installation;
        eventually("no process is left", || {
            let jobs = self.jobs();
            let live = names_in(installation.scratch.state_dir().join("live"));
            for call in &self.calls {
                let ids = jobs.get(&call.number).into_iter().flatten();
                for id in ids.filter(|id| live.contains(id)) {
                    if (call.kind == Kind::Endless && self.orphans.contains(&call.number))
                        || said(installation.oarlock(&["ps", id])).contains("[lost")
                    {
                        said(installation.oarlock(&["kill", id]));
                    }
                }
                // Both were killed before either had stored the job, so nobody has its id.
                if !jobs.contains_key(&call.number) && self.may_be_unstored(call) {
                    self.end_unstored(call);
                }
            }
            installation.processes().is_empty()
        });
        // A listing clears away the sockets of dead supervisors. And when the last user of the
        // temporary directory was killed, the next one removes it.
        said(installation.oarlock(&["ps"]));
        let mut client = installation.serve();
        client.run("true").exited(0);
        client.close();
        eventually("the last supervisor leaves", || {
            installation.processes().is_empty()
        });
    }

    pub fn may_be_unstored(&self, call: &Call) -> bool {
        self.orphans.contains(&call.number) && self.may_have_lost_its_supervisor(call)
    }

    /// A shell whose supervisor died before it began has the orphans' parent, which outlives the round.
    pub fn may_have_lost_its_supervisor(&self, call: &Call) -> bool {
        let scratch = &self.installation.scratch;
        let is_reaper = |id: i32| id == 1 || Process::with_id(id.cast_unsigned()).is_alive();
        let first = call.evidence(scratch, 0).starts.first().copied();
        !self.killed.is_empty() && first.is_none_or(|id| self.killed.contains(&id) || is_reaper(id))
    }

    fn end_unstored(&self, call: &Call) {
        let processes = self.installation.processes();
        let name = call.evidence_file(0);
        let shells = processes.iter().filter(|process| {
            let line = fs::read_to_string(format!("/proc/{}/cmdline", process.id()));
            line.is_ok_and(|line| line.contains(&name))
        });
        let supervisors = self.installation.supervisors();
        let is_supervised = |id| supervisors.iter().any(|it| Some(it.id()) == id);
        for shell in shells.filter(|shell| !is_supervised(shell.parent_id())) {
            for member in processes
                .iter()
                .filter(|it| it.parent_id() == Some(shell.id()))
            {
                self.installation.kill(*member);
            }
        }
    }

    /// The ids of this round's stored jobs, by call number.
    pub fn jobs(&self) -> BTreeMap<usize, Vec<String>> {
        let dir = self.installation.scratch.state_dir().join("jobs");
        let mut jobs = BTreeMap::<_, Vec<_>>::new();
        for id in names_in(&dir)
            .into_iter()
            .filter(|id| !self.earlier_jobs.contains(id))
        {
            let record = fs::read_to_string(dir.join(&id).join("record.jsonl"));
            if let Some(number) = Call::number_in(&record.unwrap_or_default()) {
                jobs.entry(number).or_default().push(id);
            }
        }
        jobs
    }
}
