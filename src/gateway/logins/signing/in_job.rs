//! The stand-in for `gpg` and `ssh-keygen`, as git calls them.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use super::{Answer, GPG, LOGIN, Request, Task, keyring, replaces};
use crate::gateway::logins::errand::{Ran, send_bytes};
use crate::gateway::logins::stand_in::{self, git_says};
use crate::gateway::logins::wire;
use crate::os;

pub fn act(program: &str, arguments: &[OsString]) -> io::Result<i32> {
    let mut real = Command::new(real_program(program));
    real.args(arguments);
    let words = Vec::from_iter(arguments.iter().map_while(|it| it.to_str()));
    let Some(task) = task_of(program, &words) else {
        return Ok(real.status()?.code().unwrap_or(1));
    };
    let (mut object, mut object_file) = (Vec::new(), None);
    match (&task, words.last()) {
        (Task::SshSign { .. }, Some(file)) => (object, object_file) = (fs::read(file)?, Some(file)),
        (
            Task::SshVerify {
                principal: None, ..
            },
            _,
        ) => {}
        _ => drop(io::stdin().read_to_end(&mut object)?),
    }
    let mut ran = run(&mut real, &object);
    if !ran.as_ref().is_ok_and(|it| it.code == 0) && env::var_os(stand_in::DOOR).is_some() {
        match ask_porter(task, &object)? {
            Answer::NotThePersons => {}
            Answer::Refused(why) => return Err(io::Error::other(why)),
            Answer::Ran(mut outside) => {
                if let Some(file) = object_file {
                    fs::write(format!("{file}.sig"), std::mem::take(&mut outside.output))?;
                }
                ran = Ok(outside);
            }
        }
    }
    let ran = ran?;
    os::unbuffered_output().write_all(&ran.output)?;
    os::standard_error()?.write_all(&ran.errors)?;
    Ok(ran.code)
}

/// Finds what git would have run, were there no stand-in.
fn real_program(program: &str) -> PathBuf {
    let listed = git_says(&[
        "config",
        "--null",
        "--type=path",
        "--get-regexp",
        r"^gpg\..*program$",
    ]);
    let listed = listed.unwrap_or_default();
    let script = Path::new(LOGIN.name).join(program);
    let mut entries = listed.rsplit('\0').filter_map(|it| it.split_once('\n'));
    let found =
        entries.find(|(key, it)| replaces(key, program) && !Path::new(it).ends_with(&script));
    found.map_or(program, |it| it.1).into()
}

fn task_of(program: &str, words: &[&str]) -> Option<Task> {
    let after = |flag: &str| words.iter().skip_while(|it| **it != flag).nth(1).copied();
    if program == GPG {
        let keyring = keyring(|name| env::var(name).ok())?;
        return Some(match after("-bsau") {
            Some(key) => Task::GpgSign {
                keyring,
                key: key.into(),
            },
            None => Task::GpgVerify {
                keyring,
                signature: fs::read_to_string(after("--verify")?).ok()?,
            },
        });
    }
    let file = std::path::absolute(after("-f")?).ok()?;
    match (after("-Y")?, after("-n")) {
        ("sign", Some("git")) => Some(Task::SshSign {
            public: fs::read_to_string(&file)
                .ok()
                .filter(|it| !it.contains("PRIVATE KEY")),
            key_file: file,
        }),
        ("verify", Some("git")) | ("find-principals", None) => Some(Task::SshVerify {
            signers: file,
            signature: fs::read_to_string(after("-s")?).ok()?,
            principal: after("-I").map(Into::into),
            time: words
                .iter()
                .find_map(|it| it.strip_prefix("-Overify-time="))
                .map(Into::into),
        }),
        _ => None,
    }
}

fn run(real: &mut Command, input: &[u8]) -> io::Result<Ran> {
    let mut child = real
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let pipe = child.stdin.take();
    let ended = std::thread::scope(|scope| {
        scope.spawn(|| pipe.map(|mut it| it.write_all(input)));
        child.wait_with_output()
    })?;
    Ok(Ran {
        code: ended.status.code().unwrap_or(1),
        output: ended.stdout,
        errors: ended.stderr,
    })
}

fn ask_porter(task: Task, object: &[u8]) -> io::Result<Answer> {
    let git_directory = git_says(&["rev-parse", "--absolute-git-dir"]).map(PathBuf::from);
    let porter = stand_in::call(
        LOGIN.name,
        &Request {
            task,
            git_directory,
        },
    )?;
    // A porter that stops reading says why.
    let _ = send_bytes(&porter, object, object.len() as u64);
    wire::read(&porter)
}
