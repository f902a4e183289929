//! Tries the real workspace's file system, since on some the sandbox's rules open nothing.

use serde::Serialize;

use super::testbed::{Attempt, Testbed};
use crate::engine::Engine;
use crate::os::{self, Access, Network};
use crate::sandbox::Mode;

#[derive(Serialize)]
pub struct Workspace {
    /// This is `None` where there was nothing to try, as in a read-only workspace.
    pub working: Option<bool>,
    pub detail: Option<String>,
    /// The same work fails in the same way in another directory.
    #[serde(skip)]
    fails_anywhere: bool,
}

impl Workspace {
    pub const UNTRIED: Self = Self {
        working: None,
        detail: None,
        fails_anywhere: false,
    };

    pub fn try_out(user: &Engine, testbed: &Testbed) -> Self {
        let (config, path) = (user.config(), &user.config().workspace);
        let sandbox = user.sandbox().filter(|it| it.is_working);
        let is_open = sandbox.is_some_and(|it| it.layout.access(path) == Access::Write);
        if !is_open || !os::is_writable(path) || path.to_str().is_none() {
            return Self::UNTRIED;
        }
        let confined = testbed.engine_opening(config, path);
        let free = || testbed.engine(config, Mode::Off, Network::On);
        Self::judge(
            testbed.work_in(&confined, path),
            || testbed.work_in(&free(), path),
            || testbed.work_in(&confined, testbed.path("work").as_ref()),
        )
    }

    /// The sandbox is to blame only if the same work succeeds unconfined.
    fn judge(
        confined: Attempt,
        unconfined: impl FnOnce() -> Attempt,
        elsewhere: impl FnOnce() -> Attempt,
    ) -> Self {
        let why = match confined {
            Attempt::Succeeded => {
                return Self {
                    working: Some(true),
                    ..Self::UNTRIED
                };
            }
            Attempt::Stopped(why) | Attempt::NotRun(why) => why,
        };
        let fails_anywhere = match matches!(unconfined(), Attempt::Succeeded).then(elsewhere) {
            Some(Attempt::Succeeded) => Some(false),
            Some(Attempt::Stopped(other)) => Some(other == why),
            Some(Attempt::NotRun(_)) | None => None,
        };
        Self {
            working: fails_anywhere.map(|_| false),
            detail: Some(why),
            fails_anywhere: fails_anywhere == Some(true),
        }
    }

    pub fn sentence(&self) -> Option<String> {
        let why = self
            .detail
            .as_ref()
            .filter(|_| self.working == Some(false))?;
        let (place, cure) = match self.fails_anywhere {
            true => ("under this kernel's Landlock", "Use Linux 6.2 or later"),
            false => (
                "on this workspace's file system",
                "Move the project to one of Linux's own, such as your home directory under WSL or a volume under Docker",
            ),
        };
        Some(format!(
            "Confined jobs can NOT work {place}: {why}.
  {cure}. Or set `sandbox.mode = \"off\"`, and commands will ask first."
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::Attempt::{Stopped, Succeeded};
    use super::*;

    #[test]
    fn the_file_system_is_blamed_only_for_its_own_fault() {
        let write = || Stopped("cannot write: Permission denied".into());
        let rename = || Stopped("cannot rename".into());
        for elsewhere in [Succeeded, rename()] {
            let found = Workspace::judge(write(), || Succeeded, || elsewhere);
            let sentence = found.sentence().unwrap();
            assert!(sentence.contains("cannot write") && sentence.contains("Move the project"));
        }
        let full_disk = Workspace::judge(write(), write, || Succeeded);
        let old_kernel = Workspace::judge(rename(), || Succeeded, rename);
        assert_eq!((full_disk.working, full_disk.sentence()), (None, None));
        assert!(old_kernel.sentence().unwrap().contains("Use Linux 6.2"));
    }
}
