//! The fixed cost of one short command.

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::{Scratch, capture};
use crate::server::{Reply, Server};
use crate::timing::{Medians, interleave};

const ROUNDS: usize = 500;

pub fn literal_call(scratch: &Scratch, peers: &Peers) -> Result<Vec<Figure>> {
    let medians = round_trip(scratch, "uname", scratch.program("uname", &[])?)?;
    let mut figures = vec![Figure::ratio("MCP `uname` / bare spawn", medians).at_most(2.0)];
    let name = system_name(scratch)?;
    for mut peer in peers.servers(scratch)? {
        let mut ours = Server::open(&mut scratch.oarlock(&["serve"]), peer.era)?;
        let mut theirs = Server::open(&mut peer.command, peer.era)?;
        let time = |reply: Reply| holding(&name, (reply.text, reply.time));
        let medians = interleave(
            ROUNDS,
            || time(ours.run(json!({"command": "uname"}))?),
            || time(theirs.call(&peer.tool, peer.arguments.clone())?),
        )?;
        let label = format!("MCP `uname` / {}", peer.name);
        figures.push(Figure::ratio(label, medians).at_most(1.0));
    }
    Ok(figures)
}

pub fn pipeline_call(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let script = "uname | cat";
    let medians = round_trip(scratch, script, scratch.program("bash", &["-c", script])?)?;
    Ok(vec![
        Figure::ratio("MCP `uname | cat` / `bash -c`", medians).at_most(1.5),
    ])
}

pub fn command_line(scratch: &Scratch, peers: &Peers) -> Result<Vec<Figure>> {
    let mut oarlock = scratch.oarlock(&["-c", "uname"]);
    let medians = against(scratch.program("uname", &[])?, || capture(&mut oarlock))?;
    let mut figures = vec![Figure::ratio("`oarlock -c uname` / bare spawn", medians).at_most(6.5)];
    let name = system_name(scratch)?;
    for (peer, mut wrapper) in peers.wrappers(scratch)? {
        wrapper.arg("uname");
        let medians = interleave(
            ROUNDS / 5,
            || holding(&name, capture(&mut oarlock)?),
            || holding(&name, capture(&mut wrapper)?),
        )?;
        figures.push(Figure::ratio(
            format!("`oarlock -c uname` / {peer}"),
            medians,
        ));
    }
    Ok(figures)
}

pub fn hook(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let input = scratch.workspace().join("call.json");
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "cargo test 2>&1 | tail"}});
    fs::write(&input, call.to_string())?;
    let mut baseline = scratch.program("uname", &[])?;
    let mut measure = |arguments: &[&str], rewrites: bool| {
        let mut hook = scratch.oarlock(arguments);
        let ours = || {
            let (reply, time) = capture(hook.stdin(File::open(&input)?))?;
            if reply.contains("updatedInput") != rewrites || reply.contains("permissionDecision") {
                return Err(format!("the hook answered {reply:?}").into());
            }
            Ok(time)
        };
        interleave(ROUNDS, ours, || Ok(capture(&mut baseline)?.1))
    };
    let rewriting = measure(&["hook", "claude"], true)?;
    let judging = measure(&["hook", "claude", "--judge-only"], false)?;
    Ok(vec![
        Figure::ratio("`oarlock hook claude` / bare spawn", rewriting).at_most(3.0),
        Figure::ratio("the same with `--judge-only`", judging).at_most(3.0),
    ])
}

fn system_name(scratch: &Scratch) -> Result<String> {
    let (line, _) = capture(&mut scratch.program("uname", &[])?)?;
    Ok(line.trim().to_owned())
}

/// A peer may wrap the output in text of its own.
fn holding(expected: &str, (output, time): (String, Duration)) -> Result<Duration> {
    match output.contains(expected) {
        true => Ok(time),
        false => Err(format!("{output:?} lacks {expected:?}").into()),
    }
}

pub fn round_trip(scratch: &Scratch, command: &str, baseline: Command) -> Result<Medians> {
    let mut server = Server::start(scratch)?;
    against(baseline, || {
        let reply = server.run(json!({"command": command}))?;
        Ok((reply.text, reply.time))
    })
}

/// Times `ours` beside `baseline`, and checks that they always print the same.
fn against(
    mut baseline: Command,
    mut ours: impl FnMut() -> Result<(String, Duration)>,
) -> Result<Medians> {
    let (expected, _) = capture(&mut baseline)?;
    let checked = |(output, time): (String, Duration)| {
        if !output.lines().eq(expected.lines()) {
            return Err(format!("got {output:?}, not {expected:?}").into());
        }
        Ok(time)
    };
    interleave(
        ROUNDS,
        || checked(ours()?),
        || checked(capture(&mut baseline)?),
    )
}
