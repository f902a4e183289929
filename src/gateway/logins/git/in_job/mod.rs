//! git's stand-ins. What needs no login of the person's is left to the real programs, in the job.

mod helper;
mod ssh;

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::os::fd::AsFd;
use std::process::{Child, Command, Stdio};

use super::{BRIDGE, LOGIN, Order, Request, outside};
use crate::gateway::logins::{stand_in, wire};
use crate::os;

pub fn act(program: &str, arguments: &[OsString]) -> io::Result<i32> {
    match program {
        "ssh" => ssh::act(arguments),
        BRIDGE => outside::bridge(arguments),
        _ => helper::act(program, arguments),
    }
}

/// Lets a porter talk to git. Gives the status to exit with, or `None` if no porter took it on.
fn hand_over(request: &Request) -> io::Result<Option<i32>> {
    let Ok(porter) = stand_in::call(LOGIN.name, request) else {
        return Ok(None);
    };
    let streams = os::standard_streams()?;
    let sent = os::send_files(&porter, &streams.each_ref().map(AsFd::as_fd));
    let Ok(mut order) = sent.and_then(|()| wire::read(&porter)) else {
        return Ok(None);
    };
    let mut started: Option<Child> = None;
    loop {
        match order {
            Order::ShowCommits { old, new } => {
                // Without the commits, the person is asked.
                let _ = show_commits(&old, &new, &porter);
                wire::write(&porter, &None::<String>)?;
            }
            Order::Start(arguments) => {
                let ((its_input, input), (output, its_output)) = (io::pipe()?, io::pipe()?);
                let mut git = Command::new("git");
                started = Some(
                    git.args(arguments)
                        .stdin(its_input)
                        .stdout(its_output)
                        .spawn()?,
                );
                os::send_files(&porter, &[input.as_fd(), output.as_fd()])?;
            }
            Order::Wait => {
                let status = started.take().map(|mut it| it.wait()).transpose()?;
                wire::write(&porter, &status.and_then(|it| it.code()).unwrap_or(1))?;
            }
            Order::TurnBack => return Ok(None),
            Order::Exit(status) => return Ok(Some(status)),
        }
        order = wire::read(&porter)?;
    }
}

fn show_commits(old: &str, new: &str, porter: &os::Stream) -> io::Result<()> {
    let git = |arguments: &[&str], input: Stdio| {
        let mut git = Command::new("git");
        git.arg("--no-replace-objects").args(arguments);
        git.envs([("GIT_GRAFT_FILE", "/dev/null"), ("GIT_NO_LAZY_FETCH", "1")]);
        git.stdin(input)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
    };
    let range = format!("{old}..{new}");
    let mut lister = git(
        &["rev-list", "--topo-order", "--ancestry-path", &range],
        Stdio::null(),
    )?;
    let ids = lister.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut reader = git(&["cat-file", "--batch=%(objectsize)"], ids.into())?;
    let mut commits = BufReader::new(reader.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let mut size = String::new();
    while commits.read_line(&mut size)? > 0 {
        let mut commit = Vec::new();
        let bytes = size.trim().parse().map_err(io::Error::other)?;
        (&mut commits).take(bytes).read_to_end(&mut commit)?;
        commits.read_exact(&mut [0])?;
        wire::write(porter, &hex::encode(commit))?;
        size.clear();
    }
    lister.wait().and(reader.wait()).map(drop)
}
