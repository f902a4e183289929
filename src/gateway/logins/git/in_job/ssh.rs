//! Stands in for the `ssh` that git starts.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::gateway::logins::git::remote::{Address, Scheme, Service};
use crate::gateway::logins::git::{Request, exec_path};
use crate::gateway::logins::stand_in;
use crate::os;

/// These options of ssh take a value.
const VALUED: &str = "BbcDEeFIiJLlmOoPpQRSWw";

#[derive(Debug, Default, PartialEq)]
struct Call {
    user: Option<String>,
    host: String,
    port: Option<u16>,
    /// These are the keys and settings that its options name.
    files: Vec<String>,
    command: String,
}

pub fn act(arguments: &[OsString]) -> io::Result<i32> {
    let words: Option<Vec<&str>> = arguments.iter().map(|it| it.to_str()).collect();
    if let Some(call) = words.as_deref().and_then(parse) {
        let has_login = has_own_login(&call);
        if call.command.starts_with("git-lfs-") && !has_login {
            // Its server would answer with a token. The reply's advice knows these words.
            stand_in::tell("Git LFS needs an ssh login inside the job");
            return Ok(255);
        }
        if let Some(request) = request(call, has_login)
            && let Some(status) = super::hand_over(&request)?
        {
            return Ok(status);
        }
    }
    Err(real()?.args(arguments).exec())
}

fn real() -> io::Result<Command> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let others =
        std::env::split_paths(&search_path).filter(|it| !it.join(exec_path::REAL).exists());
    let others = std::env::join_paths(others).map_err(io::Error::other)?;
    let found = os::find_program("ssh", &others, Path::new("."));
    let mut ssh = Command::new(found.ok_or(io::Error::other("it is not installed"))?);
    // A wrapper that starts the next `ssh` on `PATH` must not come back here.
    ssh.env("PATH", others);
    Ok(ssh)
}

fn parse(mut words: &[&str]) -> Option<Call> {
    let mut call = Call::default();
    while let Some(letters) = words.first()?.strip_prefix('-') {
        words = &words[1..];
        let Some(at) = letters.find(|it| VALUED.contains(it)) else {
            continue;
        };
        let value = match &letters[at + 1..] {
            "" => words.split_off_first()?,
            attached => attached,
        };
        let (key, value) = match &letters[at..=at] {
            "o" => value.split_once(['=', ' '])?,
            letter => (letter, value),
        };
        match (key, &*key.to_ascii_lowercase()) {
            ("p", _) | (_, "port") => call.port = Some(value.parse().ok()?),
            ("l", _) | (_, "user") => call.user = Some(value.into()),
            ("i" | "F", _) | (_, "identityfile") => call.files.push(value.into()),
            _ => {}
        }
    }
    let (destination, command) = words.split_first()?;
    call.host = (*destination).into();
    if let Some((user, host)) = destination.rsplit_once('@') {
        (call.user, call.host) = (Some(user.into()), host.into());
    }
    call.command = command.join(" ");
    Some(call)
}

fn request(call: Call, must_be_known: bool) -> Option<Request> {
    let [program, path] = <[String; 2]>::try_from(shlex::split(&call.command)?).ok()?;
    let Call {
        user, host, port, ..
    } = call;
    Some(Request {
        service: Service::ALL
            .into_iter()
            .find(|it| it.program() == program)?,
        address: Address {
            scheme: Scheme::Ssh,
            user,
            host,
            port,
            path,
        },
        must_be_known,
        is_version_2: std::env::var("GIT_PROTOCOL").is_ok_and(|it| it.contains("version=2")),
        options: Vec::new(),
        command: String::new(),
    })
}

/// Tells whether the job has a key or an agent, of its own or by a grant, and an ssh that can use it.
fn has_own_login(call: &Call) -> bool {
    let start = |path: &Path| {
        let mut start = String::new();
        let _ = os::open_regular(path).and_then(|it: File| it.take(64).read_to_string(&mut start));
        start
    };
    let keys = std::env::home_dir().and_then(|it| fs::read_dir(it.join(".ssh")).ok());
    let mut keys = keys.into_iter().flatten().flatten();
    let agent = std::env::var_os("SSH_AUTH_SOCK").map(PathBuf::from);
    // In a user namespace, ssh refuses a drop-in of the system's, which seems to belong to nobody.
    let works = || real().and_then(|mut it| it.args(["-G", "--", &call.host]).output());
    call.files.iter().any(|it| !start(Path::new(it)).is_empty())
        || ((agent.is_some_and(|it| os::connect(&it).is_ok())
            || keys.any(|it| start(&it.path()).contains("PRIVATE KEY")))
            && works().is_ok_and(|it| it.status.success()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_read_as_ssh_reads_them() {
        let words = [
            "-4",
            "-oBatchMode=yes",
            "-o",
            "SendEnv=X",
            "-vi",
            "key",
            "-p22",
            "--",
            "a@b@host",
            "git-upload-pack 'r'",
        ];
        let call = parse(&words).unwrap();
        assert_eq!(call.files, ["key"]);
        let Address {
            user,
            host,
            port,
            path,
            ..
        } = request(call, false).unwrap().address;
        assert_eq!(
            (user.as_deref(), &*host, port, &*path),
            (Some("a@b"), "host", Some(22), "r")
        );
        for command in ["", "id", "git-upload-pack 'r'; id"] {
            assert!(request(parse(&["host", command]).unwrap(), false).is_none());
        }
        assert_eq!(parse(&["-p"]), None);
    }
}
