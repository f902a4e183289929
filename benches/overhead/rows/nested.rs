//! What many repositories in one workspace cost each call.

use std::time::Duration;

use serde_json::json;

use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::{Scratch, capture};
use crate::server::Server;
use crate::timing::interleave;

const ROUNDS: usize = 100;

pub fn many_against_one(many: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let one = Scratch::new()?;
    for (scratch, count) in [(many, 300), (&one, 1)] {
        let script =
            format!("git init -q && for n in $(seq {count}); do git init -q $n; done; sync");
        capture(&mut scratch.program("bash", &["-c", &script])?)?;
    }
    let mut figures = Vec::new();
    for command in ["uname", "touch file"] {
        let line = |scratch: &Scratch| Ok(capture(&mut scratch.oarlock(&["-c", command]))?.1);
        let lines = interleave(ROUNDS, || line(many), || line(&one))?;
        let calls = interleave(ROUNDS, caller(many, command)?, caller(&one, command)?)?;
        figures.extend([
            Figure::ratio(format!("`-c '{command}'`, 300 repositories / 1"), lines).at_most(2.0),
            Figure::ratio(format!("MCP `{command}`, 300 repositories / 1"), calls).at_most(2.0),
        ]);
    }
    Ok(figures)
}

fn caller(scratch: &Scratch, command: &str) -> Result<impl FnMut() -> Result<Duration>> {
    let mut server = Server::start(scratch)?;
    Ok(move || Ok(server.run(json!({"command": command}))?.time))
}
