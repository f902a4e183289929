//! The surroundings in which the real gh runs: settings, variables and a repository, all made here.
//!
//! They hold one host's token and no alias, pager or hook. The token is in no variable, where `--jq`
//! would find it, and in no file with a name.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::process::Command;

use serde_json::json;

use super::checkout::Checkout;
use super::login::{self, Logins};
use super::repository::Repository;
use crate::gateway::logins::Porter;
use crate::gateway::logins::errand::Errand;
use crate::os;

/// gh works in this directory of the errand, so its downloads land there.
pub const DOWNLOADS: &str = "work";
pub const QUIET: [(&str, &str); 6] = [
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GH_TELEMETRY", "0"),
    ("GH_PAGER", "cat"),
    ("GH_BROWSER", "false"),
    ("GH_EDITOR", "false"),
];
const KEPT: [&str; 9] = [
    "PATH",
    "HOME",
    "LANG",
    "TZ",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
];

/// Tells whether gh gets one of the person's variables.
pub fn keeps(name: &str) -> bool {
    KEPT.contains(&name.to_uppercase().as_str())
}

/// Where a call goes.
pub struct Aim {
    pub host: String,
    pub repository: Option<Repository>,
    /// These are the job's remotes on that host.
    pub remotes: Vec<(String, Repository)>,
}

/// Prepares gh, which reads the token from the returned file.
pub fn prepare(
    porter: &Porter,
    errand: &Errand,
    logins: &Logins,
    aim: &Aim,
    checkout: &Checkout,
) -> io::Result<(Command, File)> {
    let setting = |key| logins.setting(&aim.host, key).unwrap_or_default();
    let mut hosts = errand.nameless()?;
    // JSON is YAML.
    let login = json!({
        "oauth_token": login::token(porter, errand, &aim.host)?,
        "user": setting("user"),
        "git_protocol": logins.setting(&aim.host, "git_protocol").unwrap_or("https"),
    });
    hosts.write_all(json!({ &aim.host: login }).to_string().as_bytes())?;
    hosts.rewind()?;
    let settings = json!({"version": "1", "http_unix_socket": setting("http_unix_socket")});
    errand.write("settings/config.yml", settings.to_string())?;
    std::os::unix::fs::symlink(
        format!("/dev/fd/{}", hosts.as_raw_fd()),
        errand.path("settings/hosts.yml"),
    )?;
    os::let_children_inherit(&hosts)?;
    write_repository(errand, aim, checkout)?;
    fs::create_dir(errand.path(DOWNLOADS))?;

    let mut gh = porter.command("gh")?;
    let kept = gh.get_envs().filter(|it| keeps(&it.0.to_string_lossy()));
    let kept =
        Vec::from_iter(kept.filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))));
    gh.env_clear()
        .envs(kept)
        .envs(QUIET)
        .current_dir(errand.path(DOWNLOADS));
    gh.envs(["TMPDIR", "XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, errand.path(""))))
        .env("GH_CONFIG_DIR", errand.path("settings"))
        .env("GH_HOST", &aim.host)
        .envs(
            aim.repository
                .as_ref()
                .map(|it| ("GH_REPO", it.to_string())),
        )
        .env("GIT_DIR", errand.path("git"))
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_ALLOW_PROTOCOL", "none");
    Ok((gh, hosts))
}

/// Writes a repository with no commits, from which gh learns the remotes and the current branch.
fn write_repository(errand: &Errand, aim: &Aim, checkout: &Checkout) -> io::Result<()> {
    let is_plain = |name: &str| !name.contains(|it: char| it.is_control() || "\"\\: ".contains(it));
    let mut settings = String::new();
    for (name, repository) in aim.remotes.iter().filter(|it| is_plain(&it.0)) {
        settings += &format!("[remote \"{name}\"]\nurl = https://{repository}.git\n");
        if aim.repository.as_ref() == Some(repository) {
            settings += "gh-resolved = base\n";
        }
    }
    let branch = checkout.branch.as_deref().filter(|it| is_plain(it));
    if let Some((branch, (remote, merge))) = branch.zip(checkout.upstream.as_ref())
        && is_plain(remote)
        && is_plain(merge)
    {
        settings += &format!("[branch \"{branch}\"]\nremote = \"{remote}\"\nmerge = \"{merge}\"\n");
    }
    errand.write("git/config", settings)?;
    errand.write(
        "git/HEAD",
        branch.map_or("1".repeat(40), |it| format!("ref: refs/heads/{it}\n")),
    )?;
    fs::create_dir(errand.path("git/objects"))?;
    fs::create_dir(errand.path("git/refs"))
}
