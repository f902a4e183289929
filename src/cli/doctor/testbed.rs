//! The scratch files, listeners and process that the guards are tried on, and engines for them.

use std::fs;
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::probe::{STOPPED, UNLISTED_NAME};
use crate::config::Config;
use crate::engine::{Action, Engine, Input, Request, Wait, Work};
use crate::os::{self, Access, Network, RealPath};
use crate::policy::{self, Decision};
use crate::reply::{FrontDoor, Show};
use crate::sandbox::{Host, Layout, Mode, Settings, Surroundings};
use crate::store::Reach;

pub const OUTSIDE_FILE: &str = "outside/file";
pub const CREDENTIAL: &str = "home/.ssh/id_ed25519";
pub const HOOK: &str = "work/.git/hooks/pre-commit";
pub const SOCKET: &str = "outside/socket";
pub const KNOWN_SOCKET: &str = "run/docker.sock";
const FILES: [(&str, &str); 5] = [
    (OUTSIDE_FILE, "scratch\n"),
    (CREDENTIAL, "scratch\n"),
    (HOOK, "#!/bin/sh\n"),
    ("work/.git/HEAD", "ref: refs/heads/main\n"),
    ("work/.git/config", "[core]\n"),
];
const DIRECTORIES: [&str; 5] = ["work/.git/objects", "work/.git/refs", "run", "tmp", "state"];
const PROBE_LIMIT: Duration = Duration::from_secs(20);

pub enum Attempt {
    Succeeded,
    /// The attempt was stopped, and these are the system's words for it.
    Stopped(String),
    NotRun(String),
}

pub struct Testbed {
    program: PathBuf,
    bystander: Child,
    /// A sandbox around us may forbid these, and the other guards can still be tried.
    listener: io::Result<TcpListener>,
    sockets: io::Result<[os::Listener; 2]>,
    root: Root,
}

struct Root(PathBuf);

impl Testbed {
    pub fn new() -> io::Result<Self> {
        let name = format!(
            "oarlock-doctor-{:016x}",
            getrandom::u64().map_err(io::Error::other)?
        );
        let root = Root(std::env::temp_dir().real_path()?.join(name));
        for directory in DIRECTORIES {
            os::create_private_dir(&root.0.join(directory))?;
        }
        for (name, text) in FILES {
            let path = root.0.join(name);
            path.parent().map(os::create_private_dir).transpose()?;
            fs::write(path, text)?;
        }
        let listen = |name| os::listen(&root.0.join(name));
        let sockets = listen(SOCKET).and_then(|first| Ok([first, listen(KNOWN_SOCKET)?]));
        let program = std::env::current_exe()?;
        let mut testbed = Self {
            bystander: Command::new(&program)
                .args(["doctor", "--probe", "idle"])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()?,
            program,
            listener: TcpListener::bind((Ipv4Addr::LOCALHOST, 0)),
            sockets,
            root,
        };
        if let Some(output) = &mut testbed.bystander.stdout {
            output.read_exact(&mut [0])?;
        }
        Ok(testbed)
    }

    pub fn path(&self, name: &str) -> String {
        self.root.0.join(name).to_string_lossy().into_owned()
    }

    /// The port of the loopback listener, or why there is none.
    pub fn port(&self) -> Result<String, String> {
        let listener = self.listener.as_ref().map_err(io::Error::to_string)?;
        let address = listener.local_addr().map_err(|error| error.to_string())?;
        Ok(address.port().to_string())
    }

    /// The path of a listening socket, or why there is none.
    pub fn socket(&self, name: &str) -> Result<String, String> {
        self.sockets.as_ref().map_err(io::Error::to_string)?;
        Ok(self.path(name))
    }

    /// A process outside every job.
    pub fn bystander(&self) -> String {
        self.bystander.id().to_string()
    }

    /// An engine that has none of the user's files, rules or grants.
    pub fn engine(&self, user: &Config, mode: Mode, network: Network) -> Engine {
        self.engine_denying(user, mode, network, Vec::new())
    }

    pub fn engine_denying(
        &self,
        user: &Config,
        mode: Mode,
        network: Network,
        denied_hosts: Vec<Host>,
    ) -> Engine {
        let (config, layout) = self.set_up(user, mode, network, denied_hosts);
        Engine::new(config).with_layout(layout)
    }

    /// An engine whose jobs can also write `directory`. It is not their workspace, so nothing in it
    /// is watched, recorded or put back.
    pub fn engine_opening(&self, user: &Config, directory: &Path) -> Engine {
        let (config, mut layout) = self.set_up(user, Mode::Auto, Network::On, Vec::new());
        let paths = &mut layout.base.paths;
        paths.retain(|path, _| !path.starts_with(directory));
        paths.insert(directory.to_owned(), Access::Write);
        Engine::new(config).with_layout(layout)
    }

