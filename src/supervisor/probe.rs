//! Asks git about a repository.
//!
//! A job can make a repository in which git runs code, so git gets no write access. Only a process
//! with one thread can build a sandbox, so a copy of this program does it.

use std::ffi::OsStr;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::os::{self, Access, Confinement, Exit, Network, Pollable, Ready, Reaped, Spawn};

const PROBE: &str = "--probe-v1";
const LEADING: [&str; 4] = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false"];
const MOST_BYTES: usize = 16 << 20;
/// The copy sends this byte after git's output, if git succeeded.
const WHOLE: u8 = b'.';
const MOST_SWEEPS: usize = 64;

#[derive(Serialize, Deserialize)]
pub struct GitProbe {
    pub git: PathBuf,
    pub arguments: Vec<String>,
    pub directory: PathBuf,
    pub variables: Vec<(String, String)>,
    /// This is a job's, and git gets no more than its reading.
    pub confinement: Confinement,
    /// git also gets the job's network and sockets.
    pub keeps_network: bool,
    pub time_limit: Duration,
}

/// If this process was started as a probe, acts as one and gives the status to exit with.
pub fn probe_if_asked() -> Option<i32> {
    (std::env::args_os().nth(1)? == PROBE).then(|| i32::from(serve().is_err()))
}

fn serve() -> io::Result<()> {
    let mut starter = os::detach()?;
    let mut message = serde_json::Deserializer::from_reader(BufReader::new(&mut starter));
    let printed = GitProbe::deserialize(&mut message)?.run();
    end_children();
    send_all(&starter, &[&printed?[..], &[WHOLE]].concat())
}

fn send_all(stream: &os::Stream, mut unsent: &[u8]) -> io::Result<()> {
    while !unsent.is_empty() {
        unsent = &unsent[os::send(stream, unsent)?..];
    }
    Ok(())
}

impl GitProbe {
    /// Gives what git prints, if it succeeds in time. `program` is oarlock's.
    pub fn ask_through(&self, program: &Path) -> Option<Vec<u8>> {
        self.exchange(os::start_detached(program, PROBE, false).ok()?)
    }

    /// Does the same from a supervisor, which must not take the copy for a process of its job.
    pub fn ask(&self) -> Option<Vec<u8>> {
        #[cfg(target_os = "linux")]
        return self.exchange(os::start_unadopted(PROBE).ok()?);
        #[cfg(not(target_os = "linux"))]
        self.ask_through(&os::own_executable().ok()?)
    }

    fn exchange(&self, mut copy: os::Stream) -> Option<Vec<u8>> {
        // The copy keeps to the limit, and this wait is for a copy that has been suspended.
        let given_up = Instant::now() + self.time_limit + Duration::from_secs(1);
        send_all(&copy, &serde_json::to_vec(self).ok()?).ok()?;
        os::wait_for_any(&[(copy.as_fd(), Ready::ToRead)], Some(given_up));
        (Instant::now() < given_up).then_some(())?;
        let mut printed = Vec::new();
        copy.read_to_end(&mut printed).ok()?;
        (printed.pop() == Some(WHOLE)).then_some(printed)
    }

    fn without_effects(&self) -> Confinement {
        let mut confinement = self.confinement.clone();
        for (path, access) in &mut confinement.paths {
            if path != Path::new("/dev/null") {
                *access = Access::Read.min(*access);
            }
        }
        confinement.cover = None;
        // Nobody is there to answer the calls that a supervisor would make for it.
        confinement.roll = None;
        if !self.keeps_network {
            confinement.sockets.clear();
            confinement.network = Network::Off;
        }
        confinement
    }

    /// Returns what git prints, if it succeeds in time.
    fn run(&self) -> io::Result<Vec<u8>> {
        let deadline = Instant::now() + self.time_limit;
        let mut confiner = os::Confiner::default();
        let sandbox = confiner.ready_sandbox(Rc::new(self.without_effects()))?;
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
            arguments: &Vec::from_iter(
                LEADING
                    .into_iter()
                    .chain(self.arguments.iter().map(String::as_str)),
            ),
            environment: &Vec::from_iter(variables.map(|(name, it)| (&**name, OsStr::new(it)))),
            directory: &self.directory,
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
