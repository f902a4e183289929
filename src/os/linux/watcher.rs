//! Learns from inotify which paths may have changed. The kernel queues an event before the write
//! returns, so what is drained is complete up to that moment.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

/// Past this many paths, a walk is quicker and takes less memory.
const MOST_CHANGED: usize = 50_000;
/// Another machine can change these file systems without a word: NFS, SMB, CIFS, SMB 2, FUSE, 9p,
/// Ceph, AFS, VirtualBox's shared folders, Lustre and GFS2.
const SHARED_FILE_SYSTEMS: [u32; 11] = [
    0x6969,
    0x517b,
    0xff53_4d42,
    0xfe53_4d42,
    0x6573_5546,
    0x0102_1997,
    0x00c3_6400,
    0x5346_414f,
    0x786f_4256,
    0x0bd0_0bd0,
    0x0116_1970,
];

pub struct Watcher {
    queue: OwnedFd,
    directories: HashMap<i32, PathBuf>,
    most_directories: usize,
    local_devices: Vec<u64>,
    /// This is `None` once an event was missed.
    changed: Option<BTreeSet<PathBuf>>,
}

impl Watcher {
    pub fn new() -> Option<Self> {
        let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok();
        let limit = limit.and_then(|text| text.trim().parse::<usize>().ok());
        Some(Self {
            queue: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?,
            directories: HashMap::new(),
            // The user's editor needs watches too.
            most_directories: limit.unwrap_or(8192) / 2,
            local_devices: Vec::new(),
            changed: None,
        })
    }

    /// Watches the entries of a directory. After a failure, this watcher would miss changes.
    pub fn add(&mut self, directory: &Path, device: u64) -> io::Result<()> {
        if !self.local_devices.contains(&device) {
            if SHARED_FILE_SYSTEMS.contains(&(rustix::fs::statfs(directory)?.f_type as u32)) {
                return Err(io::ErrorKind::Unsupported.into());
            }
            self.local_devices.push(device);
        }
        let events = WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MOVE
            | WatchFlags::MODIFY
            | WatchFlags::ATTRIB
            | WatchFlags::CLOSE_WRITE;
        let manner = WatchFlags::DONT_FOLLOW | WatchFlags::ONLYDIR | WatchFlags::EXCL_UNLINK;
        match inotify::add_watch(&self.queue, directory, events | manner) {
            Ok(watch) => _ = self.directories.insert(watch, directory.to_owned()),
            // The parent's watch tells when that changes.
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS | Errno::NAMETOOLONG) => {}
            Err(error) => return Err(error.into()),
        }
        match self.directories.len() <= self.most_directories {
            true => Ok(()),
            false => Err(io::ErrorKind::QuotaExceeded.into()),
        }
    }

    /// Has the queue become readable when an entry leaves a directory.
    pub fn add_for_removals(&mut self, directory: &Path) -> io::Result<()> {
        inotify::add_watch(&self.queue, directory, WatchFlags::DELETE)?;
        Ok(())
    }

    /// Empties the kernel's queue, which is short.
    pub fn drain(&mut self) {
        let mut buffer = [MaybeUninit::uninit(); 32 << 10];
        let mut events = inotify::Reader::new(&self.queue, &mut buffer);
        while let Ok(event) = events.next() {
            let is_lost = event
                .events()
                .intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT);
            self.changed
                .take_if(|changed| is_lost || changed.len() > MOST_CHANGED);
            if event.events().contains(ReadFlags::IGNORED) {
                self.directories.remove(&event.wd());
            } else if let (Some(changed), Some(directory), Some(name)) = (
                &mut self.changed,
                self.directories.get(&event.wd()),
                event.file_name(),
            ) {
                changed.insert(directory.join(OsStr::from_bytes(name.to_bytes())));
            }
        }
    }

    /// Gives the paths that changed since the last call, or `None` if any may have.
    pub fn take_changed(&mut self) -> Option<BTreeSet<PathBuf>> {
        self.drain();
        self.changed.replace(BTreeSet::new())
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.queue.as_fd()
    }
}
