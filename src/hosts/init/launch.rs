//! The command that a host is told to start, and how to know it again.

use std::env;
use std::path::Path;

use super::InitError;
use crate::os::{self, RealPath};

pub(super) const NAME: &str = "oarlock";

pub struct LaunchCommand {
    /// The path is absolute, because an editor's `PATH` is seldom the terminal's.
    pub(super) program: String,
    pub(super) flags: Vec<String>,
}

impl LaunchCommand {
    /// Describes a start of this program with the global `flags`, each as one word.
    pub fn new(flags: Vec<String>) -> Result<Self, InitError> {
        let own = env::current_exe().map_err(InitError::OwnPath)?;
        // A link on `PATH` outlives an upgrade that moves its target.
        let search_path = env::var_os("PATH").unwrap_or_default();
        let link = env::split_paths(&search_path)
            .map(|directory| directory.join(NAME))
            .filter(|path| path.is_absolute() && os::is_executable(path))
            .find(|path| path.real_path().is_ok_and(|target| target == own));
        let program = text(&link.unwrap_or(own))?;
        Ok(Self { program, flags })
    }

    /// Gives the program, `subcommand` and the flags.
    pub(super) fn words(&self, subcommand: &[&str]) -> Vec<String> {
        let start = [self.program.as_str()].into_iter();
        let start = start.chain(subcommand.iter().copied()).map(String::from);
        start.chain(self.flags.iter().cloned()).collect()
    }

    pub(super) fn names_workspace(&self) -> bool {
        (self.flags.iter()).any(|flag| flag.starts_with("--workspace"))
    }

    /// Tells whether `program` is oarlock, wherever it was installed at the time.
    pub(super) fn is_program(&self, program: &str) -> bool {
        program == self.program
            || Path::new(program).file_name()
                == Some(format!("{NAME}{}", std::env::consts::EXE_SUFFIX).as_ref())
    }

    /// Tells whether the shell text `line` runs oarlock's hook for `host`, and nothing else.
    pub(super) fn is_hook(&self, line: &str, host: &str) -> bool {
        match shlex::split(line).unwrap_or_default().as_slice() {
            [program, hook, named, flags @ ..] => {
                self.is_program(program)
                    && (hook.as_str(), named.as_str()) == ("hook", host)
                    && flags.iter().all(|flag| flag.starts_with("--"))
            }
            _ => false,
        }
    }

    /// Refuses a word in which a host would replace one of `marks`. None of them has an escape.
    pub(super) fn check_free_of(&self, marks: &[&'static str]) -> Result<(), InitError> {
        for word in self.words(&[]) {
            if let Some(&mark) = marks.iter().find(|&&mark| word.contains(mark)) {
                return Err(InitError::Expanded { word, mark });
            }
        }
        Ok(())
    }
}

pub(super) fn text(path: &Path) -> Result<String, InitError> {
    let text = path.to_str().map(String::from);
    text.ok_or_else(|| InitError::NotUtf8(path.to_owned()))
}
