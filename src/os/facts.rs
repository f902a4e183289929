//! What the file system says of one entry, in the same terms on every platform.

use std::fs::Metadata;

/// These permissions let a directory's owner list it and change its entries.
pub const WORKABLE: u32 = 0o700;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryType {
    File,
    Link,
    Directory,
    /// The entry is a socket, a pipe or a device.
    Special,
}

#[derive(Clone, Copy, Debug)]
pub struct FileFacts {
    pub entry_type: EntryType,
    pub mode: u32,
    /// These are the numbers of the user and the group.
    pub owner: (u32, u32),
    pub bytes: u64,
    /// Times are nanoseconds since the Unix epoch.
    pub written: i64,
    pub changed: i64,
    pub device: u64,
    pub inode: u64,
    pub links: u64,
}

impl FileFacts {
    #[cfg(unix)]
    pub fn of(entry: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let nanoseconds =
            |seconds: i64, rest| seconds.saturating_mul(1_000_000_000).saturating_add(rest);
        Self {
            entry_type: EntryType::of(entry),
            mode: entry.mode() & 0o7777,
            owner: (entry.uid(), entry.gid()),
            bytes: entry.len(),
            written: nanoseconds(entry.mtime(), entry.mtime_nsec()),
            changed: nanoseconds(entry.ctime(), entry.ctime_nsec()),
            device: entry.dev(),
            inode: entry.ino(),
            links: entry.nlink(),
        }
    }

    #[cfg(windows)]
    pub fn of(entry: &Metadata) -> Self {
        use std::os::windows::fs::MetadataExt;
        let since = entry
            .modified()
            .ok()
            .and_then(|it| it.duration_since(std::time::UNIX_EPOCH).ok());
        let written = since.unwrap_or_default().as_nanos() as i64;
        Self {
            entry_type: EntryType::of(entry),
            mode: if entry.permissions().readonly() && entry.is_file() {
                0o555
            } else {
                0o755
            },
            owner: (0, 0),
            bytes: entry.len(),
            written,
            changed: written,
            device: 0,
            inode: entry.creation_time(),
            links: 1,
        }
    }
}

impl EntryType {
    fn of(entry: &Metadata) -> Self {
        match entry.file_type() {
            it if it.is_symlink() => Self::Link,
            it if it.is_dir() => Self::Directory,
            it if it.is_file() => Self::File,
            _ => Self::Special,
        }
    }
}
