//! A throwaway home and workspace, and the one environment that both sides of a comparison get.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::Result;
use crate::timing::timed;

const PATH: &str = "/usr/bin:/bin";

const INSTALLED: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/oarlock");

/// Copies the binary, as installing does. A linker leaves its output cached in small pages, which
/// slows every start until the file is next read from disk.
pub fn install() -> Result<()> {
    let fresh = format!("{INSTALLED}.new");
    fs::copy(env!("CARGO_BIN_EXE_oarlock"), &fresh)?;
    Ok(fs::rename(fresh, INSTALLED)?)
}

pub struct Scratch {
    root: TempDir,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        // The system's temporary directory may be in memory, unlike a user's archives.
        let root = TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?;
        let scratch = Self { root };
        fs::create_dir(scratch.home())?;
        fs::create_dir(scratch.workspace())?;
        Ok(scratch)
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    pub fn workspace(&self) -> PathBuf {
        self.root.path().join("workspace")
    }

    pub fn configure(&self, toml: &str) -> Result<()> {
        let directory = self.home().join(".config/oarlock");
        fs::create_dir_all(&directory)?;
        Ok(fs::write(directory.join("config.toml"), toml)?)
    }

    pub fn oarlock(&self, arguments: &[&str]) -> Command {
        self.command(Path::new(INSTALLED), arguments)
    }

    /// Looks `name` up now: given a bare name and a changed PATH, the standard library would
    /// fork instead of calling `posix_spawn`, and a slow baseline would flatter oarlock.
    pub fn program(&self, name: &str, arguments: &[&str]) -> Result<Command> {
        Ok(self.command(&find(name, PATH)?, arguments))
    }

    pub fn command(&self, program: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(self.workspace())
            .env_clear()
            .env("HOME", self.home())
            .env("PATH", PATH)
            .stdin(Stdio::null());
        command
    }
}

pub fn find(name: &str, search_path: &str) -> Result<PathBuf> {
    let mut places = std::env::split_paths(search_path).map(|directory| directory.join(name));
    let found = places.find(|path| path.is_file());
    Ok(found.ok_or_else(|| format!("{name} is not in {search_path}"))?)
}

/// Runs a command that must succeed, and returns its output and the time from spawn to exit.
pub fn capture(command: &mut Command) -> Result<(String, Duration)> {
    let (output, time) = timed(|| Ok(command.output()?))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {output:?}").into());
    }
    Ok((String::from_utf8(output.stdout)?, time))
}
