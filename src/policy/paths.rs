//! Where a path really leads.

use std::path::{Path, PathBuf};

use crate::os::FAMILY;
use crate::sandbox::Trail;

/// Finds where a command's word leads from a real `base`. The path need not exist.
pub fn resolve(base: &Path, path: &str) -> PathBuf {
    Trail::from(base, &*FAMILY.native_path(path)).real
}

/// A device whose use harms nothing.
pub fn is_standard_device(path: &str) -> bool {
    path.strip_prefix("/dev/").is_some_and(|name| {
        let is_descriptor = name
            .strip_prefix("fd/")
            .is_some_and(|number| number.parse::<u32>().is_ok());
        is_descriptor
            || [
                "null", "zero", "full", "random", "urandom", "stdin", "stdout", "stderr", "tty",
            ]
            .contains(&name)
    })
}

/// A disk, or the machine's memory.
pub fn is_storage_device(path: &Path) -> bool {
    const KINDS: &str =
        "sd hd vd xvd nvme mmcblk disk rdisk mapper/ dm- md loop nbd sr mem kmem root";
    let name = path.to_str().and_then(|path| path.strip_prefix("/dev/"));
    name.is_some_and(|name| KINDS.split(' ').any(|kind| name.starts_with(kind)))
}
