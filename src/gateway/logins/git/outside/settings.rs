//! The person's global and system settings for git, which must be out of every job's reach.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::gateway::logins::Porter;

/// These would lead git to a repository and its settings, or have it print a secret.
#[rustfmt::skip]
const UNWANTED: [&str; 9] = [
    "GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_TRACE", "GCM_TRACE",
    "GIT_CURL_VERBOSE", "GIT_PROTOCOL", "SSH_ASKPASS",
];
const NO_PROMPTS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("LANGUAGE", "en"),
];

/// Prepares a program of the person's that asks them nothing.
pub fn command(porter: &Porter, program: &str) -> io::Result<Command> {
    let mut command = porter.command(program)?;
    for (name, _) in &porter.briefing.person {
        if UNWANTED.iter().any(|it| name.starts_with(it)) {
            command.env_remove(name);
        }
    }
    command.envs(NO_PROMPTS);
    Ok(command)
}

/// Gives what the person's git prints, outside any repository.
pub fn ask_git(porter: &Porter, arguments: &[&str]) -> io::Result<String> {
    let output = command(porter, "git")?
        .env("GIT_DIR", "/dev/null")
        .args(arguments)
        .output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(io::Error::other(format!(
            "the user's git fails: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
    }
}

/// Gives each key with its value, of which a later one wins.
pub fn read(porter: &Porter) -> io::Result<Vec<(String, String)>> {
    let listing = ask_git(porter, &["config", "--list", "--show-origin", "-z"])?;
    let (mut fields, mut settings) = (listing.split('\0'), Vec::new());
    while let (Some(origin), Some(entry)) = (fields.next(), fields.next()) {
        if let Some(file) = origin.strip_prefix("file:") {
            porter.refuse_planted(Path::new(file))?;
        }
        let (key, value) = entry.split_once('\n').unwrap_or((entry, ""));
        settings.push((key.to_owned(), value.to_owned()));
    }
    Ok(settings)
}
