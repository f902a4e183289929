//! Installing the hook for bash and zsh: a script of ours, and the lines that load it.
//!
//! An agent's shell is not interactive. Such a zsh reads `.zshenv`. Such a bash reads only the file
//! that `BASH_ENV` names, and the profile if it is a login shell. So the script exports `BASH_ENV`
//! from the user's terminal, and a host that is started there hands it on.

use std::path::{Path, PathBuf};

use super::changes::{Changes, SIGNATURE};
use super::error::FileProblem;
use super::launch::{self, LaunchCommand};
use super::{InitError, SetupPlan, places};
use crate::syntax::shell_line;

const SCRIPT: &str = include_str!("shell_hook.sh");
const OPENING: &str = "# >>> oarlock >>>";
const CLOSING: &str = "# <<< oarlock <<<";
/// A login bash reads the first of these that exists.
const PROFILES: [&str; 3] = [".bash_profile", ".bash_login", ".profile"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Bash,
    Zsh,
}

pub struct ShellSetup<'a> {
    pub shell: Shell,
    pub launch: &'a LaunchCommand,
    /// The script goes in this directory, where jobs cannot write.
    pub config_dir: &'a Path,
}

impl ShellSetup<'_> {
    pub fn install(&self) -> Result<SetupPlan, InitError> {
        let path = launch::text(&self.script())?;
        // bash expands the value of `BASH_ENV` as it does text in double quotes.
        let unexpanded = (["\\", "$", "`", "\""].iter()).fold(path.clone(), |it, mark| {
            it.replace(mark, &format!("\\{mark}"))
        });
        let path = shell_line(&[path]);
        let settings = format!(
            "__oarlock_script={}\n__oarlock_command=({})\n__oarlock_finds_workspace={}",
            shell_line(&[unexpanded]),
            shell_line(&self.launch.words(&[])),
            !self.launch.names_workspace(),
        );
        let script = SCRIPT.replace("@SIGNATURE@", SIGNATURE);
        let mut changes = Changes::default();
        changes.own(
            &self.script(),
            Some(script.replace("@SETTINGS@", &settings)),
        )?;

        // Other shells read `.profile` too.
        let guard = match self.shell {
            Shell::Bash => r#"[ -n "${BASH_VERSION-}" ] && "#,
            Shell::Zsh => "",
        };
        let block = format!("{OPENING}\nif {guard}[ -r {path} ]; then . {path}; fi\n{CLOSING}\n");
        for file in self.start_up_files(false)? {
            changes.edit(&file, |text| with_block(text, &block))?;
        }
        let notes = [
            "Start your agent from a new terminal. Its builds, tests and git commands then run \
             through oarlock; yours do not. OARLOCK_NO_HOOK=1 switches this off.",
            "Other programs, and commands in a pipe or with a redirect, are neither judged nor \
             confined. For those, use `oarlock init HOST`.",
        ];
        let notes = notes.map(String::from).into();
        Ok(SetupPlan { changes, notes })
    }

    pub fn remove(&self) -> Result<SetupPlan, InitError> {
        let mut changes = Changes::default();
        for file in self.start_up_files(true)? {
            changes.edit(&file, |text| with_block(text, ""))?;
        }
        changes.own(&self.script(), None)?;
        let is_needed = changes.iter().any(|change| change.is_needed());
        let notes = Vec::from_iter((!is_needed).then(|| "There was nothing to remove.".into()));
        Ok(SetupPlan { changes, notes })
    }

    fn script(&self) -> PathBuf {
        self.config_dir.join(match self.shell {
            Shell::Bash => "hook.bash",
            Shell::Zsh => "hook.zsh",
        })
    }

    fn start_up_files(&self, every_profile: bool) -> Result<Vec<PathBuf>, InitError> {
        let home = places::home()?;
        if self.shell == Shell::Zsh {
            let directory = places::directory("ZDOTDIR").unwrap_or(home);
            return Ok(vec![directory.join(".zshenv")]);
        }
        let mut files = vec![home.join(".bashrc")];
        let profiles = PROFILES.map(|name| home.join(name));
        if every_profile {
            files.extend(profiles);
        } else {
            // A new `.profile` hides no other file.
            let read = profiles.into_iter().find(|profile| profile.exists());
            files.push(read.unwrap_or_else(|| home.join(".profile")));
        }
        Ok(files)
    }
}

/// Puts `block` in place of ours. A new one goes first, since a stock `.bashrc` returns early in a
/// shell that is not interactive.
fn with_block(text: &str, block: &str) -> Result<String, FileProblem> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let find = |mark, from| (from..lines.len()).find(|&index| lines[index].trim() == mark);
    let (start, end) = match find(OPENING, 0) {
        Some(start) => {
            let unclosed = || {
                let cause = format!("`{OPENING}` has no `{CLOSING}` after it");
                FileProblem::after(&lines[..start].concat(), cause)
            };
            (start, find(CLOSING, start).ok_or_else(unclosed)? + 1)
        }
        None => {
            let is_shebang = |line: &&str| line.starts_with("#!") && line.ends_with('\n');
            let start = usize::from(lines.first().is_some_and(is_shebang));
            (start, start)
        }
    };
    Ok([&lines[..start].concat(), block, &lines[end..].concat()].concat())
}
