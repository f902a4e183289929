//! Tells bash 3, which macOS ships, from a later one. The file is read and never run, since a job
//! may have written it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use memchr::memmem;

/// Every Linux that can run oarlock has a later bash here, so a usual call reads nothing.
const OF_LINUX: [&str; 2] = ["/usr/bin/bash", "/bin/bash"];
/// The version follows these: in the program itself, and in a script that stands for it.
const MARKS: [&str; 3] = ["@(#)Bash version ", "GNU bash, version ", "BASH_VERSION="];
const MOST_BYTES: u64 = 16 << 20;
const MOST_REMEMBERED: usize = 64;

type Stamp = (PathBuf, u64, Option<SystemTime>);

pub fn is_old_bash(path: &Path) -> bool {
    static KNOWN: Mutex<BTreeMap<Stamp, bool>> = Mutex::new(BTreeMap::new());
    let is_usual = cfg!(target_os = "linux") && OF_LINUX.iter().any(|it| path == Path::new(it));
    if cfg!(windows) || is_usual || path.file_name() != Some("bash".as_ref()) {
        return false;
    }
    let Some(file) = path.metadata().ok().filter(|it| it.is_file()) else {
        return false;
    };
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if known.len() > MOST_REMEMBERED {
        known.clear();
    }
    let stamp = (path.to_owned(), file.len(), file.modified().ok());
    *known.entry(stamp).or_insert_with(|| {
        let mut bytes = Vec::with_capacity(file.len().min(MOST_BYTES) as usize);
        let read = File::open(path).and_then(|it| it.take(MOST_BYTES).read_to_end(&mut bytes));
        read.is_ok() && names_old_version(&bytes)
    })
}

fn names_old_version(bytes: &[u8]) -> bool {
    let after = |mark: &str| {
        memmem::find_iter(bytes, mark).find_map(|at| match bytes[at + mark.len()..] {
            [major @ b'0'..=b'9', b'.', ..] | [b'"' | b'\'', major @ b'0'..=b'9', b'.', ..] => {
                Some(major)
            }
            _ => None,
        })
    };
    MARKS
        .into_iter()
        .find_map(after)
        .is_some_and(|major| major < b'4')
}

#[cfg(test)]
mod tests {
    use super::names_old_version;

    #[test]
    fn the_version_is_read_from_the_programs_own_mark() {
        let program = |version: &str| format!("GNU bash, version %s\0@(#)Bash version {version}\0");
        assert!(names_old_version(
            program("3.2.57(1) release GNU").as_bytes()
        ));
        assert!(!names_old_version(
            program("5.3.0(1) release GNU").as_bytes()
        ));
        assert!(!names_old_version(program("30.1").as_bytes()));
        assert!(!names_old_version(b"@(#)Bash version "));
    }
}
