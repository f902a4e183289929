//! Files of lines that any number of processes append to.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use crate::os;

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
