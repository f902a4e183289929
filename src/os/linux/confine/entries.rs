//! The calls that an old Landlock cannot judge, which the supervisor makes on a job's behalf.
//!
//! Version 2 lets any file be emptied, and version 1 also lets none move between directories. We read
//! a call's paths once and act on what we have opened and checked, so the job cannot swap them meanwhile.

use std::collections::BTreeMap;
use std::ffi::{OsStr, c_long};
use std::fs::{self, File};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{
    self as files, AtFlags, Mode, OFlags, RenameFlags, ResolveFlags, StatxAttributes, StatxFlags,
};
use rustix::io::Errno;

use super::calls::Call;
use super::neighbours::status::Status;
use crate::os::{Access, Confinement, ProcessId};

/// From these versions on, Landlock needs no help.
pub const JUDGES_MOVES: i64 = 2;
pub const JUDGES_TRUNCATION: i64 = 3;

pub const MOVES: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    libc::SYS_rename,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_link,
    #[cfg(not(target_arch = "riscv64"))]
    libc::SYS_renameat,
    libc::SYS_renameat2,
    libc::SYS_linkat,
];

const HERE: u64 = libc::AT_FDCWD as u64;

/// These paths mean whoever opens them. Each stands for this entry of the thread's own in `/proc`.
const OWN_NAMES: [(&str, &str); 6] = [
    ("/proc/self", ""),
    ("/proc/thread-self", ""),
    ("/dev/fd", "fd"),
    ("/dev/stdin", "fd/0"),
    ("/dev/stdout", "fd/1"),
    ("/dev/stderr", "fd/2"),
];

/// A directory's descriptor and a path's address, as a call gives them.
type Named = (u64, u64);

pub struct Entries {
    confinement: Confinement,
    has_mounts: bool,
    /// A signal ended each thread's wait after we had moved these paths, and it will call again.
    unheard: BTreeMap<ProcessId, [PathBuf; 2]>,
}

/// A name in a directory that the job may write.
struct Entry {
    directory: File,
    real: PathBuf,
    /// This keeps a closing slash, which asks for a directory.
    name: PathBuf,
}

impl Entries {
    pub fn new(confinement: &Confinement, has_mounts: bool) -> Self {
        Self {
            confinement: confinement.clone(),
            has_mounts,
            unheard: BTreeMap::new(),
        }
    }

