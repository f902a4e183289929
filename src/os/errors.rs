//! Errors that the standard library has no kind for.

use std::io;

/// These are `ENFILE` and `EMFILE`, which every Unix numbers alike.
const OUT_OF_DESCRIPTORS: [i32; 2] = [23, 24];

/// Returns whether this process, or the system, may open no more files.
pub fn lacks_descriptors(error: &io::Error) -> bool {
    let code = error.raw_os_error();
    cfg!(unix) && code.is_some_and(|code| OUT_OF_DESCRIPTORS.contains(&code))
}

/// Whether a write failed for lack of room, on the disk or in the user's quota.
pub fn is_disk_full(error: &io::Error) -> bool {
    use io::ErrorKind::{QuotaExceeded, StorageFull};
    matches!(error.kind(), StorageFull | QuotaExceeded)
}
