//! The sandbox: `sandbox-exec`, with a profile for each command.

use std::ffi::{OsString, c_char, c_int};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::ptr;
use std::rc::Rc;
use std::sync::OnceLock;

use crate::os::seatbelt::Profile;
use crate::os::{Access, Confinement, ProcessId, Support};

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";
const HARMLESS: &str = "/usr/bin/true";

unsafe extern "C" {
    /// Without an operation, this call says whether the process is in any sandbox.
    fn sandbox_check(process: ProcessId, operation: *const c_char, filter: c_int, ...) -> c_int;
}

pub fn support() -> Support {
    let works = why_no_sandbox().is_none();
    Support {
        confines_files: works,
        filters_calls: works,
        scopes_signals: works,
        confines_sockets: works,
    }
}

/// A profile makes its exceptions without namespaces.
pub fn has_namespaces() -> bool {
    false
}

/// Gives what `sandbox-exec` said, if it cannot apply a profile here. It is tried once.
pub fn why_no_sandbox() -> Option<&'static str> {
    static FAILURE: OnceLock<Option<String>> = OnceLock::new();
    FAILURE.get_or_init(|| try_a_profile().err()).as_deref()
}

fn try_a_profile() -> Result<(), String> {
    let sample = Confinement {
        paths: [("/private/tmp".into(), Access::Write)].into(),
        sockets: ["/private/tmp".into()].into(),
        ..Confinement::default()
    };
    let ended = Command::new(SANDBOX_EXEC)
        .args(Profile::new(&sample, Path::new(HARMLESS), Path::exists).arguments())
        .arg(HARMLESS)
        .env_clear()
        .current_dir("/")
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("{SANDBOX_EXEC}: {error}"))?;
    if ended.status.success() {
        return Ok(());
    }
    let words = String::from_utf8_lossy(&ended.stderr);
    Err(words.lines().next().map_or_else(
        || format!("{SANDBOX_EXEC} ended with {}", ended.status),
        str::to_owned,
    ))
}

/// Only a lasting cause counts, so that a passing failure here cannot leave a command unconfined.
fn is_out_of_reach() -> bool {
    // SAFETY: no operation is named, so no further argument is read.
    let is_nested = unsafe { sandbox_check(std::process::id().cast_signed(), ptr::null(), 0) } == 1;
    (is_nested || matches!(std::fs::exists(SANDBOX_EXEC), Ok(false))) && !support().is_working()
}

/// Builds sandboxes for one supervisor.
#[derive(Default)]
pub struct Confiner(Option<ReadySandbox>);

/// A confinement, ready to be entered.
pub struct ReadySandbox {
    /// This is `None` where there can be no sandbox, which the verdict has allowed for.
    confinement: Option<Rc<Confinement>>,
    /// This says what was asked for and is not enforced.
    pub shortfall: Option<String>,
}

impl ReadySandbox {
    /// Tells whether the protected files are read-only in it.
    pub fn has_mounts(&self) -> bool {
        true
    }

    /// There is one set of terminals here, and the profile says which a job may open.
    pub(in crate::os) fn terminals(&self) -> Option<&std::os::fd::OwnedFd> {
        None
    }
}

impl Confiner {
    pub fn ready_sandbox(&mut self, confinement: Rc<Confinement>) -> io::Result<&ReadySandbox> {
        let is_out_of_reach = is_out_of_reach();
        if is_out_of_reach && confinement.is_required {
            return Err(io::Error::other(why_no_sandbox().unwrap_or_default()));
        }
        let unlimited = |_| "macOS does not enforce `sandbox.memory_bytes`".to_owned();
        Ok(self.0.insert(ReadySandbox {
            shortfall: confinement.memory_bytes.map(unlimited),
            confinement: (!is_out_of_reach).then_some(confinement),
        }))
    }

    /// `sandbox-exec` takes its command with its profile, so no child can be confined ahead.
    pub fn stand_by(&self) {}

    pub fn stand_down(&self) {}

    pub fn check_ahead(&mut self) {}

    pub fn forget_check(&mut self) {}
}

impl ReadySandbox {
    /// Gives the words that run `launcher` confined, when put before it.
    pub(super) fn wrapper(&self, launcher: &Path, terminal: Option<&Path>) -> Vec<OsString> {
        let Some(confinement) = &self.confinement else {
            return Vec::new();
        };
        let mut profile = Profile::new(confinement, launcher, Path::exists);
        let [own, _] = super::user_directories();
        let own = own.and_then(|it| it.canonicalize().ok());
        profile.allow_runtime_sockets(confinement, [Some("/private/tmp".into()), own], |it| {
            let entries = it.read_dir().ok()?;
            entries.map(|entry| Some(entry.ok()?.path())).collect()
        });
        if let Some(terminal) = terminal {
            profile.allow_terminal(terminal);
        }
        [vec![SANDBOX_EXEC.into()], profile.arguments()].concat()
    }
}