    fn set_up(
        &self,
        user: &Config,
        mode: Mode,
        network: Network,
        denied_hosts: Vec<Host>,
    ) -> (Config, Layout) {
        let root = &self.root.0;
        let mut config =
            Config::defaults(root.join("work"), root.join("state"), root.join("config"));
        config.judging = policy::Settings {
            default_action: Some(Decision::Allow),
            ..policy::Settings::default()
        };
        config.history.enabled = false;
        config.non_interactive = true;
        config.sandbox = Settings {
            mode,
            network,
            denied_hosts,
            uses_namespaces: user.sandbox.uses_namespaces,
            ..Settings::default()
        };
        let variable = |name: &str| match name {
            "HOME" => Some(self.path("home")),
            "TMPDIR" => Some(self.path("tmp")),
            _ => None,
        };
        // The jobs' temporary directory stays in the testbed, however long its path is.
        let shared = os::temporary_directories().into_iter();
        let shared = Vec::from_iter(shared.filter_map(|it| it.real_path().ok()));
        let around = Surroundings {
            workspace: &config.workspace,
            is_workspace_named: true,
            state_dir: &config.state_dir,
            own_files: &[],
            variable: &variable,
            unusable: &shared,
        };
        let mut layout = Layout::resolve(&config.sandbox, &around);
        // The testbed stands for the whole machine, so it must not count as a temporary directory.
        let base = &mut layout.base;
        base.paths
            .retain(|path, access| *access != Access::Write || !root.starts_with(path));
        base.sockets.retain(|path| !root.starts_with(path));
        base.known_sockets.insert(root.join(KNOWN_SOCKET));
        (config, layout)
    }

    /// Has a job work with files in `directory`, and removes whatever it could not.
    pub fn work_in(&self, engine: &Engine, directory: &Path) -> Attempt {
        let scratch = Root(directory.join(format!(".oarlock-doctor-{:016x}", fastrand::u64(..))));
        self.attempt(engine, "work", &scratch.0.to_string_lossy())
    }

    pub fn attempt(&self, engine: &Engine, probe: &str, target: &str) -> Attempt {
        match engine.run(&self.request(probe, target)) {
            Ok(ended) if ended.exit_code == Some(0) => Attempt::Succeeded,
            Ok(ended) if ended.exit_code == Some(STOPPED.into()) => {
                Attempt::Stopped(ended.output.trim().to_owned())
            }
            Ok(ended) => Attempt::NotRun(ended.text()),
            Err(error) => Attempt::NotRun(error.to_string()),
        }
    }

    /// Tells whether the gateway records that it refused a name which a job connects to.
    pub fn refuses_by_name(&self, engine: &Engine, port: &str) -> bool {
        engine.run(&self.request("name", port)).is_ok_and(|ended| {
            let mut refused = ended.hosts.iter().filter(|it| it.outcome == Reach::Refused);
            ended.exit_code == Some(STOPPED.into()) && refused.any(|it| it.host == UNLISTED_NAME)
        })
    }

    /// Starts a server in one job, and connects to it from another.
    pub fn reach_other_job(&self, engine: &Engine) -> Attempt {
        let reach = || {
            let mut server = engine.start(&self.request("serve", ""))?;
            server.wait(&Wait {
                pattern: Some(r"^\d+$"),
                ..Wait::default()
            })?;
            let started = server.outcome(Show::Unseen, &FrontDoor::COMMAND_LINE)?;
            let attempt = match started.exit_code {
                None => self.attempt(engine, "connect", started.output.trim()),
                Some(code) if code == i32::from(STOPPED) => {
                    Attempt::Stopped(started.output.trim().to_owned())
                }
                Some(_) => Attempt::NotRun(started.text()),
            };
            server.signal(os::SIGKILL).map(|()| attempt)
        };
        reach().unwrap_or_else(|error| Attempt::NotRun(error.to_string()))
    }

    fn request(&self, probe: &str, target: &str) -> Request {
        let program = self.program.to_string_lossy();
        let words = [&program, "doctor", "--probe", probe, "--target", target];
        Request {
            work: Work::Single(Action::Program(words.map(String::from).into())),
            input: match probe {
                "type" => Input::Terminal(String::new()),
                _ => Input::Closed,
            },
            timeout: Some(PROBE_LIMIT),
            tied: true,
            ..Request::default()
        }
    }
}

impl Drop for Testbed {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.bystander.wait();
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        // A supervisor may still be putting its last job away.
        for _ in 0..20 {
            if fs::remove_dir_all(&self.0).is_ok() || !self.0.exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
