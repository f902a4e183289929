//! The directory and variables that a client keeps from one call to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::plan::PlanError;
use super::{Action, Engine, Error, Job, Request, Work};
use crate::policy::{Sharing, Variables};
use crate::store::{Notice, Status};
use crate::supervisor::process::Ending;
use crate::syntax::{self, Form};

/// Each shell sets these anew, or drops them.
const OF_ONE_SHELL: [&str; 7] = ["PWD", "OLDPWD", "SHLVL", "_", "PS1", "PS2", "BASH_ENV"];
/// Judging needs these, so they are never unset.
const ALWAYS_SET: [&str; 2] = ["HOME", "PATH"];
/// A variable names a virtual environment if its directory has this entry.
const VIRTUAL_ENVIRONMENTS: [(&str, &str); 2] = [
    ("VIRTUAL_ENV", "pyvenv.cfg"),
    ("CONDA_PREFIX", "conda-meta"),
];
/// A shorter credential could be part of any value.
const SHORTEST_CREDENTIAL: usize = 8;

/// How a call's start differs from a fresh one.
#[derive(Clone, Debug, Default)]
pub struct Kept {
    pub directory: Option<PathBuf>,
    /// These are judged as if the call had set them.
    pub variables: Vec<(String, String)>,
    /// This `PATH` only adds a virtual environment, and is judged as if oarlock had started with it.
    pub search_path: Option<String>,
    pub unset: BTreeSet<String>,
}

/// What one client keeps.
#[derive(Default)]
pub struct Keeper(Mutex<State>);

#[derive(Clone, Default)]
struct State {
    directory: Option<PathBuf>,
    variables: BTreeMap<String, Option<String>>,
    /// This job outlived its call. What it ends with is laid over the state in which it began.
    awaited: Option<(String, Box<State>)>,
}

impl Keeper {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn reset(&self) {
        *self.state() = State::default();
    }
}

impl Engine {
    /// Starts a request from what this client keeps. If it `keeps`, its own end will be reported.
    pub(crate) fn resume(&self, request: &mut Request, keeps: bool) -> Result<(), Error> {
        let keeper = &self.session.keeper;
        let awaited = keeper.state().awaited.clone();
        if let Some((id, began)) = awaited {
            match self.job(&id) {
                Ok(job) if job.status().whole.state.is_live() => {}
                Ok(job) => drop(self.take_over(job.status(), *began)),
                Err(_) => keeper.state().awaited = None,
            }
        }
        let mut state = keeper.state();
        if request.cwd.is_none()
            && let Some(gone) = state.directory.take_if(|it| !it.is_dir())
        {
            return Err(super::Cause::from(PlanError::KeptDirectory(gone)).into());
        }
        request.kept = self.start_from(&state);
        if keeps {
            request.ending = Ending::Variables;
        }
        Ok(())
    }

    fn start_from(&self, state: &State) -> Kept {
        let mut kept = Kept {
            directory: state.directory.clone(),
            ..Kept::default()
        };
        for (name, value) in state.variables.clone() {
            match value {
                Some(path) if name == "PATH" && self.only_adds_environment(&path, state) => {
                    kept.search_path = Some(path);
                }
                Some(value) => kept.variables.push((name, value)),
                None => drop(kept.unset.insert(name)),
            }
        }
        kept
    }

    fn logins_directory(&self) -> Option<&Path> {
        self.has_sandbox()
            .then(|| self.layout().logins.as_deref())?
    }

    fn only_adds_environment(&self, search_path: &str, state: &State) -> bool {
        let own = Vec::from_iter(std::env::split_paths(self.environment().search_path()));
        let programs = VIRTUAL_ENVIRONMENTS.iter().filter_map(|&(name, mark)| {
            let root = Path::new(state.variables.get(name)?.as_ref()?);
            (root.is_absolute() && root.join(mark).exists()).then(|| root.join("bin"))
        });
        let programs = Vec::from_iter(programs);
        std::env::split_paths(search_path).all(|it| own.contains(&it) || programs.contains(&it))
    }

