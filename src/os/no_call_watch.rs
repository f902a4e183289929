//! Only Linux tells a supervisor which system calls its sandbox refuses.

use super::{Confinement, Descriptor, Pollable, ProcessId};

/// Only there can it make a call on a job's behalf.
pub struct Neighbours;

impl Neighbours {
    pub fn join(_: &std::path::Path, _is_listed: bool, _has_steps: bool) -> std::io::Result<Self> {
        Ok(Self)
    }
}

pub enum CallWatch {}

pub enum Traffic {}

impl Traffic {
    pub fn refuse(self) {
        match self {}
    }
}

#[allow(dead_code, reason = "there is no watch to give one")]
pub enum Answered {
    Quietly,
    Refused(&'static str),
    Not(Traffic),
}

/// On macOS jobs reach the gateway through proxy variables.
pub fn can_list_hosts() -> bool {
    super::support().is_working()
}

impl CallWatch {
    pub fn is_over(&self) -> bool {
        match *self {}
    }

    pub fn answer(
        &mut self,
        _is_own: impl FnOnce(ProcessId) -> bool,
        _neighbours: Option<(&mut Neighbours, &Confinement)>,
    ) -> Answered {
        match *self {}
    }

    pub fn lists_hosts(&self) -> bool {
        match *self {}
    }
}

impl Pollable for CallWatch {
    fn as_fd(&self) -> Descriptor<'_> {
        match *self {}
    }
}
