//! Runs `gh` with the person's login, and gives the job only its output.
//!
//! Both sides parse the `arguments` against one `table`. The stand-in reads and writes the files that
//! they name, and does git's part. The porter decides, and runs gh in a `room` of its own making.

mod arguments;
mod checkout;
mod in_job;
mod login;
mod outside;
mod repository;
mod room;
mod table;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Login, SetUp, Step};
use crate::os;

pub(super) const LOGIN: Login = Login {
    name: "gh",
    programs: &["gh"],
    set_up,
    in_job: in_job::act,
    outside: outside::serve,
};

const TOKEN_VARIABLES: [&str; 4] = [
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
];
/// GitHub takes no larger asset.
const LARGEST_FILE: u64 = 2 << 30;

fn set_up(step: &Step<'_>, set_up: &mut SetUp) {
    let of_person = |name: &str| Some(step.person.iter().find(|it| it.0 == name)?.1.clone());
    // Whoever has no login keeps their `PATH` as it is.
    let has_login = TOKEN_VARIABLES.iter().any(|it| of_person(it).is_some())
        || settings_directory(of_person).is_some_and(|it| it.join("hosts.yml").exists());
    let search_path = step.variable("PATH").unwrap_or(os::DEFAULT_PATH);
    set_up.is_on_path = has_login && os::find_program("gh", search_path, Path::new("/")).is_some();
}

/// Gives the directory of gh's settings.
fn settings_directory(variable: impl Fn(&str) -> Option<String>) -> Option<PathBuf> {
    let path = |name| {
        variable(name)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from)
    };
    path("GH_CONFIG_DIR")
        .or_else(|| Some(path("XDG_CONFIG_HOME")?.join("gh")))
        .or_else(|| Some(path("HOME")?.join(".config/gh")))
}

#[derive(Serialize, Deserialize)]
struct Request {
    arguments: Vec<String>,
    settings: Option<PathBuf>,
    /// These are the job's `GH_HOST` and `GH_REPO`.
    host: Option<String>,
    repository: Option<String>,
    checkout: checkout::Checkout,
}

/// What a porter says.
#[derive(Serialize, Deserialize)]
enum Answer {
    /// The person has no login, or the job has settings of its own.
    NotThePersons,
    Refused(String),
    /// The stand-in now sends its two output streams, and then each file that the arguments name.
    Proceed {
        clones_by_ssh: bool,
    },
    /// The bytes of a download follow.
    File(PathBuf),
    Ended(i32),
}
