//! Waiting for a change in a few directories, or for the terminal to go, without being woken before.

use std::path::PathBuf;
use std::time::Duration;

/// Where the kernel does not tell of changes, the caller looks this often.
const INTERVAL: Duration = Duration::from_millis(250);

/// A vigil watches the entries of directories, which need not exist yet.
pub struct Vigil {
    #[cfg(target_os = "linux")]
    directories: Vec<PathBuf>,
    #[cfg(target_os = "linux")]
    watcher: Option<super::Watcher>,
}

#[cfg(target_os = "linux")]
impl Vigil {
    pub fn new(directories: Vec<PathBuf>) -> Self {
        let mut watcher = super::Watcher::new();
        watcher.as_mut().map(super::Watcher::take_changed);
        let mut vigil = Self {
            directories,
            watcher,
        };
        vigil.renew();
        vigil
    }

    /// Returns once something may have changed since the last return.
    pub fn wait(&mut self) {
        while let Some(watcher) = &mut self.watcher {
            super::wait_for_any(&[(watcher.descriptor(), super::Ready::ToRead)], None);
            let changed = watcher.take_changed().unwrap_or_default();
            self.renew();
            let matters = |path: &PathBuf| {
                (self.directories.iter()).any(|it| it.starts_with(path) || path.starts_with(it))
            };
            // No path is named when events were lost, or a watched directory has gone.
            if changed.is_empty() || changed.iter().any(matters) {
                return;
            }
        }
        std::thread::sleep(INTERVAL);
    }

    /// The nearest parent stands in for a directory that is missing.
    fn renew(&mut self) {
        use std::os::unix::fs::MetadataExt;
        for directory in &self.directories {
            let nearest = || (directory.ancestors()).find_map(|it| Some((it, it.metadata().ok()?)));
            let mut watched = None;
            // A deeper one may be made before the watch on its parent has begun.
            while let Some((path, facts)) = nearest().filter(|it| Some(it.0) != watched) {
                // The dot leads through a link.
                (self.watcher).take_if(|it| it.add(&path.join("."), facts.dev()).is_err());
                watched = Some(path);
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Vigil {
    pub fn new(_directories: Vec<PathBuf>) -> Self {
        Self {}
    }

    pub fn wait(&mut self) {
        std::thread::sleep(INTERVAL);
    }
}

/// Returns true once the terminal on standard input has gone, which sends no HUP to a process that
/// its shell has disowned. Returns false at once where that cannot be awaited.
pub fn await_hangup() -> bool {
    #[cfg(target_os = "linux")]
    {
        use rustix::event::{PollFd, PollFlags, poll};
        let mut input = [PollFd::from_borrowed_fd(
            rustix::stdio::stdin(),
            PollFlags::empty(),
        )];
        rustix::io::retry_on_intr(|| poll(&mut input, None)).is_ok()
    }
    #[cfg(not(target_os = "linux"))]
    false
}
