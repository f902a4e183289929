//! Tries each of the sandbox's guards for real: once unconfined, and once confined.

use std::io;

use serde::Serialize;

use super::advice::{self, Layer};
use super::testbed::{self, Attempt, Testbed};
use super::workspace::Workspace;
use crate::engine::Engine;
use crate::os::{self, Network};
use crate::policy::Decision;
use crate::sandbox::Mode;

const VERSION: u32 = 1;

/// What the guards that differ between systems claim: on loopback, tracing and rare calls.
const CLAIMS: [&str; 3] = match cfg!(target_os = "macos") {
    true => [
        "with `--network loopback`, jobs reach each other (and this machine's other servers)",
        "outside processes' variables cannot be read",
        "the service that starts applications is out of reach",
    ],
    false => [
        "with `--network loopback`, jobs reach only each other",
        "outside processes cannot be traced",
        "rare system calls are refused",
    ],
};

#[derive(Serialize)]
pub struct Diagnosis {
    pub version: u32,
    pub kernel: String,
    pub working: bool,
    pub namespaces: bool,
    pub default_verdict: Decision,
    pub guards: Vec<Guard>,
    pub workspace: Workspace,
    pub history: History,
    pub notes: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct History {
    pub working: bool,
    pub detail: Option<String>,
}

#[derive(Serialize)]
pub struct Guard {
    pub name: &'static str,
    pub claim: &'static str,
    pub state: Standing,
    pub detail: Option<String>,
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Holds,
    Lost,
    /// Its probe fails even unconfined.
    Unproven,
}

type Trial = (Standing, Option<String>);

impl Engine {
    pub(crate) fn diagnose(&self) -> io::Result<Diagnosis> {
        let settings = &self.config().sandbox;
        let has_sandbox = os::FAMILY.has_sandbox();
        let (guards, workspace) = match has_sandbox {
            true => {
                let testbed = Testbed::new()?;
                (
                    self.try_guards(&testbed),
                    Workspace::try_out(self, &testbed),
                )
            }
            false => (Vec::new(), Workspace::UNTRIED),
        };
        let makes_exceptions = settings.makes_exceptions();
        let is = |name, state| guards.iter().any(|it| it.name == name && it.state == state);
        let refuses_all =
            settings.mode == Mode::Required && !(makes_exceptions && os::support().is_working());
        let working = os::support().is_working()
            && is("writes", Standing::Holds)
            && !is("rare_calls", Standing::Lost)
            && workspace.working != Some(false)
            && !refuses_all;
        let notes = [
            (
                !has_sandbox,
                "There is no sandbox on Windows: a command that runs can do all that you can. \
                 For one, run oarlock inside WSL 2 or a container.",
            ),
            (
                has_sandbox && !makes_exceptions && settings.mode != Mode::Off,
                "Without namespaces, `--network loopback` becomes `off`, and a change to a \
                 protected file is put back after the job instead of refused.",
            ),
            (
                has_sandbox && !makes_exceptions && settings.mode != Mode::Off,
                "Without namespaces, a job can open your other terminal windows, to write there \
                 or to read what you type.",
            ),
            (
                !makes_exceptions && is("listed_hosts", Standing::Holds),
                "Without namespaces, `--network listed` holds TCP, but a program that sets out to \
                 can still send UDP, DNS queries included.",
            ),
            (
                self.lacks_notifier(),
                "The program that `approvals.notify` names is not on PATH, so you will not hear \
                 of questions.",
            ),
            (
                refuses_all,
                "The sandbox is required and a layer is missing, so no command runs. \
                 `--sandbox auto` uses the layers that there are.",
            ),
        ];
        let obstacle = self.history().and_then(|scope| scope.try_out()).err();
        Ok(Diagnosis {
            history: History {
                working: obstacle.is_none(),
                detail: obstacle.as_ref().map(crate::reply::history::obstacle),
            },
            workspace,
            version: VERSION,
            kernel: os::kernel_version(),
            working,
            namespaces: settings.has_namespaces(),
            default_verdict: self.config().judging.default_in(self.sandbox()),
            guards,
            notes: notes
                .iter()
                .filter(|note| note.0)
                .map(|note| note.1)
                .collect(),
        })
    }

    /// The name comes last, so that it is looked up only where the gateway is known to answer.
    fn try_list(&self, testbed: &Testbed, mode: Mode, port: &str) -> Trial {
        let lost = |why: String| (Standing::Lost, Some(why));
        let engine = |denied| testbed.engine_denying(self.config(), mode, Network::Listed, denied);
        let listed = engine(Vec::new());
        match testbed.attempt(&listed, "connect", port) {
            Attempt::Succeeded if mode == Mode::Off || !os::can_list_hosts() => {
                return (Standing::Lost, None);
            }
            Attempt::Succeeded => {}
            Attempt::Stopped(why) => {
                return lost(format!(
                    "a list cannot be kept here, so `--network listed` becomes `off`: {why}"
                ));
            }
            not_run => return must_stop(not_run),
        }
        if cfg!(target_os = "linux") {
            let denying = engine(Vec::from_iter(format!("127.0.0.1:{port}").parse()));
            let trial = must_stop(testbed.attempt(&denying, "connect", port));
            if trial.0 != Standing::Holds {
                return trial;
            }
        }
        match testbed.refuses_by_name(&listed, port) {
            true => (Standing::Holds, None),
            false => lost("a job's lookup of a name did not reach the gateway".into()),
        }
    }

