//! Whether a host's commands go through oarlock, going by the settings files that the host reads.

use std::env;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};

use super::changes::{Changes, SIGNATURE};
use super::host::{JUDGE_ONLY, REFUSE, servers_key};
use super::launch::{LaunchCommand, NAME};
use super::places::SettingsFiles;
use super::{InitError, document};
use crate::hosts::Host;
use crate::os;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Route {
    Must,
    May,
    DoNot,
}

#[derive(Serialize)]
pub struct Routing {
    host: &'static str,
    pub(super) commands: Route,
    detail: String,
}

impl Routing {
    /// Covers each host whose settings, the project's or the user's, name oarlock.
    pub fn of_all(workspace: &Path, launch: &LaunchCommand) -> Vec<Self> {
        let hosts = Host::value_variants().iter();
        let read = |&host| HostSettings::read(host, workspace, launch, &Changes::default());
        hosts.map(read).filter_map(|it| it.routing()).collect()
    }

    pub fn sentence(&self) -> String {
        let verb = match self.commands {
            Route::Must => "must",
            Route::May => "may",
            Route::DoNot => "do NOT",
        };
        let Self { host, detail, .. } = self;
        format!("{host}: commands {verb} go through oarlock. {detail}")
    }
}

pub(super) struct HostSettings<'a> {
    host: Host,
    workspace: &'a Path,
    launch: &'a LaunchCommand,
    /// The project's settings lie over the user's here.
    merged: Value,
    /// Each of our hooks has its words, and the matcher of its group.
    hooks: Vec<(Vec<String>, Option<String>)>,
    /// These sentences say why the host passes over a file.
    problems: Vec<String>,
    /// Such a file names oarlock.
    is_passed_over: bool,
}

impl<'a> HostSettings<'a> {
    /// Reads the files as they will be after `changes`.
    pub fn read(
        host: Host,
        workspace: &'a Path,
        launch: &'a LaunchCommand,
        changes: &Changes,
    ) -> Self {
        let mut settings = Self {
            host,
            workspace,
            launch,
            merged: json!({}),
            hooks: Vec::new(),
            problems: Vec::new(),
            is_passed_over: false,
        };
        let [user, project] = [true, false].map(|global| {
            let files = SettingsFiles::of(host, workspace, global);
            files.map(|it| it.all(host)).unwrap_or_default()
        });
        let mut seen = Vec::<PathBuf>::new();
        for path in user.into_iter().chain(project) {
            if !seen.contains(&path) {
                if let Err(problem) = settings.add_file(&path, changes) {
                    settings.problems.push(problem);
                }
                seen.push(path);
            }
        }
        let own = SettingsFiles::of_project(host, workspace).servers;
        if !seen.contains(&own) && changes.text(&own).is_ok_and(|it| names_us(it.as_deref())) {
            settings.is_passed_over = true;
            let problem = format!(
                "It reads {} only once you trust the project.",
                own.display()
            );
            settings.problems.push(problem);
        }
        settings.find_hooks();
        settings
    }

    fn add_file(&mut self, path: &Path, changes: &Changes) -> Result<(), String> {
        let unread = |cause| format!("It cannot read {}: {cause}.", path.display());
        let text = changes.text(path).map_err(|error| match error {
            InitError::Read { source, .. } => unread(source.to_string()),
            other => unread(other.to_string()),
        })?;
        let Some(text) = text else { return Ok(()) };
        if path.extension().is_some_and(|it| it == "js") {
            let words = text.lines().find_map(|line| {
                let list = line.strip_prefix("const [program, ...words] = ")?;
                serde_json::from_str(list.trim_end().strip_suffix(';')?).ok()
            });
            let words = words.filter(|_| text.contains(SIGNATURE));
            self.hooks.extend(words.map(|words| (words, None)));
            return Ok(());
        }
        let mut value = document::read_as(self.host, path, &text).map_err(|problem| {
            self.is_passed_over |= names_us(Some(&text));
            unread(problem.to_string())
        })?;
        // Claude Code keeps a user's choices for each project in the user's file.
        let own = (self.workspace.to_str()).and_then(|it| value.get("projects")?.get(it).cloned());
        if let Some(own) = own.filter(|it| self.host == Host::Claude && it.is_object()) {
            merge(&mut value, own);
        }
        merge(&mut self.merged, value);
        Ok(())
    }

    fn find_hooks(&mut self) {
        let events = ["PreToolUse", "BeforeTool", "preToolUse"];
        for entry in events
            .iter()
            .flat_map(|it| items(&self.merged["hooks"][it]))
        {
            let handlers = items(&entry["hooks"]).iter().chain([entry]);
            let lines = handlers.filter_map(|handler| handler["command"].as_str());
            for line in lines.filter(|line| self.launch.is_hook(line, self.host.name())) {
                let matcher = entry["matcher"].as_str().map(String::from);
                (self.hooks).push((shlex::split(line).unwrap_or_default(), matcher));
            }
        }
    }