    /// Keeps what an ended job's shell reported, and says what could not be kept.
    fn take_over(&self, status: &Status, mut state: State) -> Option<Notice> {
        let keeper = &self.session.keeper;
        let (Some(directory), Some(changes)) =
            (&status.whole.last_directory, &status.last_variables)
        else {
            keeper.state().awaited = None;
            return Some(Notice::NothingKept);
        };
        let environment = self.environment();
        let is_credential = |name: &String| {
            (environment.get(name)).is_some_and(|(_, sharing)| sharing == Sharing::Credential)
        };
        let mut credentials = environment.withheld();
        credentials.retain(|(name, it)| is_credential(name) && it.len() >= SHORTEST_CREDENTIAL);
        state.directory = Some(PathBuf::from(directory)).filter(|it| *it != self.config.workspace);
        state.variables.extend(changes.clone());
        // Each job gets the stand-ins' directories anew.
        if let (Some(Some(path)), Some(logins)) =
            (state.variables.get_mut("PATH"), self.logins_directory())
        {
            let own = path
                .split(':')
                .filter(|it| !Path::new(it).starts_with(logins));
            *path = Vec::from_iter(own).join(":");
        }
        let mut names = Vec::new();
        state.variables.retain(|name, value| {
            let usual = environment.get(name).filter(|it| it.1 == Sharing::Passed);
            match value {
                _ if OF_ONE_SHELL.contains(&name.as_str()) || name.starts_with("OARLOCK_") => false,
                None => usual.is_some() && !ALWAYS_SET.contains(&name.as_str()),
                // The approval to use a credential was for one call.
                Some(value) if credentials.iter().any(|(_, it)| value.contains(it)) => {
                    names.push(name.clone());
                    false
                }
                Some(value) => usual.is_none_or(|(usual, _)| usual != value),
            }
        });
        state.awaited = None;
        *keeper.state() = state;
        (!names.is_empty()).then_some(Notice::CredentialsNotKept { names })
    }
}

impl Job<'_> {
    /// Keeps what the job ended with, if its request asked for that, and notes what its caller should know.
    pub(crate) fn settle_keeping(&mut self, request: &Request) {
        let (engine, keeper) = (self.engine, &self.engine.session.keeper);
        let mut directory = request
            .kept
            .directory
            .clone()
            .filter(|_| request.cwd.is_none());
        if request.ending == Ending::Variables {
            let mut began = keeper.state().clone();
            began.awaited = None;
            let given = self.given_variables.iter().cloned();
            (began.variables).extend(given.map(|(name, value)| (name, Some(value))));
            if self.status().whole.state.is_live() {
                keeper.state().awaited = Some((self.id().to_owned(), Box::new(began)));
                self.own_notices.push(Notice::KeepsAtEnd);
            } else {
                let notice = engine.take_over(self.status(), began);
                self.own_notices.extend(notice);
                directory = keeper.state().directory.clone();
            }
        } else if let Work::Single(Action::Script(text)) = &request.work
            && self.status().whole.has_succeeded()
            && self.status().whole.output.bytes == 0
            && only_changes_shell(text)
        {
            self.own_notices.push(Notice::EndsWithCall);
        }
        let named = |path: PathBuf| match path.strip_prefix(&engine.config.workspace) {
            Ok(inside) => inside.to_owned(),
            Err(_) => path,
        };
        let notice = directory.map(|it| Notice::KeptDirectory { path: named(it) });
        self.own_notices.extend(notice);
    }
}

/// Tells whether all that a script does is to change its own directory or variables.
fn only_changes_shell(script: &str) -> bool {
    let changes_shell = |form: &Form| {
        let Form::Simple { words, .. } = form else {
            return false;
        };
        let words = Vec::from_iter(words.iter().map(|it| it.literal().unwrap_or_default()));
        matches!(
            Vec::from_iter(words.iter().map(|it| &**it))[..],
            [] | ["cd" | "pushd" | "export" | "unset" | "source" | ".", ..]
                | ["set", "-a" | "+a"]
                | ["conda" | "mamba" | "micromamba", "activate", ..]
        )
    };
    let is_candidate = script.len() < 4096;
    let tree = is_candidate.then(|| syntax::parse(script).ok()).flatten();
    tree.is_some_and(|tree| {
        let mut commands = tree.pipelines.iter().flat_map(|it| &it.commands).peekable();
        commands.peek().is_some()
            && commands.all(|it| {
                it.redirects.iter().all(|it| it.descriptor.is_some()) && changes_shell(&it.form)
            })
    })
}
