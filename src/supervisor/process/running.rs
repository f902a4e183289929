//! A started command: its first process, and our ends of its streams.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::pipeline::{self, Traps};
use super::tree;
use crate::os::{
    self, CallWatch, Descriptor, Pollable, ProcessId, Source, Spawned, Terminal, TerminalModes,
};
use crate::view::Screen;

/// How long a command must be silent before it can be said to wait for input.
const SILENCE_BEFORE_PROMPT: Duration = Duration::from_millis(150);

/// This much of a terminal's unfinished line is kept, to tell what it asks for.
const PROMPT_BYTES: usize = 256;
const PASSWORD_WORDS: [&str; 6] = ["password", "passphrase", "passcode", "pin", "otp", "token"];

/// Streams are numbered: standard output, standard error if it is apart, and what closing filters read.
pub const STREAMS: usize = 3;
pub const UNFILTERED_STREAM: usize = 2;

pub struct Running {
    pub leader: ProcessId,
    /// The command started with these, if those with which it ends are to be reported.
    pub first_variables: BTreeMap<String, String>,
    pub calls: Option<CallWatch>,
    /// Each stream is `None` once it has ended.
    sources: [Option<Source>; STREAMS],
    terminal: Option<Terminal>,
    untyped: Vec<u8>,
    traps: Option<Traps>,
    last_activity: Instant,
    is_mid_line: bool,
    prompt: Vec<u8>,
}

impl Running {
    pub(super) fn new(
        leader: Spawned,
        sources: [Option<Source>; STREAMS],
        terminal: Option<Terminal>,
        traps: Option<Traps>,
    ) -> Self {
        Self {
            leader: leader.id,
            first_variables: BTreeMap::new(),
            calls: leader.calls,
            sources,
            terminal,
            untyped: Vec::new(),
            traps,
            last_activity: Instant::now(),
            is_mid_line: false,
            prompt: Vec::new(),
        }
    }

    /// The streams that are still open, each with its number for [`Self::read`].
    pub fn streams(&self) -> impl Iterator<Item = (usize, Descriptor<'_>)> {
        let sources = self.sources.iter().enumerate();
        sources.filter_map(|(stream, source)| Some((stream, source.as_ref()?.as_fd())))
    }

    /// Names the pipes that the command writes to.
    pub fn pipe_ids(&self) -> Vec<os::PipeId> {
        let ids = self.streams().map(|(_, stream)| os::PipeId::of(stream));
        ids.flatten().collect()
    }

    /// What a stream holds now, which may be nothing.
    pub fn read<'a>(&mut self, stream: usize, buffer: &'a mut [u8]) -> &'a [u8] {
        let source = &mut self.sources[stream];
        let bytes = source.as_mut().and_then(|source| match &self.traps {
            Some(traps) => traps.read_output(source, buffer),
            None => source.read(buffer),
        });
        let Some(bytes) = bytes else {
            *source = None;
            return &[];
        };
        if let Some(&last) = bytes.last().filter(|_| stream != UNFILTERED_STREAM) {
            self.last_activity = Instant::now();
            self.is_mid_line = last != b'\n';
            if self.terminal.is_some() {
                self.prompt
                    .extend(&bytes[bytes.len().saturating_sub(PROMPT_BYTES)..]);
                let line = memchr::memrchr(b'\n', &self.prompt).map_or(0, |end| end + 1);
                self.prompt
                    .drain(..line.max(self.prompt.len().saturating_sub(PROMPT_BYTES)));
            }
        }
        bytes
    }

    /// Types what the terminal takes now, and keeps the rest for the next call.
    pub fn type_in(&mut self, keys: &[u8]) {
        if let Some(terminal) = &self.terminal {
            self.untyped.extend_from_slice(keys);
            let typed = terminal.type_in(&self.untyped);
            self.untyped.drain(..typed);
            self.last_activity = Instant::now();
        }
    }

    /// The terminal, if keys are waiting for room in it.
    pub fn blocked_keyboard(&self) -> Option<Descriptor<'_>> {
        let is_waiting = !self.untyped.is_empty() && self.sources[0].is_some();
        self.terminal
            .as_ref()
            .filter(|_| is_waiting)
            .map(Pollable::as_fd)
    }

    /// A guess: it is silent, and either blocked in a read of its input or showing a prompt.
    pub fn awaits_input(&self) -> bool {
        let shows_prompt = |it: TerminalModes| self.is_mid_line && !(it.echoes && it.edits_lines);
        // macOS cannot tell a read from a sleep, so there an unfinished line must show too.
        let may_read = self.is_mid_line || !cfg!(target_os = "macos");
        let is_reading = |process: &os::Process| may_read && os::is_reading_input(process.id);
        self.last_activity.elapsed() >= SILENCE_BEFORE_PROMPT
            && (self.modes().is_some_and(shows_prompt)
                || tree::descendants().iter().any(is_reading))
    }

    pub fn modes(&self) -> Option<TerminalModes> {
        self.terminal.as_ref().map(Terminal::modes)
    }

    /// A guess. Shells and editors also turn echo off, so where keys come singly the prompt must say so.
    pub fn asks_for_password(&self) -> bool {
        let mut screen = Screen::of_job();
        screen.feed(&self.prompt);
        let prompt = screen.text().to_lowercase();
        let mut words = prompt.split(|it: char| !it.is_alphabetic());
        let is_named = words.any(|it| PASSWORD_WORDS.contains(&it));
        (self.modes()).is_some_and(|it| !it.echoes && (it.edits_lines || is_named))
    }

    pub fn last_activity(&self) -> Instant {
        self.last_activity
    }

    pub fn take_report(&mut self, buffer: &mut [u8]) -> pipeline::Report {
        let report = self.traps.take().map(|traps| traps.into_report(buffer));
        report.unwrap_or_default()
    }
}