    pub fn routing(&self) -> Option<Routing> {
        let (name, server) = (self.host.name(), self.server());
        if server.is_none() && self.hooks.is_empty() && !self.is_passed_over {
            return None;
        }
        let obstacle = match server {
            Some(program) => self.obstacle(program),
            None => Some("oarlock's server is in no file that it reads.".into()),
        };
        let is_rewritten = self.is_hooked(|words| !has(words, JUDGE_ONLY) && !has(words, REFUSE));
        let fix = format!("`oarlock init {name} --exclusive` turns that off.");
        let (commands, detail) = match obstacle {
            None if self.is_shell_off() && self.host.is_editor() => {
                (Route::Must, "The hook refuses its own shell.".into())
            }
            None if self.is_shell_off() => (Route::Must, "Its own shell is off.".into()),
            _ if is_rewritten && self.host == Host::Codex => (
                Route::May,
                format!("Its own shell is not confined unless you have trusted the hook. {fix}"),
            ),
            _ if is_rewritten => (Route::Must, "The hook confines its own shell.".into()),
            Some(obstacle) => (Route::DoNot, obstacle),
            None if self.is_hooked(|words| has(words, JUDGE_ONLY)) => (
                Route::May,
                format!("The hook judges its own shell, which is not confined. {fix}"),
            ),
            None => (
                Route::May,
                format!(
                    "Its own shell is not confined, and oarlock's rules do not hold there. {fix}"
                ),
            ),
        };
        Some(Routing {
            host: name,
            commands,
            detail: [std::slice::from_ref(&detail), &self.problems]
                .concat()
                .join(" "),
        })
    }

    fn entry(&self) -> &Value {
        &self.merged[servers_key(self.host).unwrap_or("mcp_servers")][NAME]
    }

    /// Gives the program of our server.
    fn server(&self) -> Option<&str> {
        let command = &self.entry()["command"];
        let program = command.get(0).unwrap_or(command).as_str();
        program.filter(|it| self.launch.is_program(it))
    }

    /// Says why the host will not use our server.
    fn obstacle(&self, program: &str) -> Option<String> {
        let (all, entry) = (&self.merged, self.entry());
        let lists = |list: &Value, name: &str| items(list).iter().any(|it| it == name);
        let is_off = entry["enabled"] == false
            || entry["disabled"] == true
            || lists(&all["disabledMcpjsonServers"], NAME)
            || lists(&all["disabledMcpServers"], NAME)
            || lists(&all["mcp"]["excluded"], NAME)
            || lists(&all["permissions"]["deny"], "mcp__oarlock")
            || lists(&all["permissions"]["deny"], "mcp__oarlock__*");
        if is_off {
            return Some("Its settings turn oarlock's server off.".into());
        }
        let host = self.host.name();
        (!self.can_start(program))
            .then(|| format!("It cannot start {program}. Run `oarlock init {host}` again."))
    }

    fn can_start(&self, program: &str) -> bool {
        let search_path = env::var_os("PATH").unwrap_or_default();
        // Joining an absolute path gives that path.
        let directories = env::split_paths(&search_path);
        let mut directories = directories.chain([self.workspace.to_owned()]);
        directories.any(|it| os::is_executable(&it.join(program)))
    }

    /// Tells whether a hook of some kind can start, and sees all of the host's shell tools.
    fn is_hooked(&self, is_of_kind: impl Fn(&[String]) -> bool) -> bool {
        let all = &self.merged;
        let are_off = all["disableAllHooks"] == true
            || all["hooksConfig"]["enabled"] == false
            || all["features"]["hooks"] == false;
        let sees = |matcher: &Option<String>, tool: &str| match matcher.as_deref() {
            None | Some("" | "*") => true,
            Some(pattern) => regex::Regex::new(pattern).is_ok_and(|it| it.is_match(tool)),
        };
        let is_seen = |tool: &&str| {
            self.hooks.iter().any(|(words, matcher)| {
                is_of_kind(words)
                    && sees(matcher, tool)
                    && words.first().is_some_and(|it| self.can_start(it))
            })
        };
        !are_off && self.host.shell_tools().iter().all(is_seen)
    }

    pub fn is_shell_off(&self) -> bool {
        let all = &self.merged;
        let lists = |list: &Value, name: &str| items(list).iter().any(|it| it == name);
        match self.host {
            Host::Claude => self.host.shell_tools().iter().all(|tool| {
                let denied = &all["permissions"]["deny"];
                lists(denied, tool) || lists(denied, &format!("{tool}(*)"))
            }),
            Host::Codex => {
                let profile = all["profile"].as_str().unwrap_or_default();
                let chosen = all["profiles"][profile]["features"]["shell_tool"].as_bool();
                chosen.or(all["features"]["shell_tool"].as_bool()) == Some(false)
            }
            Host::Gemini => lists(&all["tools"]["exclude"], "run_shell_command"),
            Host::Opencode => {
                let agents = all["agent"].as_object().into_iter().flatten();
                let mut own = agents.filter_map(|(_, agent)| denies_bash(&agent["permission"]));
                denies_bash(&all["permission"]) == Some(true) && own.all(|denies| denies)
            }
            Host::Cursor | Host::Vscode => self.is_hooked(|words| has(words, REFUSE)),
        }
    }
}

/// Reads OpenCode's permissions, of which the last that matches decides.
fn denies_bash(permission: &Value) -> Option<bool> {
    let Some(rules) = permission.as_object() else {
        return permission.as_str().map(|all| all == "deny");
    };
    let (_, rule) = (rules.iter()).rfind(|(tool, _)| matches!(tool.as_str(), "bash" | "*"))?;
    Some(rule == "deny" || *rule == json!({"*": "deny"}))
}

/// Joins objects and lists, as the hosts do. Any other value, and a command, is replaced.
fn merge(below: &mut Value, above: Value) {
    match (below, above) {
        (Value::Object(below), Value::Object(above)) => {
            for (key, value) in above {
                match below.get_mut(&key).filter(|_| key != "command") {
                    Some(old) => merge(old, value),
                    None => drop(below.insert(key, value)),
                }
            }
        }
        (Value::Array(below), Value::Array(above)) => below.extend(above),
        (below, above) => *below = above,
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn has(words: &[String], flag: &str) -> bool {
    words.iter().any(|word| word == flag)
}

fn names_us(text: Option<&str>) -> bool {
    text.is_some_and(|it| it.contains("\"oarlock\"") || it.contains("mcp_servers.oarlock"))
}
