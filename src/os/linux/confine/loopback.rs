//! One network namespace for all of a workspace's jobs, whichever server started them.
//!
//! Each supervisor that holds it keeps a locked file in the meeting place, named by its process id,
//! that lists its descriptors. The next one opens those through `/proc`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use super::mounts::Mounts;
use super::namespaces::{Namespaces, SetupError};

pub struct SharedLoopback {
    pub namespaces: Namespaces,
    path: PathBuf,
    _claim: File,
}

impl SharedLoopback {
    pub fn join(meeting_place: &Path) -> Result<Self, SetupError> {
        crate::os::create_private_dir(meeting_place)?;
        let turn = File::open(meeting_place)?;
        turn.lock()?;
        let held = meeting_place
            .read_dir()?
            .flatten()
            .find_map(|entry| borrow(&entry.path()));
        let namespaces = match held {
            Some(namespaces) => namespaces,
            None => Namespaces {
                mount: None,
                terminals: None,
                ..Namespaces::create(None, true, &Mounts::default())?
            },
        };
        let path = meeting_place.join(std::process::id().to_string());
        let mut claim = File::create(&path)?;
        claim.lock()?;
        for descriptor in namespaces.network.iter().chain(&namespaces.user) {
            writeln!(claim, "{}", descriptor.as_raw_fd())?;
        }
        Ok(Self {
            namespaces,
            path,
            _claim: claim,
        })
    }
}

impl Drop for SharedLoopback {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn borrow(path: &Path) -> Option<Namespaces> {
    let (claim, holder) = (File::open(path).ok()?, path.file_name()?.to_str()?);
    let open = |number: &str| File::open(format!("/proc/{holder}/fd/{number}")).map(OwnedFd::from);
    let is_held = || claim.try_lock().is_err() && path.exists();
    let opened = is_held().then(|| {
        io::read_to_string(&claim)?
            .lines()
            .map(open)
            .collect::<io::Result<Vec<_>>>()
    });
    // Asked again, since the id of a holder that has just died could be another process's.
    if !is_held() {
        let _ = fs::remove_file(path);
        return None;
    }
    let mut descriptors = opened?.ok()?.into_iter();
    Some(Namespaces {
        network: Some(descriptors.next()?),
        user: descriptors.next(),
        ..Namespaces::default()
    })
}
