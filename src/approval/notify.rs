//! Runs `approvals.notify` when a question starts to wait.
//!
//! A detached copy of this program does it, so that no call waits for it and no job's stop reaches it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Question;
use crate::config::Notifier;
use crate::os::{self, Pollable, Ready};
use crate::store::debug;

const ARGUMENT: &str = "--notify-v1";
/// A command that waits for a click is ended after this time, so that such commands do not pile up.
const LIMIT: Duration = Duration::from_secs(600);
const PATIENCE: Duration = Duration::from_secs(5);
const LOOK_INTERVAL: Duration = Duration::from_millis(250);

/// Gives the person's command, if they have one, and the program that runs it.
pub trait Notifying {
    fn notifier(&self) -> Option<(Notifier, PathBuf)>;
}

#[derive(Serialize, Deserialize)]
struct Message {
    notifier: Notifier,
    id: String,
    text: String,
}

pub(super) fn from_engine(engine: &dyn Notifying, id: &str, question: &Question) {
    if let Some((notifier, program)) = engine.notifier() {
        send(
            os::start_detached(&program, ARGUMENT, false),
            notifier,
            id,
            question,
        );
    }
}

pub(super) fn from_supervisor(notifier: Option<&Notifier>, id: &str, question: &Question) {
    if let Some(notifier) = notifier {
        let started = os::null_input().and_then(|input| os::start_apart(ARGUMENT, input));
        send(started, notifier.clone(), id, question);
    }
}

fn send(started: io::Result<os::Stream>, notifier: Notifier, id: &str, question: &Question) {
    let [part, why, _] = question.headline();
    let (id, text) = (id.to_owned(), format!("{part}\n{why}"));
    let sent = started.and_then(|stream| {
        let line = serde_json::to_string(&Message { notifier, id, text })? + "\n";
        let mut unsent = line.as_bytes();
        while !unsent.is_empty() {
            match os::send(&stream, unsent) {
                Ok(count) => unsent = &unsent[count..],
                Err(error) => await_ready(&stream, Ready::ToWrite, error)?,
            }
        }
        Ok(())
    });
    if let Err(error) = sent {
        debug!("approvals.notify did not start: {error}");
    }
}

/// A stream never blocks on Windows, so an attempt that came too early waits here.
fn await_ready(stream: &os::Stream, ready: Ready, error: io::Error) -> io::Result<()> {
    let is_ready =
        || os::wait_for_any(&[(stream.as_fd(), ready)], Some(Instant::now() + PATIENCE))[0];
    match error.kind() {
        io::ErrorKind::Interrupted => Ok(()),
        io::ErrorKind::WouldBlock if is_ready() => Ok(()),
        _ => Err(error),
    }
}

/// If this process was started to run the command, does so and gives the status to exit with.
pub fn notify_if_asked() -> Option<i32> {
    let is_asked = std::env::args_os().nth(1).is_some_and(|it| it == ARGUMENT);
    is_asked.then(|| i32::from(act().is_err()))
}

fn act() -> io::Result<()> {
    let (mut starter, mut line) = (BufReader::new(os::detach()?), Vec::new());
    while let Err(error) = starter.read_until(b'\n', &mut line) {
        await_ready(starter.get_ref(), Ready::ToRead, error)?;
    }
    let Message { notifier, id, text } = serde_json::from_slice(&line)?;
    let (program, arguments) = notifier
        .words
        .split_first()
        .ok_or(io::ErrorKind::InvalidInput)?;
    let mut child = Command::new(program)
        .args(arguments)
        .arg(&text)
        .env_clear()
        .envs(notifier.variables)
        .envs([("OARLOCK_QUESTION", &text), ("OARLOCK_QUESTION_ID", &id)])
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    // The text is shorter than a pipe, and the command need not read it.
    let _ = child
        .stdin
        .take()
        .map(|mut input| writeln!(input, "{text}"));
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > LIMIT {
            return child.kill();
        }
        std::thread::sleep(LOOK_INTERVAL);
    }
    Ok(())
}
