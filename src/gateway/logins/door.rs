//! The supervisor's side: the stand-ins' scripts, the socket that they call, and a porter for each call.

use std::fs;
use std::io::{self, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::wire::{self, DeskCall};
use super::{LOGINS, Login, porter, stand_in};
use crate::gateway::{Briefing, Desk};
use crate::os::{self, Descriptor, Pollable, ProcessId};
use crate::syntax::shell_line;

/// One job has at most so many porters at once.
const MOST_PORTERS: usize = 64;
const SOCKET_ENDING: &str = "socket";

/// A supervisor's socket. It lasts from job to job.
pub struct Door {
    listener: os::Listener,
    directory: PathBuf,
    socket: PathBuf,
    scripts: PathBuf,
    own_program: PathBuf,
}

impl Door {
    /// Jobs can read `directory` and reach its sockets, and cannot write it.
    pub fn open(directory: &Path, own_program: &Path) -> io::Result<Self> {
        // Each installation has scripts of its own, and so does each set of them.
        let programs = LOGINS.iter().flat_map(|it| it.programs);
        let named = format!("{own_program:?} {:?}", Vec::from_iter(programs));
        let scripts = directory.join(hex::encode(&Sha256::digest(named)[..6]));
        if !scripts.exists() {
            write_scripts(&scripts, own_program)?;
        }
        let socket = directory.join(format!("{:08x}.{SOCKET_ENDING}", fastrand::u32(..)));
        Ok(Self {
            listener: os::listen(&socket)?,
            directory: directory.to_owned(),
            socket,
            scripts,
            own_program: own_program.to_owned(),
        })
    }

    pub fn is_open_in(&self, directory: &Path) -> bool {
        // Once an upgrade has removed this program, its scripts would only break the tools.
        self.directory == directory && self.socket.exists() && self.own_program.exists()
    }

    pub fn descriptor(&self) -> Descriptor<'_> {
        self.listener.as_fd()
    }

    /// Takes a call, and says which process made it.
    pub fn accept(&self) -> io::Result<(os::Stream, ProcessId)> {
        let (stream, _) = self.listener.accept()?;
        stream.set_nonblocking(false)?;
        os::peer_of(&stream).map(|peer| (stream, peer))
    }

    /// Removes the sockets of supervisors that were killed.
    pub fn sweep(&self) {
        for entry in fs::read_dir(&self.directory)
            .into_iter()
            .flatten()
            .flatten()
        {
            let path = entry.path();
            let is_dead = || {
                os::connect(&path).is_err_and(|it| it.kind() == io::ErrorKind::ConnectionRefused)
            };
            if path.extension() == Some(SOCKET_ENDING.as_ref()) && path != self.socket && is_dead()
            {
                let _ = fs::remove_file(path);
            }
        }
    }

    pub fn scripts(&self) -> PathBuf {
        self.scripts.clone()
    }

    pub(super) fn address(&self) -> String {
        self.socket.to_string_lossy().into_owned()
    }

    pub(super) fn scripts_of(&self, login: &Login) -> PathBuf {
        self.scripts.join(login.name)
    }
}

impl Drop for Door {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.socket);
    }
}

fn write_scripts(place: &Path, own_program: &Path) -> io::Result<()> {
    let staged = place.with_extension(format!("{:08x}", fastrand::u32(..)));
    os::create_private_dir(&staged)?;
    for login in LOGINS {
        let directory = staged.join(login.name);
        fs::create_dir(&directory)?;
        for program in login.programs {
            let words = [
                &own_program.to_string_lossy(),
                stand_in::ARGUMENT,
                login.name,
                program,
            ];
            let path = directory.join(program);
            fs::create_dir_all(path.parent().unwrap_or(&directory))?;
            fs::write(
                &path,
                format!("#!/bin/sh\nexec {} \"$@\"\n", shell_line(&words)),
            )?;
            fs::set_permissions(path, fs::Permissions::from_mode(0o755))?;
        }
    }
    // Another supervisor may have been first.
    fs::rename(&staged, place).or_else(|_| fs::remove_dir_all(&staged))
}

/// Starts a porter for a stand-in of the desk's job, and answers it from a thread.
pub fn admit(stand_in: os::Stream, briefing: Briefing, desk: &Arc<Desk>) -> io::Result<()> {
    let porter = Arc::new(os::start_apart(porter::ARGUMENT, stand_in.into())?);
    desk.watch_porter(&porter, MOST_PORTERS)?;
    let desk = Arc::clone(desk);
    let serve = move || -> io::Result<()> {
        wire::write(&*porter, &briefing)?;
        let mut calls = BufReader::new(&*porter);
        loop {
            let mut result = Ok(());
            match wire::read(&mut calls)? {
                DeskCall::Obtain(need) => result = desk.obtain(&need),
                DeskCall::Has(need) if desk.has_already(&need) => {}
                DeskCall::Has(_) => result = Err(crate::store::Withholding::Unanswered(None)),
                DeskCall::Advertised { host, ids } => crate::gateway::advertised::note(&host, ids),
                DeskCall::Withhold { what, why } => desk.withhold(&what, why),
                DeskCall::Log { outcome, detail } => desk.log(&outcome, &detail),
            }
            wire::write(&*porter, &result)?;
        }
    };
    std::thread::Builder::new().spawn(serve).map(drop)
}
