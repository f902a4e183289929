//! What keeping history costs in large repositories.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use super::{WAIT_SECONDS, latency};
use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::{Scratch, capture};
use crate::server::{Reply, Server, resident_memory};
use crate::timing::interleave;

const EDIT: [&str; 3] = ["-i", "y/ab/ba/", "edited"];

pub fn large(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    make_repository(scratch, 50_000, |number| {
        format!("{number:07}\n").repeat(500)
    })?;
    let empty = Scratch::new()?;
    let first_read = |scratch| Ok(run(&mut Server::start(scratch)?, "uname")?.time);
    let reading = interleave(30, || first_read(scratch), || first_read(&empty))?;

    let mut server = Server::start(scratch)?;
    let mut figures = vec![
        Figure::ratio("first `uname` / in an empty directory", reading).at_most(1.5),
        Figure::time("first write, 50,000 files of 200 MB", edit(&mut server)?).at_most(3000.0),
    ];
    figures.extend(later_calls(scratch, &mut server)?);
    if cfg!(target_os = "linux") {
        figures.extend(idle_keeper(scratch)?);
    }
    Ok(figures)
}

/// The files share a thousand contents, which shortens the first write and no later one.
pub fn huge(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    make_repository(scratch, 500_000, |number| format!("{}\n", number % 1000))?;
    let mut server = Server::start(scratch)?;
    let mut figures = vec![Figure::time(
        "first write, 500,000 small files",
        edit(&mut server)?,
    )];
    figures.extend(later_calls(scratch, &mut server)?);
    Ok(figures)
}

fn make_repository(scratch: &Scratch, count: usize, content: fn(usize) -> String) -> Result<()> {
    for first in (0..count).step_by(100) {
        let directory = scratch
            .workspace()
            .join(format!("{}/{first}", first / 5000));
        fs::create_dir_all(&directory)?;
        for number in first..first + 100 {
            fs::write(directory.join(format!("{number}.txt")), content(number))?;
        }
    }
    fs::write(scratch.workspace().join("edited"), "a\n")?;
    // The threshold sends objects straight to a pack, as in a clone.
    let script = "git init -q && git -c core.bigFileThreshold=1 add . && \
        git -c gc.auto=0 -c maintenance.auto=false -c user.name=a -c user.email=a@example.invalid \
        commit -qm first && sync";
    capture(&mut scratch.program("bash", &["-c", script])?)?;
    Ok(())
}

fn later_calls(scratch: &Scratch, server: &mut Server) -> Result<[Figure; 2]> {
    // The baseline edits a file elsewhere, or history would have its edits to keep as well.
    let elsewhere = Scratch::new()?;
    fs::write(elsewhere.workspace().join("edited"), "a\n")?;
    let mut bare = elsewhere.program("sed", &EDIT)?;
    let editing = interleave(200, || edit(server), || Ok(capture(&mut bare)?.1))?;
    let reading = latency::round_trip(scratch, "uname", scratch.program("uname", &[])?)?;
    Ok([
        Figure::ratio("MCP `sed -i` on one file / bare spawn", editing).at_most(3.0),
        Figure::ratio("MCP `uname` / bare spawn", reading).at_most(2.0),
    ])
}

fn idle_keeper(scratch: &Scratch) -> Result<[Figure; 2]> {
    let mut stores = fs::read_dir(scratch.home().join(".local/state/oarlock/history/v1"))?;
    let lock = stores
        .next()
        .ok_or("no history was kept")??
        .path()
        .join("lock");
    let keeper = fs::read_to_string(lock)?.trim().parse()?;
    let before = processor_time(keeper)?;
    sleep(Duration::from_secs(2));
    let used = processor_time(keeper)?.saturating_sub(before);
    Ok([
        Figure::time("idle keeper's processor time in 2 s", used).at_most(0.0),
        Figure::memory("idle keeper's memory", resident_memory(keeper)?).at_most(50.0),
    ])
}

fn processor_time(process: u32) -> Result<Duration> {
    let mut nanoseconds = 0;
    for thread in fs::read_dir(format!("/proc/{process}/task"))? {
        let times = fs::read_to_string(thread?.path().join("schedstat"))?;
        nanoseconds += times.split(' ').next().unwrap_or_default().parse::<u64>()?;
    }
    Ok(Duration::from_nanos(nanoseconds))
}

fn edit(server: &mut Server) -> Result<Duration> {
    recording(&json!(1), &run(server, &format!("sed {}", EDIT.join(" ")))?)
}

/// A call whose changes went unrecorded is never timed.
fn recording(modified: &Value, reply: &Reply) -> Result<Duration> {
    match reply.result["changes"]["modified"] == *modified {
        true => Ok(reply.time),
        false => Err(format!("not {modified} modified in {}", reply.result).into()),
    }
}

fn run(server: &mut Server, command: &str) -> Result<Reply> {
    server.run(json!({"command": command, "wait": WAIT_SECONDS}))
}
