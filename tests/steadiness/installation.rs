//! A scratch machine with a copy of the binary, by which its processes are told from all others.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use rustix::process::{Pid, PidfdFlags, pidfd_open, pidfd_send_signal};

use crate::support::{Client, Era, Process, Scratch, Signal};

pub struct Installation {
    pub scratch: Scratch,
    pub binary: PathBuf,
}

impl Installation {
    pub fn new() -> Self {
        let scratch = Scratch::new();
        let binary = scratch.root().join("oarlock");
        // A child copies it, for the reason that `Scratch::program` gives.
        let mut copy = scratch.command("cp");
        let named = std::env::var_os("OARLOCK_BINARY");
        let original = std::path::absolute(named.unwrap_or(Scratch::BINARY.into()));
        copy.arg(original.unwrap()).arg(&binary);
        assert!(copy.status().unwrap().success());
        Self { scratch, binary }
    }

    pub fn oarlock(&self, arguments: &[&str]) -> Command {
        let mut command = self.scratch.command(&self.binary);
        command.args(arguments);
        command
    }

    pub fn serve(&self) -> Client {
        Client::start(self.oarlock(&["serve"]), Era::LEGACY)
    }

    /// Servers, supervisors, and all that jobs started.
    pub fn processes(&self) -> Vec<Process> {
        let all = self.all_processes().into_iter();
        all.filter(|&process| !is_keeper(process)).collect()
    }

    /// The keepers of history, which outlive servers and jobs by design.
    pub fn keepers(&self) -> Vec<Process> {
        let all = self.all_processes().into_iter();
        all.filter(|&process| is_keeper(process)).collect()
    }

    pub fn all_processes(&self) -> Vec<Process> {
        let ids = names_in("/proc").into_iter();
        let ids = ids.filter_map(|name| name.parse().ok().filter(|&id| id > 1));
        let all = ids.map(Process::with_id);
        all.filter(|&process| self.owns(process)).collect()
    }

    pub fn supervisors(&self) -> Vec<Process> {
        let is_ours = |id: i32| link(id, "exe") == self.binary;
        let is_detached = |id: i32| id.cast_unsigned() != std::process::id() && !is_ours(id);
        let mut processes = self.processes();
        processes.retain(|it| is_ours(it.id()) && it.parent_id().is_some_and(is_detached));
        processes
    }

    /// Holds the process before it checks, so that a reused id cannot turn the signal on a stranger.
    pub fn kill(&self, process: Process) -> bool {
        let held = pidfd_open(Pid::from_raw(process.id()).unwrap(), PidfdFlags::empty());
        held.is_ok_and(|held| self.owns(process) && pidfd_send_signal(held, Signal::KILL).is_ok())
    }

    /// A failure that comes once in many runs has to explain itself.
    fn describe(&self, process: Process) {
        let (id, parent) = (process.id(), process.parent_id());
        let read = |name| fs::read_to_string(format!("/proc/{id}/{name}")).unwrap_or_default();
        let (line, variables) = (read("cmdline").replace('\0', " "), read("environ"));
        println!("left: {id}, child of {parent:?}: {line}");
        let mut variables = variables.split('\0');
        if let Some(name) = variables.find_map(|it| it.strip_prefix("OARLOCK_JOB=")) {
            let (job, state) = (name.split('.').next().unwrap(), self.scratch.state_dir());
            let record = fs::read_to_string(state.join("jobs").join(job).join("record.jsonl"));
            let is_listed = state.join("live").join(job).exists();
            println!("of {job}, listed as live: {is_listed}, with the record {record:?}");
        }
    }

    fn owns(&self, process: Process) -> bool {
        let is_inside = |name| link(process.id(), name).starts_with(self.scratch.root());
        is_inside("exe") || is_inside("cwd")
    }
}

impl Drop for Installation {
    fn drop(&mut self) {
        for process in self.all_processes() {
            if std::thread::panicking() {
                self.describe(process);
            }
            self.kill(process);
        }
    }
}

fn is_keeper(process: Process) -> bool {
    let line = fs::read_to_string(format!("/proc/{}/cmdline", process.id()));
    line.is_ok_and(|line| line.split('\0').any(|word| word == "--keep-history-v1"))
}

fn link(process: i32, name: &str) -> PathBuf {
    fs::read_link(format!("/proc/{process}/{name}")).unwrap_or_default()
}

pub fn descriptor_count(process: Process) -> usize {
    names_in(format!("/proc/{}/fd", process.id())).len()
}

pub fn names_in(dir: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.collect()
}

/// Standard output, then standard error.
pub fn said(mut command: Command) -> String {
    let Output { stdout, stderr, .. } = command.output().unwrap();
    String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text:?}");
}
