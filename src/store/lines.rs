//! Files of lines that any number of processes append to.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};

use std::path::Path;

use crate::os;

const LOG_BYTES: u64 = 4 << 20;

/// Adds whole lines to a private log, which replaces `previous` once it has 4 MiB.
pub fn append_rotating(path: &Path, previous: &Path, lines: &[u8]) -> io::Result<()> {
    let open = || os::private_file().read(true).append(true).open(path);
    let make_parent = || path.parent().map_or(Ok(()), os::create_private_dir);
    let mut file = open().or_else(|_| make_parent().and_then(|()| open()))?;
    if file.metadata()?.len() >= LOG_BYTES {
        // Of the writers that find one file full, only the first still finds it so under its lock.
        os::lock(&file)?;
        if fs::metadata(path).is_ok_and(|file| file.len() >= LOG_BYTES) {
            fs::rename(path, previous)?;
        }
        file = open()?;
    }
    append_lines(&file, lines)
}

/// Adds whole lines in one write, so that a last line which was cut short takes none of them along.
/// The file must be open for reading too.
pub fn append_lines(mut file: &File, lines: &[u8]) -> io::Result<()> {
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() {
        // A byte that cannot be read is no reason to lose the lines.
        let _ = file.read_exact(&mut last);
    }
    match last {
        [b'\n'] => os::append_within_limit(file, lines),
        _ => os::append_within_limit(file, &[b"\n", lines].concat()),
    }
}
