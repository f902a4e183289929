//! Asks git whether a repository holds uncommitted work.
//!
//! A job can make a repository whose `git status` runs code, so git gets no write access and no
//! network. Only a process with one thread can build a sandbox, so a copy of this program does it.

use std::ffi::OsStr;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Engine, pool};
use crate::os::{self, Access, Confinement, Exit, Network, Pollable, Ready, Reaped, Spawn};
use crate::policy::{Discard, History, Uncommitted};

const PROBE: &str = "--probe-v1";
/// All of one step's probes share this time.
const TIME_LIMIT: Duration = Duration::from_secs(3);
const MOST_BYTES: usize = 1 << 20;
/// The copy sends this byte if nothing would be lost, and otherwise nothing.
const NOTHING_TO_LOSE: u8 = b'0';
const MOST_SWEEPS: usize = 64;

/// This answers the judge's questions about one step.
pub(super) struct StepHistory<'a> {
    engine: &'a Engine,
    deadline: std::cell::OnceCell<Instant>,
}

impl<'a> StepHistory<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            deadline: Default::default(),
        }
    }

    fn ask(&self, discard: &Discard) -> Option<bool> {
        let deadline = *self.deadline.get_or_init(|| Instant::now() + TIME_LIMIT);
        let environment = self.engine.environment();
        let probe = Probe {
            time_limit: deadline.checked_duration_since(Instant::now())?,
            git: os::find_program("git", environment.search_path(), &discard.directory)?,
            variables: environment.variables(),
            confinement: without_effects(&self.engine.layout().base),
            discard: discard.clone(),
        };
        let program = pool::own_program(environment).ok()?;
        let mut copy = os::start_detached(&program, PROBE, false).ok()?;
        let mut unsent = &serde_json::to_vec(&probe).ok()?[..];
        while !unsent.is_empty() {
            unsent = &unsent[os::send(&copy, unsent).ok()?..];
        }
        // The copy keeps to the limit, and this wait is for a copy that has been suspended.
        let given_up = deadline + Duration::from_secs(1);
        os::wait_for_any(&[(copy.as_fd(), Ready::ToRead)], Some(given_up));
        let mut answer = [0];
        (Instant::now() < given_up).then_some(())?;
        copy.read_exact(&mut answer).ok()?;
        Some(answer == [NOTHING_TO_LOSE])
    }
}

impl History for StepHistory<'_> {
    fn is_kept(&self) -> bool {
        crate::history::obstacle(&self.engine.config).is_none()
    }

    fn file_bytes(&self) -> u64 {
        self.engine.config.history.file_bytes
    }

    fn has_nothing_to_lose(&self, discard: &Discard) -> bool {
        os::support().is_working() && self.ask(discard) == Some(true)
    }
}

/// Returns the jobs' confinement without its writable paths, sockets and network.
fn without_effects(of_jobs: &Confinement) -> Confinement {
    let mut confinement = of_jobs.clone();
    for (path, access) in &mut confinement.paths {
        if path != Path::new("/dev/null") {
            *access = Access::Read.min(*access);
        }
    }
    confinement.cover = None;
    confinement.sockets.clear();
    confinement.network = Network::Off;
    confinement
}

/// If this process was started as a probe, acts as one and gives the status to exit with.
pub(super) fn probe_if_asked() -> Option<i32> {
    (std::env::args_os().nth(1)? == PROBE).then(|| i32::from(serve().is_err()))
}

