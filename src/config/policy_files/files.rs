//! The policy directory: which files it holds, and which are active.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::PolicyError;
use crate::config::Config;
use crate::policy::rules::PolicyFile;

pub const DEFAULT_NAME: &str = "default";
const MAX_BYTES: usize = 1 << 20;
const MAX_FILES: usize = 256;
const BACKUP_ENDINGS: [&str; 7] = ["~", ".bak", ".orig", ".save", ".swp", ".swo", ".tmp"];

/// Each policy's path, by its name in lower case.
pub type Listing = BTreeMap<String, PathBuf>;

/// A policy that was read, and whose tests hold.
pub struct Loaded {
    pub path: PathBuf,
    pub file: PolicyFile,
    pub is_active: bool,
}

pub fn list(config: &Config) -> Result<Listing, PolicyError> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let directory = &config.policies.directory;
    let unreadable = |source| PolicyError::Directory {
        path: directory.clone(),
        source,
    };
    let mut listing = Listing::new();
    let entries = match fs::read_dir(directory) {
        // A dangling link, or a file in its place, is a mistake and no absence.
        Err(error)
            if matches!(error.kind(), NotFound | NotADirectory)
                && !config.policies.must_exist
                && directory.symlink_metadata().is_err() =>
        {
            return Ok(listing);
        }
        entries => entries.map_err(unreadable)?,
    };
    for entry in entries {
        let entry = entry.map_err(unreadable)?;
        let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
        let is_irregular = || entry.file_type().is_ok_and(|kind| !kind.is_file());
        if is_skipped(&name) || (config.policies.regular_files_only && is_irregular()) {
            continue;
        }
        if !is_legal(&name) {
            return Err(PolicyError::Name(entry.path()));
        }
        if let Some(other) = listing.insert(name, entry.path()) {
            return Err(PolicyError::SameName(other, entry.path()));
        }
        if listing.len() > MAX_FILES {
            return Err(PolicyError::TooMany {
                path: directory.clone(),
                limit: MAX_FILES,
            });
        }
    }
    Ok(listing)
}

fn is_skipped(name: &str) -> bool {
    name.starts_with('.')
        || (name.starts_with('#') && name.ends_with('#'))
        || BACKUP_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn is_legal(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && (name.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// The active policies, in order.
pub fn active<'a>(config: &Config, listing: &'a Listing) -> Result<Vec<&'a PathBuf>, PolicyError> {
    let Some(names) = &config.policies.names else {
        return Ok(listing.get(DEFAULT_NAME).into_iter().collect());
    };
    let mut paths = Vec::new();
    for name in names {
        let Some(path) = listing.get(&name.to_ascii_lowercase()) else {
            let known: Vec<&str> = listing.keys().map(String::as_str).collect();
            return Err(PolicyError::Unknown {
                name: name.clone(),
                directory: config.policies.directory.clone(),
                known: if known.is_empty() {
                    "nothing".into()
                } else {
                    known.join(", ")
                },
            });
        };
        if paths.contains(&path) {
            return Err(PolicyError::NamedTwice(name.clone()));
        }
        paths.push(path);
    }
    Ok(paths)
}

/// Reads and tests every policy. The active ones come first, in order.
pub fn load(config: &Config, listing: &Listing) -> Result<Vec<Loaded>, PolicyError> {
    let active = active(config, listing)?;
    let inactive = listing.values().filter(|path| !active.contains(path));
    let load_one = |path: &PathBuf| {
        Ok(Loaded {
            file: examine(config, path, &read(path)?)?,
            path: path.clone(),
            is_active: active.contains(&path),
        })
    };
    active
        .iter()
        .copied()
        .chain(inactive)
        .map(load_one)
        .collect()
}

/// Reads at most one byte past the limit.
pub fn read(path: &Path) -> Result<Vec<u8>, PolicyError> {
    let unreadable = |source| PolicyError::Read {
        path: path.to_owned(),
        source,
    };
    // The kind is checked first, since opening a FIFO would wait for ever.
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(PolicyError::NotFile(path.to_owned()));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(bytes)
}

/// Parses a policy's text and runs its tests.
pub fn examine(config: &Config, path: &Path, bytes: &[u8]) -> Result<PolicyFile, PolicyError> {
    if bytes.len() > MAX_BYTES {
        return Err(PolicyError::TooLarge {
            path: path.to_owned(),
            limit: MAX_BYTES,
        });
    }
    PolicyFile::parse(&path.to_string_lossy(), bytes)
        .and_then(|file| file.run_tests(&config.workspace).map(|()| file))
        .map_err(|mistake| PolicyError::Mistake {
            path: path.to_owned(),
            mistake,
        })
}
