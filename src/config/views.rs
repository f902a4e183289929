//! The user's tool files, `views/*.toml`, which steer how logs are ranked.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{ConfigError, file, parse};
use crate::view::Knowledge;

const MOST_FILES: usize = 256;

pub(super) fn read(directory: &Path) -> Result<Knowledge, ConfigError> {
    let mut knowledge = Knowledge::default();
    for path in list(directory).map_err(|source| unreadable(directory, source))? {
        // The file's type is checked first, because opening a FIFO would wait for ever.
        if path.metadata().is_ok_and(|entry| !entry.is_file()) {
            return Err(unreadable(&path, io::Error::other("it is not a file")));
        }
        let text = file::read_text(&path)?;
        knowledge
            .add(parse::parse(&path, &text)?)
            .map_err(|error| parse::mistake(&path, &text, error.offset, &error.to_string()))?;
    }
    Ok(knowledge)
}

fn list(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(directory) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        entries => entries?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
        if name.ends_with(".toml") && !name.starts_with('.') {
            paths.push(entry.path());
        }
        if paths.len() > MOST_FILES {
            let problem = format!("it holds over {MOST_FILES} tool files. Merge some");
            return Err(io::Error::other(problem));
        }
    }
    paths.sort();
    Ok(paths)
}

fn unreadable(path: &Path, source: io::Error) -> ConfigError {
    ConfigError::Read {
        path: path.to_owned(),
        source,
    }
}