fn serve() -> io::Result<()> {
    let mut starter = os::detach()?;
    let mut message = serde_json::Deserializer::from_reader(BufReader::new(&mut starter));
    let probe = Probe::deserialize(&mut message)?;
    let status = probe.status();
    end_children();
    if !holds(&status?, probe.discard.work) {
        os::send(&starter, &[NOTHING_TO_LOSE])?;
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
struct Probe {
    git: PathBuf,
    variables: Vec<(String, String)>,
    confinement: Confinement,
    discard: Discard,
    time_limit: Duration,
}

impl Probe {
    #[rustfmt::skip]
    fn arguments(&self) -> Vec<&str> {
        let mut arguments = vec!["git", "--no-optional-locks", "-c", "core.fsmonitor=false",
            "status", "--porcelain", "--no-renames", "-z"];
        arguments.extend(match self.discard.work {
            Uncommitted::Tracked | Uncommitted::Unstaged => ["-uno", "--ignore-submodules=untracked"],
            Uncommitted::Untracked { ignored: true, .. } => ["-unormal", "--ignored=matching"],
            Uncommitted::Untracked { .. } => ["-unormal", "--ignored=no"],
        });
        arguments.push("--");
        arguments.extend(self.discard.pathspecs.iter().map(String::as_str));
        arguments
    }

    /// Returns what `git status` prints, if it succeeds in time.
    fn status(&self) -> io::Result<Vec<u8>> {
        let deadline = Instant::now() + self.time_limit;
        let mut confiner = os::Confiner::default();
        let sandbox = confiner.ready_sandbox(Rc::new(self.confinement.clone()))?;
        if !os::support().is_working() || sandbox.shortfall.is_some() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let children = os::ChildEvents::new()?;
        let (mut output, output_end) = os::pipe()?;
        let (mut complaints, complaints_end) = os::pipe()?;
        let nothing = os::null_input()?;
        let variables = self.variables.iter();
        let git = os::spawn(&Spawn {
            program: &self.git,
            arguments: &self.arguments(),
            environment: &Vec::from_iter(variables.map(|(name, it)| (&**name, OsStr::new(it)))),
            directory: &self.discard.directory,
            descriptors: &[
                (nothing.as_fd(), 0),
                (output_end.as_fd(), 1),
                (complaints_end.as_fd(), 2),
            ],
            has_terminal: false,
            sandbox: Some(sandbox),
        })?
        .id;

        // Our own ends of the pipes stay open, so that only data wakes the wait.
        let (mut printed, mut buffer) = (Vec::new(), [0; 8192]);
        let mut exit = None;
        while Instant::now() < deadline && printed.len() < MOST_BYTES {
            children.clear();
            while let Reaped::Ended(id, how) = os::reap() {
                exit = exit.or((id == git).then_some(how));
            }
            complaints.read(&mut buffer);
            match (output.read(&mut buffer).unwrap_or_default(), exit) {
                ([], Some(Exit::Code(0))) => return Ok(printed),
                ([], Some(_)) => break,
                ([], None) => {
                    let sources = [output.as_fd(), complaints.as_fd(), children.as_fd()];
                    os::wait_for_any(&sources.map(|it| (it, Ready::ToRead)), Some(deadline));
                }
                (bytes, _) => printed.extend_from_slice(bytes),
            }
        }
        Err(io::Error::other("git gave no answer"))
    }
}

/// Ends git and whatever it left behind, which comes to us as each parent ends.
fn end_children() {
    let own = std::process::id().cast_signed();
    for _ in 0..MOST_SWEEPS {
        if matches!(os::reap(), Reaped::NoChildren) {
            return;
        }
        let children = os::processes().into_iter().filter(|it| it.parent == own);
        for child in children {
            os::send_signal(child.id, os::SIGKILL);
            os::end_session(child.id);
        }
    }
}

/// Tells whether a status lists work of this kind.
fn holds(status: &[u8], work: Uncommitted) -> bool {
    let mut entries = status.split(|&byte| byte == 0).filter(|it| !it.is_empty());
    entries.any(|entry| match work {
        Uncommitted::Tracked => true,
        Uncommitted::Unstaged => entry.get(1) != Some(&b' '),
        Uncommitted::Untracked {
            unignored,
            ignored,
            directories,
        } => {
            ((unignored && entry.starts_with(b"??")) || (ignored && entry.starts_with(b"!!")))
                && (directories || !entry.ends_with(b"/"))
        }
    })
}
