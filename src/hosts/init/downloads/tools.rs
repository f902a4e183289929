//! Asks installed package managers for their sources. They run unconfined, so they get nothing of the
//! workspace: not as their directory, on their `PATH` or in a variable.

use std::env;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::managers::{QUESTIONS, Reading};
use super::{Downloads, Origin, files};
use crate::os::{self, RealPath};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const MOST_BYTES: u64 = 1 << 20;
/// These keep a tool from fetching itself or looking for updates, and from breaking a URL over lines.
const QUIET: [(&str, &str); 6] = [
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("GOTOOLCHAIN", "local"),
    ("NPM_CONFIG_UPDATE_NOTIFIER", "false"),
    ("COMPOSER_DISABLE_NETWORK", "1"),
    ("NO_COLOR", "1"),
    ("COLUMNS", "1000"),
];

impl Downloads {
    pub(super) fn ask_tools(&mut self) {
        let workspace = self.workspace.clone();
        let is_outside = |path: &Path| {
            path.is_absolute()
                && !path.starts_with(&workspace)
                && path.real_path().is_ok_and(|it| !it.starts_with(&workspace))
        };
        let inherited = env::var_os("PATH").unwrap_or_default();
        let outside = env::split_paths(&inherited).filter(|it| is_outside(it));
        let search_path = env::join_paths(outside).unwrap_or_default();
        // Tools read settings in every directory above theirs, and jobs can write to a temporary one.
        let root = workspace.ancestors().last().unwrap_or(&workspace);
        let mut asked = Vec::new();
        for &(names, arguments, wanted) in QUESTIONS {
            let installed = names.iter().find_map(|name| {
                let program = os::find_program(name, &search_path, root)?;
                is_outside(&program).then_some((name, program))
            });
            if let Some((name, program)) = installed {
                let mut command = Command::new(program);
                command.args(arguments.split(' ')).current_dir(root);
                keep_from(&mut command, &workspace, &search_path);
                let answer = thread::Builder::new().spawn(move || output(&mut command));
                asked.push((format!("`{name} {arguments}`"), wanted, answer));
            }
        }
        for (name, wanted, answer) in asked {
            let text = answer.and_then(|it| it.join().unwrap_or_else(|_| Ok(String::new())));
            let origin = Origin {
                name,
                is_workspace: false,
            };
            match text.and_then(|it| files::sources(&it, Reading::Text(wanted))) {
                // pip prints a list with its line ends spelled out.
                Ok(sources) => self.add_urls(&sources.join("\n").replace(r"\n", "\n"), &origin),
                Err(why) => self.note(format!("{} is left out: {why}", origin.name)),
            }
        }
    }
}

fn keep_from(command: &mut Command, workspace: &Path, search_path: &OsStr) {
    let spelled = workspace.to_string_lossy();
    for (name, value) in env::vars_os() {
        let leads_there = |path: std::path::PathBuf| {
            path.is_absolute() && path.real_path().is_ok_and(|it| it.starts_with(workspace))
        };
        if value.to_string_lossy().contains(&*spelled) || env::split_paths(&value).any(leads_there)
        {
            command.env_remove(name);
        }
    }
    command.env("PATH", search_path).envs(QUIET);
}

fn output(command: &mut Command) -> io::Result<String> {
    let command = command.stdin(Stdio::null()).stderr(Stdio::null());
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let (sender, receiver) = mpsc::channel();
    if let Some(pipe) = child.stdout.take() {
        // If no thread starts, the sender is dropped, and the wait ends at once.
        let _ = thread::Builder::new().spawn(move || {
            let mut bytes = Vec::new();
            let _ = pipe.take(MOST_BYTES).read_to_end(&mut bytes);
            let _ = sender.send(bytes);
        });
    }
    let printed = receiver.recv_timeout(TIME_LIMIT);
    let _ = child.kill();
    child.wait()?;
    let late = |_| {
        io::Error::other(format!(
            "it gave no answer in {} seconds",
            TIME_LIMIT.as_secs()
        ))
    };
    Ok(String::from_utf8_lossy(&printed.map_err(late)?).into_owned())
}
