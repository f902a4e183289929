//! Where there is no sandbox, a job has the person's logins itself.

use std::io;
use std::path::Path;

use crate::os::{self, Descriptor, ProcessId};

pub enum Door {}

impl Door {
    pub fn scripts(&self) -> std::path::PathBuf {
        match *self {}
    }

    pub fn open(_: &Path, _: &Path) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn is_open_in(&self, _: &Path) -> bool {
        match *self {}
    }

    pub fn descriptor(&self) -> Descriptor<'_> {
        match *self {}
    }

    pub fn accept(&self) -> io::Result<(os::Stream, ProcessId)> {
        match *self {}
    }

    pub fn sweep(&self) {
        match *self {}
    }
}

pub fn variables(_: &super::Step<'_>, door: &Door) -> Vec<(String, String)> {
    match *door {}
}

pub fn admit(_: os::Stream, _: super::Briefing, _: &std::sync::Arc<super::Desk>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn act_if_asked() -> Option<i32> {
    None
}
