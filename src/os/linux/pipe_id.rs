//! Names a pipe so that another process can later tell who writes to it.

use std::fs;
use std::os::fd::BorrowedFd;
use std::sync::OnceLock;

use rustix::fs::FileType;

use crate::os::{PipeId, ProcessId};

impl PipeId {
    /// A terminal has no id, since its number is soon given out again.
    pub fn of(stream: BorrowedFd<'_>) -> Option<Self> {
        let file = rustix::fs::fstat(stream).ok()?;
        (FileType::from_raw_mode(file.st_mode) == FileType::Fifo).then_some(Self {
            boot: boot_id()?.to_owned(),
            inode: file.st_ino,
        })
    }

    /// Returns whether this pipe is the process's standard output or standard error.
    pub fn is_output_of(&self, process: ProcessId) -> bool {
        let name = format!("pipe:[{}]", self.inode);
        let leads_here = |descriptor: &i32| {
            fs::read_link(format!("/proc/{process}/fd/{descriptor}"))
                .is_ok_and(|target| target.as_os_str() == &*name)
        };
        boot_id() == Some(&self.boot) && [1, 2].iter().any(leads_here)
    }
}

fn boot_id() -> Option<&'static str> {
    static BOOT: OnceLock<Option<String>> = OnceLock::new();
    let read = || fs::read_to_string("/proc/sys/kernel/random/boot_id").ok();
    BOOT.get_or_init(read).as_deref().map(str::trim)
}
