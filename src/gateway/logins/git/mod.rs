//! Fetching and pushing with the person's logins.
//!
//! A job's git finds our `ssh` and `git-remote-http(s)` through `GIT_EXEC_PATH`, so no URL changes. The
//! porter runs the real ones for one repository, and reads which refs a push changes.

mod ancestry;
mod exec_path;
mod in_job;
mod outside;
mod packets;
mod remote;

use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};

use super::Login;
use remote::{Address, Service};

pub const LOGIN: Login = Login {
    name: "git",
    programs: &["ssh", "git-remote-http", "git-remote-https", BRIDGE],
    set_up: exec_path::set_up,
    in_job: in_job::act,
    outside: outside::serve,
};

/// This script is the `git` that the person's HTTP helper finds. No job's tool is led to it.
const BRIDGE: &str = "bridge/git";

/// A stand-in sends this, and then its three standard streams.
#[derive(Serialize, Deserialize)]
struct Request {
    address: Address,
    service: Service,
    /// The request is turned back unless the repository has been approved already.
    must_be_known: bool,
    /// git offers version 2 of its protocol.
    is_version_2: bool,
    /// An HTTP helper was given these options, and then this command.
    options: Vec<String>,
    command: String,
}

/// What a porter tells its stand-in.
#[derive(Serialize, Deserialize)]
enum Order {
    /// The answer is the commits between the two, each in hex and children first, and then `null`.
    ShowCommits {
        old: String,
        new: String,
    },
    /// The answer is the input and the output of a `git` with these arguments.
    Start(Vec<String>),
    /// The answer is that `git`'s exit status.
    Wait,
    /// The porter has read none of the job's input, and the stand-in goes on alone.
    TurnBack,
    Exit(i32),
}

/// Passes each piece on as it comes, if need be changed.
fn relay_with(
    mut from: impl Read,
    mut pass: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(count) => pass(&buffer[..count])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

fn relay(from: impl Read, mut to: impl Write) -> io::Result<()> {
    relay_with(from, |bytes| to.write_all(bytes))
}

/// Relays a program's errors, less the lines that `takes` is true of.
fn relay_errors(
    from: impl Read,
    mut to: impl Write,
    mut takes: impl FnMut(&str) -> bool,
) -> io::Result<()> {
    relay_with(from, |bytes| {
        let lines = bytes.split_inclusive(|&it| it == b'\n');
        let mut kept = lines.filter(|it| !takes(&String::from_utf8_lossy(it)));
        kept.try_for_each(|it| to.write_all(it))
    })
}

/// Reads one line and no more. It has no line end, and is `None` once the input is over.
fn read_line(mut from: impl Read) -> io::Result<Option<String>> {
    let (mut line, mut byte) = (Vec::new(), [0]);
    while line.len() < 64 << 10 {
        match from.read_exact(&mut byte) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
            Err(error) => return Err(error),
            Ok(()) if byte == *b"\n" => {
                return String::from_utf8(line).map(Some).map_err(io::Error::other);
            }
            Ok(()) => line.extend(byte),
        }
    }
    Err(io::Error::other("a line is over 64 KiB"))
}

fn lacks_password(line: &str) -> bool {
    let signs = [
        "could not read Username",
        "could not read Password",
        "unable to get password",
    ];
    line.starts_with("fatal: ") && signs.iter().any(|it| line.contains(it))
}
