//! What all stand-ins share. They run inside the job, and can do nothing that it could not.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::wire::{self, Opening};
use crate::os;

pub const ARGUMENT: &str = "--stand-in-v1";
/// This variable names the supervisor's socket.
pub const DOOR: &str = "OARLOCK_LOGINS";

/// The arguments are a login's name, a program's, and that program's own.
pub fn act(arguments: &[OsString]) -> i32 {
    let [login, program, arguments @ ..] = arguments else {
        return 2;
    };
    let Some((login, program)) = super::find(login).zip(program.to_str()) else {
        return 2;
    };
    (login.in_job)(program, arguments).unwrap_or_else(|error| {
        tell(&format!("{program}: {error}"));
        1
    })
}

/// Writes a line to the job's standard error.
pub fn tell(message: &str) {
    let _ = os::standard_error().map(|mut out| writeln!(out, "oarlock: {message}"));
}

/// Starts a porter on a request, and gives the socket to it.
pub fn call(login: &str, request: &impl Serialize) -> io::Result<os::Stream> {
    let door = std::env::var_os(DOOR).ok_or(io::Error::other(format!("{DOOR} is not set")))?;
    let porter = os::connect(Path::new(&door))?;
    let opening = Opening {
        login: login.to_owned(),
        request: serde_json::to_value(request)?,
    };
    wire::write(&porter, &opening)?;
    Ok(porter)
}

/// Asks git inside the job, and gives its output with no closing line break.
pub fn git_says(arguments: &[&str]) -> Option<String> {
    let ended = std::process::Command::new("git")
        .args(arguments)
        .output()
        .ok()?;
    let text = String::from_utf8_lossy(&ended.stdout);
    ended
        .status
        .success()
        .then(|| text.trim_end_matches('\n').to_owned())
}
