//! A throwaway user: home, configuration, state and a workspace holding `n.txt` and a git
//! repository `sub/`.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Once};

use tempfile::TempDir;

use super::{Client, Era, Process, Signal, eventually_some, job_ids};

pub struct Scratch {
    /// Canonical, so that it compares equal to what `pwd` prints.
    root: PathBuf,
    _directory: TempDir,
}

impl Scratch {
    pub const BINARY: &str = env!("CARGO_BIN_EXE_oarlock");

    pub fn new() -> Self {
        Self::new_in(&std::env::temp_dir())
    }

    pub fn new_in(parent: &Path) -> Self {
        undo_ignored_signals();
        let directory = tempfile::Builder::new()
            .prefix("oar")
            .tempdir_in(parent)
            .unwrap();
        let scratch = Self {
            root: directory.path().canonicalize().unwrap(),
            _directory: directory,
        };
        for name in ["home", "tmp", "bin", "work/sub"] {
            fs::create_dir_all(scratch.root.join(name)).unwrap();
        }
        scratch.write("n.txt", "1\n2\n3\n");
        // After a commit, git's upkeep detaches, and is sometimes there to be reported as left running.
        let settings = "[user]\nname = Tests\nemail = tests@example.invalid\n\
                        [maintenance]\nauto = false\n";
        write_file(&scratch.home().join(".gitconfig"), settings);
        let mut git = scratch.command("git");
        git.args(["-c", "init.defaultBranch=main", "init", "-q", "sub"]);
        assert!(git.status().unwrap().success());
        scratch
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn workspace(&self) -> PathBuf {
        self.root.join("work")
    }

    pub fn state_dir(&self) -> PathBuf {
        self.home().join(".local/state/oarlock")
    }

    pub fn config_file(&self) -> PathBuf {
        self.home().join(".config/oarlock/config.toml")
    }

    /// The `PATH` that commands get: the stand-ins, then the tester's own.
    pub fn search_path(&self) -> String {
        let inherited = std::env::var("PATH").unwrap();
        format!("{}:{inherited}", self.root.join("bin").display())
    }

    /// A path in the workspace.
    pub fn path(&self, name: &str) -> PathBuf {
        self.workspace().join(name)
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        write_file(&self.path(name), content);
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn configure(&self, toml: &str) {
        write_file(&self.config_file(), toml);
    }

    /// Puts a shell script first on `PATH`.
    pub fn stand_in(&self, name: &str, script: &str) {
        self.program(&self.root.join("bin").join(name), script);
    }

    /// Writes an executable shell script.
    pub fn program(&self, path: &Path, script: &str) {
        // A child writes it. If we did, another test's fork could inherit the open file, and
        // running the script would then fail with "text file busy".
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut writer = self.command("sh");
        writer.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$0""#]);
        assert!(writer.arg(path).arg(script).status().unwrap().success());
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Whether a program can be found. If not, says that the test skips, or fails it where CI
    /// should have had the program.
    pub fn has_or_skips(&self, program: &str) -> bool {
        let mut lookup = self.command("sh");
        lookup.args(["-c", r#"command -v "$0""#, program]);
        let found = lookup.output().unwrap().status.success();
        match super::ci_provides(program) {
            true => super::skip::setup_has(found, program),
            false => super::skip::machine_has(found, program),
        }
    }

    /// Any program, in the workspace, with nothing of the tester's environment but `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.workspace())
            .env_clear()
            .env("PATH", self.search_path())
            .env("HOME", self.home())
            .env("XDG_CONFIG_HOME", self.home().join(".config"))
            .env("XDG_STATE_HOME", self.home().join(".local/state"))
            .env("TMPDIR", self.root.join("tmp"))
            .stdin(Stdio::null());
        command
    }

    /// The real binary.
    pub fn oarlock(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(Self::BINARY);
        command.args(arguments);
        command
    }

    pub fn serve(&self) -> Client {
        self.serve_in(Era::LEGACY)
    }

    pub fn serve_in(&self, era: Era) -> Client {
        Client::start(self.oarlock(&["serve"]), era)
    }

    pub fn serve_with_env(&self, variables: &[(&str, &str)]) -> Client {
        let mut server = self.oarlock(&["serve"]);
        server.envs(variables.iter().copied());
        Client::start(server, Era::LEGACY)
    }

    /// Waits until a job has written whole lines to a file in the workspace, and returns them.
    #[track_caller]
    pub fn await_file(&self, name: &str) -> String {
        eventually_some(&format!("{name} is written"), || {
            let text = fs::read_to_string(self.path(name)).ok();
            text.filter(|text| text.ends_with('\n'))
        })
    }

    /// The process whose id a job writes to this file.
    #[track_caller]
    pub fn await_process(&self, name: &str) -> Process {
        Process::parse(&self.await_file(name))
    }

    pub fn gate(&self, name: &str) -> Gate {
        let path = self.path(&format!("{name}.gate"));
        write_file(&path, "");
        Gate { path }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // A test may have broken the configuration on purpose.
        let _ = fs::remove_file(self.config_file());
        let Ok(listing) = self.oarlock(&["ps"]).output() else {
            return;
        };
        let listing = String::from_utf8_lossy(&listing.stdout);
        for line in listing.lines().filter(|line| line.contains("running")) {
            if let Some(id) = job_ids(line).first() {
                let _ = self.oarlock(&["kill", id]).output();
            }
        }
    }
}

/// Holds a job at a known point. It displays as the shell text that waits there:
/// `format!("echo before; {gate}; echo after")`. The wait also ends when the scratch directory
/// goes, so a failed test leaves nothing behind.
pub struct Gate {
    path: PathBuf,
}

impl Gate {
    pub fn open(&self) {
        fs::remove_file(&self.path).unwrap();
    }
}

impl std::fmt::Display for Gate {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let path = self.path.display();
        write!(out, "while [ -e \"{path}\" ]; do sleep 0.05; done")
    }
}

/// A script's background job, or `nohup`, starts the tests with signals ignored, which every child
/// would inherit. A handler that acts as the default does is not inherited.
fn undo_ignored_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in [Signal::INT, Signal::QUIT, Signal::HUP] {
            let always = Arc::new(true.into());
            signal_hook::flag::register_conditional_default(signal.as_raw(), always).unwrap();
        }
    });
}

fn write_file(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
