//! Chooses the shell of a step. Where the only bash is 3.x, zsh stands for it.

use std::path::{Path, PathBuf};

use super::PlanError;
use super::only_bash::needs_bash;
use crate::engine::Engine;
use crate::os::{self, find_program};
use crate::policy::{Manner, is_old_bash};
use crate::store::summarize;

/// The shell of a call that names none, where the configuration names none either.
pub struct UsualShell {
    path: PathBuf,
    /// This zsh stands for the shell, which is too old.
    stand_in: Option<PathBuf>,
}

impl Engine {
    /// `text` is the script that may go to an old bash, if it uses what zsh lacks.
    pub(super) fn shell(
        &self,
        given: Option<&String>,
        cwd: &Path,
        text: Option<&str>,
    ) -> Result<(PathBuf, Manner), PlanError> {
        let search_path = self.environment().search_path();
        let path = match given.or(self.config.shell.default.as_ref()) {
            Some(name) => find_program(name, search_path, cwd).ok_or_else(|| match given {
                Some(_) => PlanError::NoShell(summarize(name)),
                None => {
                    let error = PlanError::NoDefaultShell(summarize(name));
                    let placed = self.config.mistake_at(&["shell", "default", name], &error);
                    placed.map_or(error, |it| PlanError::NoShellInFile(it.to_string()))
                }
            })?,
            None => {
                let usual = self.found_shell(cwd);
                match &usual.stand_in {
                    Some(zsh) if !text.is_some_and(|it| needs_bash(it, cwd)) => {
                        return Ok((zsh.clone(), Manner::ZshAsBash));
                    }
                    _ => usual.path.clone(),
                }
            }
        };
        Ok(match is_old_bash(&cwd.join(&path)) {
            true => (path, Manner::OldBash),
            false => (path, Manner::Usual),
        })
    }

    fn found_shell(&self, cwd: &Path) -> &UsualShell {
        self.usual_shell.get_or_init(|| {
            let search_path = self.environment().search_path();
            let find = |name: &str| find_program(name, search_path, cwd);
            let preferred = self.config.shell.preferred.as_deref().into_iter();
            let mut names = preferred.chain(os::USUAL_SHELLS.iter().copied());
            let path = names.find_map(find).unwrap_or("/bin/sh".into());
            if !is_old_bash(&path) {
                return UsualShell {
                    path,
                    stand_in: None,
                };
            }
            let mut others = std::env::split_paths(search_path)
                .filter_map(|directory| find_program("bash", directory, cwd));
            match others.find(|it| !is_old_bash(it)) {
                Some(path) => UsualShell {
                    path,
                    stand_in: None,
                },
                None => UsualShell {
                    path,
                    stand_in: find("zsh"),
                },
            }
        })
    }

    pub(crate) fn usual_shell(&self) -> &Path {
        match &self.config.shell.default {
            Some(name) => Path::new(name),
            None => {
                let usual = self.found_shell(&self.config.workspace);
                usual.stand_in.as_ref().unwrap_or(&usual.path)
            }
        }
    }
}
