//! Turns a permit into a running process.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::filters::Filters;
use super::pipeline::{self, Ending, Traps};
use super::{ExactValues, Running, tree, zsh};
use crate::os::{self, Descriptor, Pollable, ReadySandbox, Source, Spawn, Spawned, Terminal};
use crate::os::{DEFAULT_PATH, find_program};
use crate::policy::{Manner, Permit, Script};

/// Linux takes no single argument of 128 KiB, so a longer script goes through a file.
const MAX_ARGUMENT_BYTES: usize = 120 * 1024;
const SCRIPT_DESCRIPTOR: i32 = 57;
/// A terminal is of this type unless the environment names one. Every terminfo database has it.
const USUAL_TERM: &str = "xterm-256color";

/// What a command finds on its standard input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    #[default]
    Closed,
    Text(String),
    /// A terminal, with this typed into it.
    Terminal(String),
    /// The caller's own standard input.
    Inherited,
}

pub struct Launch<'a> {
    pub permit: &'a Permit,
    /// The job's variables, which the permit's are laid over.
    pub env: &'a [(String, String)],
    pub exact_values: &'a ExactValues,
    /// Those that come with its confinement.
    pub sandbox_env: &'a [(&'a str, &'a str)],
    /// No variable for which this holds is passed.
    pub is_withheld: &'a dyn Fn(&str, &str) -> bool,
    /// These variables lead to the gateway, and stand over all others.
    pub gateway_env: &'a [(String, String)],
    /// Names this step in the environment of all that it starts.
    pub marker: &'a str,
    pub input: &'a Input,
    pub splits_streams: bool,
    pub ending: Ending,
    /// The command can start this program by this path.
    pub own_program: &'a dyn Fn() -> Option<PathBuf>,
    /// It runs this very program, whatever an earlier step has put at its path.
    pub is_own: bool,
    pub sandbox: Option<&'a ReadySandbox>,
}

/// What every attempt to start the command shares.
struct Attempt<'a> {
    env: BTreeMap<&'a str, &'a str>,
    exact_values: &'a ExactValues,
    marker: &'a str,
    cwd: &'a Path,
    streams: [(Descriptor<'a>, i32); 3],
    has_terminal: bool,
    ending: Ending,
    own_program: &'a dyn Fn() -> Option<PathBuf>,
    sandbox: Option<&'a ReadySandbox>,
}

impl Launch<'_> {
    pub fn start(&self) -> io::Result<Running> {
        let (terminal, output, output_end) = match self.input {
            Input::Terminal(_) => {
                Terminal::open(self.sandbox).map(|(keys, from, to)| (Some(keys), from, to))?
            }
            _ => os::pipe().map(|(from, to)| (None, from, to))?,
        };
        let input = match self.input {
            Input::Closed => os::null_input()?,
            Input::Text(text) => os::text_file(text.as_bytes())?,
            Input::Terminal(_) => output_end.try_clone()?,
            Input::Inherited => os::own_input()?,
        };
        let (errors, errors_end) = self.splits_streams.then(os::pipe).transpose()?.unzip();

        let cwd = self.permit.cwd();
        let variables = self.env.iter().chain(self.permit.env());
        let variables = variables.map(|(name, value)| (name.as_str(), value.as_str()));
        let mut env: BTreeMap<&str, &str> = variables.collect();
        for &(name, value) in self.sandbox_env {
            env.entry(name).or_insert(value);
        }
        env.retain(|name, value| !(self.is_withheld)(name, value));
        env.extend(
            self.gateway_env
                .iter()
                .map(|(name, value)| (&**name, &**value)),
        );
        if !self.permit.is_declared() {
            env.extend(cwd.to_str().map(|cwd| ("PWD", cwd)));
        }
        if terminal.is_some() && env.get("TERM").is_none_or(|name| name.is_empty()) {
            env.insert("TERM", USUAL_TERM);
        }
        env.insert(tree::MARKER, self.marker);
        let attempt = Attempt {
            env,
            exact_values: self.exact_values,
            marker: self.marker,
            cwd,
            streams: [
                (input.as_fd(), 0),
                (output_end.as_fd(), 1),
                (errors_end.as_ref().unwrap_or(&output_end).as_fd(), 2),
            ],
            has_terminal: terminal.is_some(),
            ending: self.ending,
            own_program: self.own_program,
            sandbox: self.sandbox,
        };
        // Only a shell can tell how it ended.
        let needs_shell = self.ending == Ending::Variables && self.permit.script().is_some();
        let direct = self
            .permit
            .argv()
            .filter(|_| !needs_shell)
            .map(|argv| match self.is_own {
                true => attempt.own_program(argv),
                false => attempt.program(argv),
            });
        let script = self.permit.script().filter(|_| !self.is_own);
        let (leader, traps, unfiltered) = match (direct, script) {
            (Some(Ok(leader)), _) => (leader, None, None),
            // The shell words the failure, or runs a script that has no `#!` line.
            (_, Some(script)) => attempt.script(script)?,
            (Some(Err(error)), None) => return Err(error),
            (None, None) => return Err(io::ErrorKind::InvalidInput.into()),
        };
        let mut running = Running::new(leader, [Some(output), errors, unfiltered], terminal, traps);
        if self.ending == Ending::Variables {
            let first = attempt
                .env
                .iter()
                .map(|(&name, &value)| (name.into(), value.into()));
            running.first_variables = first.collect();
        }
        if let Input::Terminal(keys) = self.input {
            running.type_in(keys.as_bytes());
        }
        Ok(running)
    }
}

