//! Processes as plain data, alike on every platform.

use std::ffi::OsStr;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{CallWatch, Descriptor, ReadySandbox};

pub type ProcessId = i32;

/// This variable holds `JOB` or `JOB.STEP` in everything that a job starts.
pub const JOB_VARIABLE: &str = "OARLOCK_JOB";

/// A program to start, in a session of its own.
pub struct Spawn<'a> {
    pub program: &'a Path,
    /// The arguments start with the program's own name.
    pub arguments: &'a [&'a str],
    pub environment: &'a [(&'a str, &'a OsStr)],
    pub directory: &'a Path,
    /// The program inherits only these descriptors, each with the number that it gets.
    pub descriptors: &'a [(Descriptor<'a>, i32)],
    /// The program's standard input is a terminal, which becomes its controlling one.
    pub has_terminal: bool,
    pub sandbox: Option<&'a ReadySandbox>,
}

/// What makes a shell run some text, where that takes more than passing it as an argument.
pub struct ShellCall {
    pub arguments: Vec<String>,
    pub variables: Vec<(String, String)>,
}

pub struct Spawned {
    pub id: ProcessId,
    /// The watch tells of the system calls that the program's sandbox holds up.
    pub calls: Option<CallWatch>,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

/// What became of our children since we last looked.
pub enum Reaped {
    Ended(ProcessId, Exit),
    StillRunning,
    NoChildren,
}

/// A live process.
#[derive(Clone, Debug)]
pub struct Process {
    pub id: ProcessId,
    pub parent: ProcessId,
    pub session: ProcessId,
    pub name: String,
}

/// Names one pipe. The kernel numbers pipes in sequence, and starts again when the machine does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PipeId {
    pub(super) boot: String,
    pub(super) inode: u64,
}

/// The signs that processes will not end by themselves.
#[derive(Default)]
pub struct Serving {
    /// They listen on these ports.
    pub ports: std::collections::BTreeSet<u16>,
    pub watches_files: bool,
}
