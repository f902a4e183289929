//! Uses the person's logins for a job, which never holds them.
//!
//! ```text
//! job: git ─▶ stand-in ──socket──▶ porter ─▶ the real ssh, gpg or gh
//!                                    └─asks─▶ the job's desk, in its supervisor
//! ```
//!
//! A `stand_in` is this program, run inside the job in place of a tool, and is trusted with nothing. For
//! each of its requests the supervisor starts a `porter`, outside the sandbox and outside the job's tree.

mod door;
mod errand;
mod gh;
mod git;
mod planted;
mod porter;
mod signing;
mod stand_in;
mod wire;

use std::ffi::OsString;
use std::io;
use std::path::Path;

pub use door::{Door, admit};
use porter::Porter;

use super::Step;
use crate::os;

/// One kind of login, with its part inside a job and its part outside.
struct Login {
    name: &'static str,
    /// Each of these gets a script that leads to `in_job`, in a directory of this login's.
    programs: &'static [&'static str],
    /// Leads a step's tools to those scripts. It runs for every step, so it must be quick.
    set_up: fn(&Step<'_>, &mut SetUp),
    /// Takes the program's name and arguments, and gives its exit status.
    in_job: fn(&str, &[OsString]) -> io::Result<i32>,
    /// Serves one request. All that comes from the job may be hostile.
    outside: fn(&mut Porter, serde_json::Value) -> io::Result<()>,
}

const LOGINS: &[&Login] = &[&git::LOGIN, &signing::LOGIN, &gh::LOGIN];

impl Step<'_> {
    fn variable(&self, name: &str) -> Option<&str> {
        let found = self.variables.iter().rfind(|it| it.0 == name);
        found.map(|it| it.1.as_str())
    }
}

/// What one login adds to a step.
#[derive(Default)]
struct SetUp {
    /// The login's scripts lie here.
    scripts: String,
    variables: Vec<(String, String)>,
    /// These settings stand over those in git's files.
    git_settings: Vec<(String, String)>,
    /// The scripts come first on `PATH`.
    is_on_path: bool,
}

/// Gives the variables that lead a step's tools to their stand-ins, and those to `door`.
pub fn variables(step: &Step<'_>, door: &Door) -> Vec<(String, String)> {
    let mut variables = vec![(stand_in::DOOR.to_owned(), door.address())];
    let mut count: usize =
        (step.variable("GIT_CONFIG_COUNT")).map_or(0, |it| it.parse().unwrap_or(0));
    let mut search_path = step.variable("PATH").unwrap_or(os::DEFAULT_PATH).to_owned();
    for login in LOGINS {
        let mut set_up = SetUp {
            scripts: door.scripts_of(login).to_string_lossy().into_owned(),
            ..SetUp::default()
        };
        (login.set_up)(step, &mut set_up);
        variables.extend(set_up.variables);
        for (key, value) in set_up.git_settings {
            variables.push((format!("GIT_CONFIG_KEY_{count}"), key));
            variables.push((format!("GIT_CONFIG_VALUE_{count}"), value));
            count += 1;
            variables.push(("GIT_CONFIG_COUNT".into(), count.to_string()));
        }
        if set_up.is_on_path {
            search_path = format!("{}:{search_path}", set_up.scripts);
            variables.push(("PATH".into(), search_path.clone()));
        }
    }
    variables
}

/// If this process was started as a stand-in or a porter, acts as one and gives the status to exit with.
pub fn act_if_asked() -> Option<i32> {
    let mut arguments = std::env::args_os().skip(1);
    match arguments.next()?.to_str()? {
        stand_in::ARGUMENT => Some(stand_in::act(&Vec::from_iter(arguments))),
        porter::ARGUMENT => Some(i32::from(porter::act().is_err())),
        _ => None,
    }
}

fn find(name: impl AsRef<Path>) -> Option<&'static Login> {
    LOGINS
        .iter()
        .copied()
        .find(|it| Path::new(it.name) == name.as_ref())
}