impl Attempt<'_> {
    fn program(&self, argv: &[String]) -> io::Result<Spawned> {
        let arguments: Vec<&str> = argv.iter().map(String::as_str).collect();
        let name = arguments.first().copied().unwrap_or_default();
        let path = self.env.get("PATH").copied().unwrap_or(DEFAULT_PATH);
        let path = self.exact_values.restore("PATH", path);
        let program = find_program(name, path, self.cwd).ok_or(io::ErrorKind::NotFound)?;
        self.spawn(&program, &arguments, None, &[])
    }

    fn own_program(&self, argv: &[String]) -> io::Result<Spawned> {
        let arguments: Vec<&str> = argv.iter().map(String::as_str).collect();
        self.spawn(&os::own_executable()?, &arguments, None, &[])
    }

    /// Also gives the pipe that takes what closing filters read.
    fn script(&self, script: &Script) -> io::Result<(Spawned, Option<Traps>, Option<Source>)> {
        if let Some(call) = os::shell_call(&script.shell, &script.text).transpose()? {
            let arguments: Vec<&str> = call.arguments.iter().map(String::as_str).collect();
            let variables = call.variables.iter().map(|it| (&*it.0, &*it.1));
            return Ok((
                self.spawn(&script.shell, &arguments, variables, &[])?,
                None,
                None,
            ));
        }
        let name = script.shell.file_name().and_then(|name| name.to_str());
        let name = name.unwrap_or("sh");
        let mut files = Vec::new();
        let read_from_file = format!(". /dev/fd/{SCRIPT_DESCRIPTOR}");
        let text = if script.text.len() > MAX_ARGUMENT_BYTES {
            // The shell has opened the file anew by then, and its programs need not inherit ours.
            let text = match name {
                "bash" => &format!("exec {SCRIPT_DESCRIPTOR}<&-; {}", script.text),
                // Other shells take a number of two digits for a program's name.
                "zsh" => &format!(
                    "_oarlock_script={SCRIPT_DESCRIPTOR}; exec {{_oarlock_script}}<&-; {}",
                    script.text
                ),
                _ => &script.text,
            };
            files.push((os::text_file(text.as_bytes())?, SCRIPT_DESCRIPTOR));
            &read_from_file
        } else {
            &script.text
        };
        let prelude_path = format!("/dev/fd/{}", pipeline::PRELUDE_DESCRIPTOR);
        let (mut traps, mut unfiltered) = (None, None);
        let reports = script.has_pipeline || self.ending != Ending::Nothing;
        let can_report = match script.manner {
            Manner::Usual => name == "bash" && Traps::can_be_set(&self.env),
            // With a trap on exit, bash 3 ends some failed scripts with status 0.
            Manner::OldBash => false,
            Manner::ZshAsBash => true,
        };
        let (stands_for_bash, mut zsh_traps) = (script.manner == Manner::ZshAsBash, String::new());
        if reports && can_report {
            let (reports, report_end) = os::report_pipe()?;
            let filters =
                Filters::of(&script.text).and_then(|it| Some((it, (self.own_program)()?)));
            if filters.is_some() {
                let (copy, copy_end) = os::pipe()?;
                files.push((copy_end, pipeline::COPY_HANDOVER_DESCRIPTOR));
                unfiltered = Some(copy);
            }
            let filters = filters.as_ref().map(|(it, path)| (it, path.as_path()));
            files.push((report_end, pipeline::HANDOVER_DESCRIPTOR));
            if stands_for_bash {
                let (set, prelude) = Traps::for_zsh(reports, self.ending, filters);
                (traps, zsh_traps) = (Some(set), prelude);
            } else {
                let (set, prelude) = Traps::new(reports, self.marker, self.ending, filters);
                let prelude = os::text_file(prelude.as_bytes())?;
                files.push((prelude, pipeline::PRELUDE_DESCRIPTOR));
                traps = Some(set);
            }
        }
        let variable =
            (traps.is_some() && !stands_for_bash).then_some(("BASH_ENV", &*prelude_path));
        let files: Vec<_> = files.iter().map(|(file, to)| (file.as_fd(), *to)).collect();
        let operands: &[&str] = match stands_for_bash {
            true if script.has_pipeline => &[
                &zsh::prelude(&self.env, &zsh_traps),
                name,
                &zsh::with_last_command(text),
            ],
            true => &[&zsh::prelude(&self.env, &zsh_traps), name, text],
            false => &[text],
        };
        let arguments = [&[name], shell_options(name), operands].concat();
        let leader = self.spawn(&script.shell, &arguments, variable, &files)?;
        Ok((leader, traps, unfiltered))
    }

    fn spawn<'v>(
        &'v self,
        program: &Path,
        arguments: &[&str],
        more_variables: impl IntoIterator<Item = (&'v str, &'v str)>,
        files: &[(Descriptor<'_>, i32)],
    ) -> io::Result<Spawned> {
        let variables = self.env.iter().map(|(&name, &value)| (name, value));
        let variables: Vec<_> = (variables.chain(more_variables))
            .map(|(name, text)| (name, self.exact_values.restore(name, text)))
            .collect();
        let environment = variables.iter().map(|(name, value)| (*name, &**value));
        os::spawn(&Spawn {
            program,
            arguments,
            environment: &environment.collect::<Vec<_>>(),
            directory: self.cwd,
            descriptors: &[&self.streams, files].concat(),
            has_terminal: self.has_terminal,
            sandbox: self.sandbox,
        })
    }
}

/// What makes a shell run its next argument, and read no start-up file.
fn shell_options(name: &str) -> &'static [&'static str] {
    match name {
        "bash" => &["--norc", "-c", "--"],
        "zsh" => &["-f", "-c", "--"],
        "fish" => &["--no-config", "-c"],
        "csh" | "tcsh" => &["-f", "-c"],
        _ => &["-c", "--"],
    }
}
