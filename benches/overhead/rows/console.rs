//! How soon the console shows a job when the store is full, and its memory beside a flood.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../tests/console/window.rs"]
mod window;

use std::time::{Duration, Instant};

use serde_json::json;

use super::WAIT_SECONDS;
use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::Scratch;
use crate::server::{Server, peak_memory};
use crate::timing::median;
use window::Window;

const STORED: usize = 10_000;
const ROUNDS: usize = 50;
const PATIENCE: Duration = Duration::from_secs(60);

pub fn new_job_and_flood(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let mut server = Server::start(scratch)?;
    for _ in 0..STORED {
        server.run(json!({"command": "uname"}))?;
    }
    let started = Instant::now();
    let window = Window::open(scratch.oarlock(&["top"]), 120, 40)?;
    let shows = |part: &str| {
        let shown = window.wait(PATIENCE, |it| it.text().contains(part));
        shown.map_err(|screen| format!("the console lacks {part:?}:\n{screen}"))
    };
    shows("uname")?;
    let start = started.elapsed();

    let mut times = Vec::new();
    for round in 0..ROUNDS {
        std::thread::sleep(Duration::from_millis(50));
        let command = format!("echo new {round}.");
        let sent = Instant::now();
        server.run(json!({"command": command}))?;
        shows(&command)?;
        times.push(sent.elapsed());
    }
    let slowest = times.iter().max().copied().unwrap_or_default();

    let line = "x".repeat(99);
    for (lines, has_terminal) in [(3_000_000, false), (300_000, true)] {
        let command = format!("yes {line} | head -n {lines}; echo after {lines}.");
        server.run(json!({"command": command, "pty": has_terminal, "wait": WAIT_SECONDS}))?;
        shows(&format!("│ after {lines}."))?;
    }
    Ok(vec![
        Figure::time("start to a list, with 10,000 jobs", start),
        Figure::time("a call to its row on the screen", median(times)).at_most(100.0),
        Figure::time("the slowest of 50", slowest).at_most(100.0),
        Figure::memory(
            "peak beside 330 MB of output",
            peak_memory(window.child.id())?,
        )
        .at_most(30.0),
    ])
}
