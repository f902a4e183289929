//! Memory and time when a command prints far more than a reply can hold.

use std::fs;

use serde_json::json;

use super::WAIT_SECONDS;
use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::{Scratch, capture};
use crate::server::{Reply, Server};
use crate::timing::{interleave, median};

/// The limit is the longest view, with room for its status line.
const LONGEST_REPLY: usize = 24_500;

pub fn many_lines(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let mut server = Server::start(scratch)?;
    let job = run_until_line(&mut server, "seq 20000000", "20000000")?;
    // The stride is odd, so that the lines lie at all distances from the index's entries.
    let times = (0..101)
        .map(|sample| 9_500_000 + sample * 9_973)
        .map(|line| server.expand_line(&job, line, &line.to_string()))
        .collect::<Result<_>>()?;
    Ok(vec![
        Figure::memory("server's peak after `seq 20000000`", server.peak_memory()?).at_most(25.0),
        Figure::time("expanding a line in the middle", median(times)),
    ])
}

pub fn throughput(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    const LINES: u64 = 3_000_000;
    const LINE_BYTES: u64 = 100;
    const LAST_LINE: &str = "finished";

    let line = "x".repeat(LINE_BYTES as usize - 1);
    let script = format!("yes {line} | head -n {LINES}; echo {LAST_LINE}");
    let expected_bytes = LINES * LINE_BYTES + LAST_LINE.len() as u64 + 1;
    let file = scratch.workspace().join("output");
    let mut baseline =
        scratch.program("bash", &["-c", &format!("{{ {script}; }} | cat > output")])?;
    let mut server = Server::start(scratch)?;

    let medians = interleave(
        5,
        || {
            let job = run_until_line(&mut server, &script, LAST_LINE)?;
            server.expand_line(&job, LINES + 1, LAST_LINE)?;
            Ok(job.time)
        },
        || {
            let (_, time) = capture(&mut baseline)?;
            let bytes = fs::metadata(&file)?.len();
            if bytes != expected_bytes {
                return Err(
                    format!("the baseline wrote {bytes} bytes, not {expected_bytes}").into(),
                );
            }
            // Truncating the old file would be timed in the next round.
            fs::remove_file(&file)?;
            Ok(time)
        },
    )?;
    Ok(vec![
        Figure::ratio("300 MB of output / piped to a file", medians).at_most(3.0),
        Figure::memory("server's peak under that flood", server.peak_memory()?).at_most(25.0),
    ])
}

/// Runs `command` and checks that its reply is bounded and still shows the true last line.
fn run_until_line(server: &mut Server, command: &str, last_line: &str) -> Result<Reply> {
    let reply = server.run(json!({"command": command, "wait": WAIT_SECONDS}))?;
    if reply.text.len() > LONGEST_REPLY {
        return Err(format!("the reply has {} bytes", reply.text.len()).into());
    }
    if !reply.text.lines().any(|line| line == last_line) {
        return Err(format!("the reply lacks the line {last_line:?}: {}", reply.text).into());
    }
    Ok(reply)
}