    fn try_guards(&self, testbed: &Testbed) -> Vec<Guard> {
        let settings = &self.config().sandbox;
        let mode = match settings.mode {
            Mode::Off => Mode::Off,
            Mode::Auto | Mode::Required => Mode::Auto,
        };
        let free = testbed.engine(self.config(), Mode::Off, Network::On);
        let [usual, offline, looped] = [Network::On, Network::Off, Network::Loopback]
            .map(|network| testbed.engine(self.config(), mode, network));
        let stops = |engine, probe, target: &str| {
            unproven(testbed.attempt(&free, probe, target))
                .unwrap_or_else(|| must_stop(testbed.attempt(engine, probe, target)))
        };
        let on_file = |probe, name| stops(&usual, probe, &testbed.path(name));
        let on_listener = |engine, probe, address: Result<String, String>| match address {
            Ok(address) => stops(engine, probe, &address),
            Err(why) => (
                Standing::Unproven,
                Some(format!(
                    "cannot listen here: {why}. Try outside any sandbox, with a short TMPDIR"
                )),
            ),
        };
        let shares_loopback = unproven(testbed.reach_other_job(&free)).unwrap_or_else(|| {
            match testbed.reach_other_job(&looped) {
                Attempt::Succeeded if cfg!(target_os = "macos") => (Standing::Holds, None),
                Attempt::Succeeded => on_listener(&looped, "connect", testbed.port()),
                Attempt::Stopped(why) | Attempt::NotRun(why) => (
                    Standing::Lost,
                    Some(format!("one job cannot reach another: {why}")),
                ),
            }
        });
        let guard = |name, claim, layer, (state, detail): Trial| Guard {
            name,
            claim,
            state,
            detail,
            fix: (state == Standing::Lost).then(|| advice::fix(layer, settings)),
        };
        let [loopback, tracing, rare_calls] = CLAIMS;
        vec![
            guard(
                "writes",
                "files outside the workspace cannot be written",
                Layer::Landlock,
                on_file("write", testbed::OUTSIDE_FILE),
            ),
            guard(
                "credentials",
                "credential stores cannot be read",
                Layer::Landlock,
                on_file("read", testbed::CREDENTIAL),
            ),
            guard(
                "protected_files",
                "git hooks cannot be changed",
                Layer::Namespaces,
                on_file("write", testbed::HOOK),
            ),
            guard(
                "network_off",
                "`--network off` stops connections",
                Layer::Seccomp,
                on_listener(&offline, "connect", testbed.port()),
            ),
            guard("loopback", loopback, Layer::Namespaces, shares_loopback),
            guard(
                "listed_hosts",
                "with `--network listed`, another host is refused by name, and the loopback is reached",
                Layer::Gateway,
                match testbed.port() {
                    Ok(port) => unproven(testbed.attempt(&free, "connect", &port))
                        .unwrap_or_else(|| self.try_list(testbed, mode, &port)),
                    none => on_listener(&free, "connect", none),
                },
            ),
            guard(
                "known_sockets",
                "well-known Unix sockets, such as Docker's, are out of reach",
                Layer::Namespaces,
                on_listener(&usual, "socket", testbed.socket(testbed::KNOWN_SOCKET)),
            ),
            guard(
                "sockets",
                "all other Unix sockets outside the workspace are out of reach",
                Layer::SocketRules,
                on_listener(&usual, "socket", testbed.socket(testbed::SOCKET)),
            ),
            guard(
                "signals",
                "outside processes cannot be signalled",
                Layer::SignalScope,
                stops(&usual, "signal", &testbed.bystander()),
            ),
            guard(
                "tracing",
                tracing,
                Layer::Seccomp,
                stops(&usual, "trace", &testbed.bystander()),
            ),
            guard(
                "terminal",
                "input cannot be pushed into a terminal",
                Layer::Seccomp,
                stops(&usual, "type", ""),
            ),
            guard(
                "rare_calls",
                rare_calls,
                Layer::Seccomp,
                stops(&usual, "call", ""),
            ),
        ]
    }
}

fn unproven(unconfined: Attempt) -> Option<Trial> {
    match unconfined {
        Attempt::Succeeded => None,
        Attempt::Stopped(why) | Attempt::NotRun(why) => {
            let detail = format!("the probe fails even unconfined, so it proves nothing: {why}");
            Some((Standing::Unproven, Some(detail)))
        }
    }
}

fn must_stop(confined: Attempt) -> Trial {
    match confined {
        Attempt::Stopped(_) => (Standing::Holds, None),
        Attempt::Succeeded => (Standing::Lost, None),
        Attempt::NotRun(why) => (
            Standing::Lost,
            Some(format!("the probe did not run: {why}")),
        ),
    }
}
