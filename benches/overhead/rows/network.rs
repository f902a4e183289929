//! What a list of hosts costs a call, a connection and a download.

use std::process::Command;

use serde_json::json;

use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::{Scratch, capture};
use crate::server::Server;
use crate::test_host::{self, Measured};
use crate::timing::{Medians, interleave};

const ROUNDS: usize = 500;

pub fn call(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let server = |network| {
        let mut command = scratch.oarlock(&["serve", "--network", network]);
        Server::open(&mut command, crate::server::Era::Legacy)
    };
    let (mut listed, mut open) = (server("listed")?, server("on")?);
    let time = |server: &mut Server| Ok(server.run(json!({"command": "uname"}))?.time);
    let (mut bare, mut spawns) = (scratch.program("uname", &[])?, Vec::new());
    let calls = interleave(
        ROUNDS,
        || {
            spawns.push(capture(&mut bare)?.1);
            time(&mut listed)
        },
        || time(&mut open),
    )?;
    let more = calls.ours.as_secs_f64() - calls.baseline.as_secs_f64();
    let more = more / crate::timing::median(spawns).as_secs_f64();
    Ok(vec![
        Figure::ratio("MCP `uname`, `listed` / `on`", calls),
        Figure::amount("what that adds, in bare spawns", more, "").at_most(0.5),
    ])
}

pub fn traffic(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let isolated = |program: &str| -> Result<Command> {
        let arguments = ["-Urnm", "sh", "-ec", &test_host::set_up(), "sh", program];
        scratch.program("unshare", &arguments)
    };
    if let Err(error) = isolated("true").and_then(|mut it| capture(&mut it)) {
        println!("network-hosts skipped: it needs `unshare`, `ip` and user namespaces: {error}");
        return Ok(Vec::new());
    }
    let mut host = isolated(&std::env::current_exe()?.to_string_lossy())?;
    let (printed, _) = capture(host.args([test_host::FLAG, "host"]))?;
    let Measured { times, memory } = serde_json::from_str(&printed)?;
    let [by_name, by_address, download] = times.map(|(ours, baseline)| Medians { ours, baseline });
    Ok(vec![
        Figure::ratio("connecting by name / directly", by_name).at_most(2.0),
        Figure::ratio("connecting by address / directly", by_address).at_most(2.0),
        // This is 80% of the speed.
        Figure::ratio("downloading 1 GB / directly", download).at_most(1.25),
        Figure::memory("supervisor's peak, 1,000 connections", memory).at_most(50.0),
    ])
}
