//! Signs commits and tags with the person's keys, and checks signatures against whom they trust.
//!
//! git runs a stand-in in place of `gpg` and `ssh-keygen`. That tries the real program inside the job
//! first, so a job with keys of its own never meets a porter.

mod in_job;
mod outside;
mod payload;
mod settings;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::errand::Ran;
use super::{Login, SetUp, Step};

pub(super) const LOGIN: Login = Login {
    name: "signing",
    programs: &[GPG, SSH],
    set_up,
    in_job: in_job::act,
    outside: outside::serve,
};

const GPG: &str = "gpg";
const SSH: &str = "ssh-keygen";
const LONGEST_OBJECT: u64 = 16 << 20;

fn set_up(_: &Step<'_>, set_up: &mut SetUp) {
    for (key, program) in [("gpg.openpgp.program", GPG), ("gpg.ssh.program", SSH)] {
        let script = format!("{}/{program}", set_up.scripts);
        set_up.git_settings.push((key.into(), script));
    }
}

/// Tells whether a setting of git's names what it runs in place of `program`.
fn replaces(key: &str, program: &str) -> bool {
    match program {
        GPG => matches!(key, "gpg.program" | "gpg.openpgp.program"),
        _ => key == "gpg.ssh.program",
    }
}

/// Gives the directory in which gpg looks for keys.
fn keyring(variable: impl Fn(&str) -> Option<String>) -> Option<PathBuf> {
    let named = variable("GNUPGHOME").filter(|it| !it.is_empty());
    named
        .map(PathBuf::from)
        .or_else(|| Some(PathBuf::from(variable("HOME")?).join(".gnupg")))
}

/// The commit or tag follows this.
#[derive(Serialize, Deserialize)]
struct Request {
    task: Task,
    /// This only chooses among the person's `includeIf` sections.
    git_directory: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
enum Task {
    GpgSign {
        keyring: PathBuf,
        key: String,
    },
    GpgVerify {
        keyring: PathBuf,
        signature: String,
    },
    /// `public` is the key file's text, if that is a public key which the job can read.
    SshSign {
        key_file: PathBuf,
        public: Option<String>,
    },
    /// Without a principal, it asks who the signer is.
    SshVerify {
        signers: PathBuf,
        signature: String,
        principal: Option<String>,
        time: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
enum Answer {
    /// A signature is the output.
    Ran(Ran),
    /// The keys are the job's own, and so is the failure.
    NotThePersons,
    Refused(String),
}