    /// Gives the call back if it is none of ours.
    pub fn answer(&mut self, call: Call) -> Option<Call> {
        let [a, b, c, d, e, _] = call.arguments;
        let renaming = |flags: u64| Some(RenameFlags::from_bits_retain(flags as u32));
        match call.number {
            libc::SYS_truncate => {
                let result = self.truncate(&call, a, b);
                call.end_with(result);
            }
            libc::SYS_openat => self.open(call, (a, b), c, d),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => self.open(call, (HERE, a), b, c),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_rename => self.relocate(call, [(HERE, a), (HERE, b)], renaming(0)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_link => self.relocate(call, [(HERE, a), (HERE, b)], None),
            #[cfg(not(target_arch = "riscv64"))]
            libc::SYS_renameat => self.relocate(call, [(a, b), (c, d)], renaming(0)),
            libc::SYS_renameat2 => self.relocate(call, [(a, b), (c, d)], renaming(e)),
            libc::SYS_linkat => self.relocate(call, [(a, b), (c, d)], None),
            _ => return Some(call),
        }
        None
    }

    fn truncate(&self, call: &Call, path: u64, length: u64) -> Result<(), Errno> {
        let path = path_at(call, path).ok_or(Errno::ACCESS)?;
        let (file, real) = find(call.thread, HERE, &path)?;
        if !self.is_writable(call, &real) || self.caller(call).is_none() {
            return Err(Errno::ACCESS);
        }
        // Opening a pipe or a device would have effects of its own.
        match file.metadata() {
            Ok(it) if it.is_file() => {}
            Ok(it) if it.is_dir() => return Err(Errno::ISDIR),
            _ => return Err(Errno::INVAL),
        }
        let flags = OFlags::WRONLY | OFlags::CLOEXEC | OFlags::NONBLOCK;
        files::ftruncate(files::open(link_to(&file), flags, Mode::empty())?, length)
    }

    /// Opens a file for reading, and empties it.
    fn open(&self, call: Call, named: Named, flags: u64, mode: u64) {
        let flags = OFlags::from_bits_retain(flags as u32);
        let opened = self.entry(&call, named).zip(self.caller(&call));
        let opened = opened.ok_or(Errno::ACCESS).and_then(|(entry, caller)| {
            let mode = Mode::from_bits_truncate(mode as u32 & !caller.umask);
            let careful = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
            let file = files::openat(entry.directory, entry.name, flags | careful, mode)?;
            files::fcntl_setfl(&file, flags).map(|()| file)
        });
        match opened {
            Ok(file) => call.end_with_file(file.as_fd(), flags.contains(OFlags::CLOEXEC)),
            Err(error) => call.end_with(Err(error)),
        }
    }

    /// Renames, or else links. Whatever is in doubt goes to Landlock, which moves nothing between directories.
    fn relocate(&mut self, call: Call, named: [Named; 2], renaming: Option<RenameFlags>) {
        let (Some(from), Some(to)) = named.map(|it| self.entry(&call, it)).into() else {
            return call.go_on();
        };
        let is_link = || link_to(&from.directory).join(&from.name).is_symlink();
        let is_unusual = match renaming {
            Some(flags) => !(RenameFlags::NOREPLACE | RenameFlags::EXCHANGE).contains(flags),
            None => call.number == libc::SYS_linkat && call.arguments[4] as u32 != 0 && is_link(),
        };
        // Where only some paths can be read, a move could make a file readable.
        if from.real.parent() == to.real.parent()
            || is_unusual
            || self.confinement.only_readable.is_some()
            || self.caller(&call).is_none()
        {
            return call.go_on();
        }
        let (thread, moved) = (call.thread, [from.real.clone(), to.real.clone()]);
        let empties_source = renaming.is_some_and(|it| !it.contains(RenameFlags::EXCHANGE));
        let is_made = self.unheard.remove(&thread).as_ref() == Some(&moved)
            && to.exists()
            && !(empties_source && from.exists());
        let result = match renaming {
            _ if is_made => Ok(()),
            // The kernel spares only the mounts of the namespace that makes the call.
            Some(_) if from.is_mount() || to.is_mount() => Err(Errno::BUSY),
            Some(flags) => {
                files::renameat_with(from.directory, from.name, to.directory, to.name, flags)
            }
            None => files::linkat(
                from.directory,
                from.name,
                to.directory,
                to.name,
                AtFlags::empty(),
            ),
        };
        if !call.try_to_end_with(result) && result.is_ok() {
            self.unheard.insert(thread, moved);
        }
    }

    fn entry(&self, call: &Call, (start, path): Named) -> Option<Entry> {
        let path = path_at(call, path)?;
        let bytes = path.as_os_str().as_bytes();
        let name_end = bytes.iter().rposition(|&it| it != b'/')?;
        let name_start = bytes[..name_end]
            .iter()
            .rposition(|&it| it == b'/')
            .map_or(0, |it| it + 1);
        let [above, name] = <[&[u8]; 2]>::from(bytes.split_at(name_start))
            .map(|it| Path::new(OsStr::from_bytes(it)));
        let (directory, above) = find(call.thread, start, above).ok()?;
        let real = above.join(name.file_name()?);
        // A closing slash makes the kernel follow a link.
        let leads_on =
            bytes.ends_with(b"/") && link_to(&directory).join(real.file_name()?).is_symlink();
        let holds_exception = (self.confinement.paths.iter())
            .any(|(path, &access)| access < Access::Write && path.starts_with(&real));
        (self.is_writable(call, &above) && !holds_exception && !leads_on).then(|| Entry {
            directory,
            real,
            name: name.to_owned(),
        })
    }

    /// A read-only mount refuses us as it does the job, since we go through the job's own mounts.
    fn is_writable(&self, call: &Call, real: &Path) -> bool {
        let identity = |file: fs::Metadata| (file.dev(), file.ino());
        let is_in_cover = || {
            let cover = (self.confinement.cover.as_ref())
                .filter(|it| self.has_mounts && real.starts_with(&it.path))?;
            let (seen, _) = find(call.thread, HERE, &cover.path).ok()?;
            Some(identity(seen.metadata().ok()?) == identity(cover.source.metadata().ok()?))
        };
        match self.confinement.access(real) {
            Access::Write => true,
            Access::Read => is_in_cover() == Some(true),
            Access::Hidden => false,
        }
    }

    /// We cannot act for a process that has become another user.
    fn caller(&self, call: &Call) -> Option<Status> {
        let user = rustix::process::geteuid().as_raw();
        Status::of(call.thread).filter(|it| it.users[1] == user && call.is_waiting())
    }
}

impl Entry {
    fn exists(&self) -> bool {
        files::statat(&self.directory, &self.name, AtFlags::SYMLINK_NOFOLLOW).is_ok()
    }

