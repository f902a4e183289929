//! A scratch user on one kind of machine, and ways to try an act with and without the sandbox.

use std::cell::RefCell;
use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::support::{Client, Era, Kernel, Reply, Scratch, skip};

/// A user and group that no machine is likely to have.
const STRANGER: u32 = 54_321;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Root,
    Unprivileged,
    WithoutNamespaces,
}

pub struct Machine {
    pub scratch: Scratch,
    pub has_namespaces: bool,
    user: Option<u32>,
    /// Holds the user namespace in which no other can be made.
    holder: Option<Started>,
    /// Lines that every `[sandbox]` table starts with.
    base_settings: &'static str,
    variables: RefCell<Vec<(&'static str, String)>>,
}

/// A process outside the sandbox, which ends with this value.
pub struct Started {
    child: Child,
    pub first_line: String,
}

impl Machine {
    /// Gives `None`, and says that the test skips, if this machine cannot stand for that kind.
    pub fn new(kind: Kind) -> Option<Self> {
        let is_root = rustix::process::geteuid().is_root();
        if !Kernel::Sandbox.or_skips() || !skip::machine_has(is_root || kind != Kind::Root, "root")
        {
            return None;
        }
        let user = (is_root && kind != Kind::Root).then_some(STRANGER);
        let Some(scratch) = scratch_outside_temporary_directories(user.is_some()) else {
            skip::setup_has(false, "a target directory outside the temporary ones");
            return None;
        };
        let mut machine = Self {
            scratch,
            has_namespaces: false,
            user,
            holder: None,
            base_settings: "",
            variables: RefCell::default(),
        };
        machine.move_in();
        if kind == Kind::WithoutNamespaces {
            let holder = machine.start("probe forbid-namespaces");
            machine.holder = (!holder.first_line.is_empty()).then_some(holder);
            if machine.holder.is_none() {
                machine.base_settings = "namespaces = false\n";
            }
        }
        machine.has_namespaces =
            machine.base_settings.is_empty() && machine.can("probe use-namespaces");
        machine.configure("");
        if kind == Kind::WithoutNamespaces {
            assert!(!machine.has_namespaces);
        } else if !skip::machine_has(machine.has_namespaces, "namespaces") {
            return None;
        }
        Some(machine)
    }

    /// The build directory may be out of the user's reach, so the programs come along.
    fn move_in(&self) {
        let root = self.scratch.root();
        let this = std::env::current_exe().unwrap();
        for (from, name) in [(Path::new(Scratch::BINARY), "oarlock"), (&this, "probe")] {
            let to = root.join("bin").join(name);
            if fs::hard_link(from, &to).is_err() {
                // A child copies it, or another test's fork could keep it open for writing.
                succeed(Command::new("cp").arg(from).arg(to));
            }
        }
        self.scratch.configure("");
        fs::create_dir(root.join("outside")).unwrap();
        fs::set_permissions(root, Permissions::from_mode(0o755)).unwrap();
        if let Some(user) = self.user {
            let mut chown = Command::new("chown");
            chown.current_dir(root).arg("-R");
            chown.arg(format!("{user}:{user}"));
            succeed(chown.args(["home", "work", "tmp", "outside"]));
        }
    }

    /// Sets the keys of `[sandbox]`, for the servers that start from now on.
    pub fn configure(&self, keys: &str) {
        let table = format!("[sandbox]\n{}{keys}\n", self.base_settings);
        self.scratch.configure(&table);
        let allowing = format!("[shell]\ndefault_action = \"allow\"\n{table}");
        fs::write(self.scratch.root().join("allowing.toml"), allowing).unwrap();
    }

    pub fn export(&self, name: &'static str, value: String) {
        self.variables.borrow_mut().push((name, value));
    }

    /// The full path of something beside the workspace, such as `outside` or `home`.
    pub fn beside(&self, name: &str) -> String {
        self.scratch.root().join(name).display().to_string()
    }

    /// A program, as this machine's user.
    pub fn command(&self, words: &[&str]) -> Command {
        let holder = self.holder.as_ref();
        let entry = holder.map(|holder| ["probe", "beside", &holder.first_line]);
        let mut words = entry.iter().flatten().chain(words);
        let mut command = self.scratch.command(words.next().unwrap());
        command.args(words).envs(self.variables.borrow().clone());
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    /// Runs a script as the user would, with no oarlock, and gives its output.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        succeed(&mut self.command(&["sh", "-ec", script]))
    }

    /// Whether the user can do this at all.
    pub fn can(&self, script: &str) -> bool {
        let output = self.command(&["sh", "-ec", script]).output();
        output.unwrap().status.success()
    }

    /// Returns when the program has printed a line, or has ended.
    pub fn start(&self, line: &str) -> Started {
        let mut command = self.command(&line.split(' ').collect::<Vec<_>>());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
        let first_line = line.and_then(Result::ok).unwrap_or_default();
        Started { child, first_line }
    }

    pub fn serve(&self) -> Client {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, flags: &[&str]) -> Client {
        let mut server = self.command(&["oarlock", "serve"]);
        server.args(flags);
        Client::start(server, Era::LEGACY)
    }

    pub fn serve_unconfined(&self) -> Client {
        let config = self.beside("allowing.toml");
        self.serve_with(&["--sandbox", "off", "--config", &config])
    }

    /// Runs a script from a file. The rules cannot see in there, so only the kernel can stop it.
    #[track_caller]
    pub fn unseen(&self, client: &mut Client, script: &str) -> Reply {
        self.scratch.write("act.sh", script);
        client.run("sh -e act.sh")
    }

    /// Each script runs and fails in the sandbox, and then succeeds with `--sandbox off`.
    #[track_caller]
    pub fn guards(&self, scripts: &[&str]) {
        let (mut confined, mut unconfined) = (self.serve(), self.serve_unconfined());
        for script in scripts {
            let reply = self.unseen(&mut confined, script);
            let code = reply.is_in("exited").exit_code();
            assert_ne!(code, Some(0), "the sandbox allowed `{script}`: {reply:?}");
            let reply = self.unseen(&mut unconfined, script);
            assert_eq!(
                reply.exit_code(),
                Some(0),
                "`{script}` is broken: {reply:?}"
            );
        }
    }

    /// Each script succeeds in the sandbox.
    #[track_caller]
    pub fn allows(&self, scripts: &[&str]) {
        let mut client = self.serve();
        for script in scripts {
            let reply = self.unseen(&mut client, script);
            assert_eq!(reply.exit_code(), Some(0), "`{script}` failed: {reply:?}");
        }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Jobs may write to temporary directories, so nothing in one can stand for "outside".
fn scratch_outside_temporary_directories(is_for_stranger: bool) -> Option<Scratch> {
    let temporary = ["/tmp".into(), "/var/tmp".into(), std::env::temp_dir()];
    let is_open = |path: &Path| path.metadata().is_ok_and(|found| found.mode() & 1 != 0);
    let suits = |path: &PathBuf| {
        !temporary.iter().any(|above| path.starts_with(above))
            && (!is_for_stranger || path.ancestors().all(is_open))
            && rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
    };
    let parents = [env!("CARGO_TARGET_TMPDIR"), "/var/cache"].map(PathBuf::from);
    let parent = parents.into_iter().find(suits)?;
    Some(Scratch::new_in(&parent))
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?} gave {output:?}");
    String::from_utf8_lossy(&output.stdout).trim_end().into()
}
