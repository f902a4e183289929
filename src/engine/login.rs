//! The environment of the user's login shell, for version managers that live in start-up files.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::os::{self, Pollable, Ready, Spawn};
use crate::supervisor::process::ExactValues;

/// Sets the variables apart from whatever the start-up files print.
const FENCE: &str = "--oarlock-environment--";
const MAX_BYTES: usize = 4 << 20;

/// Gives nothing if the shell fails, or is not done within `limit`.
pub fn capture(
    own: &BTreeMap<String, String>,
    exact_values: &ExactValues,
    limit: Duration,
) -> Option<Vec<(String, String)>> {
    let shell = own.get("SHELL")?;
    let script = format!("printf %s {FENCE}; env -0; printf %s {FENCE}");
    let variables: Vec<_> = own
        .iter()
        .map(|(name, text)| (name.as_str(), exact_values.restore(name, text)))
        .collect();
    let environment = variables.iter().map(|(name, value)| (*name, &**value));
    let (mut output, output_end) = os::pipe().ok()?;
    let nothing = os::null_input().ok()?;
    let leader = os::spawn(&Spawn {
        program: Path::new(shell),
        arguments: &[shell, "-l", "-i", "-c", &script],
        environment: &environment.collect::<Vec<_>>(),
        directory: Path::new(own.get("HOME").map_or("/", String::as_str)),
        descriptors: &[
            (nothing.as_fd(), 0),
            (output_end.as_fd(), 1),
            (output_end.as_fd(), 2),
        ],
        has_terminal: false,
        sandbox: None,
    })
    .ok()?
    .id;
    drop(output_end);

    let deadline = Instant::now() + limit;
    let (mut printed, mut buffer) = (Vec::new(), [0; 8192]);
    let mut variables = None;
    while variables.is_none() && Instant::now() < deadline && printed.len() < MAX_BYTES {
        os::wait_for_any(&[(output.as_fd(), Ready::ToRead)], Some(deadline));
        let Some(bytes) = output.read(&mut buffer) else {
            break;
        };
        printed.extend_from_slice(bytes);
        variables = between_fences(&String::from_utf8_lossy(&printed));
    }
    os::end_session(leader);
    variables
}

fn between_fences(printed: &str) -> Option<Vec<(String, String)>> {
    let (before_last, _) = printed.rsplit_once(&format!("\0{FENCE}"))?;
    let entries = before_last.split_once(FENCE)?.1.split('\0');
    let pairs = entries.filter_map(|entry| entry.split_once('='));
    Some(
        pairs
            .map(|(name, value)| (name.into(), value.into()))
            .collect(),
    )
}