    fn is_mount(&self) -> bool {
        let name = self.real.file_name().unwrap_or_default();
        files::statx(
            &self.directory,
            name,
            AtFlags::SYMLINK_NOFOLLOW,
            StatxFlags::empty(),
        )
        .is_ok_and(|it| it.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
    }
}

/// Opens a path as a thread sees it, with no right to its content, and gives its real path too.
pub fn find(thread: ProcessId, start: u64, path: &Path) -> Result<(File, PathBuf), Errno> {
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    let open = |path: &[u8]| files::open(path, flags, Mode::empty());
    let root = format!("/proc/{thread}/root/");
    let own = OWN_NAMES.iter().find_map(|(name, real)| {
        let rest = path.strip_prefix(name).ok()?.components();
        Some(
            Path::new(&format!("/proc/{thread}/{real}"))
                .components()
                .chain(rest)
                .collect::<PathBuf>(),
        )
    });
    let path = own.as_deref().unwrap_or(path);
    let start = match start as i32 {
        _ if path.is_absolute() => root.clone(),
        libc::AT_FDCWD => format!("/proc/{thread}/cwd/"),
        descriptor => format!("/proc/{thread}/fd/{descriptor}/"),
    };
    let near = open(&[start.as_bytes(), path.as_os_str().as_bytes()].concat())?;
    let real = fs::read_link(link_to(&near)).map_err(|_| Errno::NOENT)?;
    // A link on the way may have led out of the job's mounts and into ours.
    let inside = ResolveFlags::IN_ROOT | ResolveFlags::NO_SYMLINKS;
    let file = files::openat2(open(root.as_bytes())?, &real, flags, Mode::empty(), inside)?;
    Ok((file.into(), real))
}

pub fn link_to(file: &impl AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// The memory after a path may be absent, so no read goes past the end of a page.
fn path_at(call: &Call, mut address: u64) -> Option<PathBuf> {
    const PIECE: u64 = 256;
    let mut bytes = Vec::new();
    while bytes.len() < libc::PATH_MAX as usize {
        let piece = &mut [0; PIECE as usize][(address % PIECE) as usize..];
        call.read(address, piece)?;
        let end = memchr::memchr(0, piece);
        bytes.extend(&piece[..end.unwrap_or(piece.len())]);
        if end.is_some() {
            return (!bytes.is_empty()).then(|| OsStr::from_bytes(&bytes).into());
        }
        address = address.checked_add(piece.len() as u64)?;
    }
    None
}
