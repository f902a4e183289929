//! Where the person is logged in with gh.

use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use super::TOKEN_VARIABLES;
use super::repository::Repository;
use crate::gateway::logins::Porter;
use crate::gateway::logins::errand::Errand;

const GITHUB: &str = "github.com";
/// A locked keyring waits for its password.
const LIMIT: Duration = Duration::from_secs(20);

pub struct Logins {
    /// The default is first. A token goes to no other host, though gh would send a variable's to any.
    pub hosts: Vec<String>,
    hosts_file: String,
    settings_file: String,
}

/// Splits a line of YAML that holds a key.
fn entry(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let (key, value) = line
        .split_once(": ")
        .or_else(|| Some((line.strip_suffix(':')?, "")))?;
    Some((
        key.trim_matches(['"', '\'']),
        value.trim().trim_matches(['"', '\'']),
    ))
}

fn host_in(line: &str) -> Option<String> {
    let (key, _) = entry(line).filter(|_| !line.starts_with([' ', '\t', '#']))?;
    Some(key.to_lowercase())
}

impl Logins {
    pub fn of(porter: &Porter, directory: &Path) -> Self {
        let read = |name| {
            let path = Some(directory.join(name)).filter(|it| !porter.could_be_planted(it));
            let text = path
                .and_then(|it| fs::read_to_string(it).ok())
                .unwrap_or_default();
            text.trim_start_matches('\u{feff}').to_owned()
        };
        let variable = |name| porter.variable(name).filter(|it| !it.is_empty());
        let hosts_file = read("hosts.yml");
        let mut hosts = Vec::from_iter(hosts_file.lines().filter_map(host_in));
        if TOKEN_VARIABLES[..2].iter().any(|it| variable(it).is_some()) {
            hosts.push(GITHUB.into());
        }
        hosts.sort_by_key(|it| it != GITHUB);
        hosts.splice(..0, variable("GH_HOST").map(str::to_lowercase));
        hosts.dedup();
        Self {
            hosts,
            hosts_file,
            settings_file: read("config.yml"),
        }
    }

    /// Gives a setting for a host, or else the general one.
    pub fn setting(&self, host: &str, key: &str) -> Option<&str> {
        let lines = self
            .hosts_file
            .lines()
            .skip_while(|it| host_in(it).as_deref() != Some(host));
        let lines = lines.skip(1).take_while(|it| host_in(it).is_none());
        let general = self.settings_file.lines().filter(|it| !it.starts_with(' '));
        let mut entries = lines.chain(general).filter_map(entry);
        entries
            .find(|it| it.0 == key && !it.1.is_empty())
            .map(|it| it.1)
    }

    /// Gives a remote's repository if it is on one of the hosts, perhaps by a name that only ssh knows.
    pub fn locate(&self, porter: &Porter, errand: &Errand, url: &str) -> Option<Repository> {
        let mut found = Repository::parse(url)?;
        if !self.hosts.contains(&found.host) && !url.starts_with("http") {
            porter.check_ssh_settings().ok()?;
            let mut ssh = porter.command("ssh").ok()?;
            let settings = errand
                .run(ssh.args(["-G", "--", &found.host]), &[], LIMIT)
                .ok()?
                .text();
            let host = settings
                .lines()
                .find_map(|it| it.strip_prefix("hostname "))?;
            found.host = if host == "ssh.github.com" {
                GITHUB
            } else {
                host
            }
            .into();
        }
        self.hosts.contains(&found.host).then_some(found)
    }
}

/// Asks gh for the token, wherever it keeps that.
pub fn token(porter: &Porter, errand: &Errand, host: &str) -> io::Result<String> {
    let mut gh = porter.command("gh")?;
    gh.args(["auth", "token", "--hostname", host])
        .envs(super::room::QUIET);
    let ran = errand.run(&mut gh, &[], LIMIT)?;
    let token = Some(ran.text().trim().to_owned()).filter(|it| ran.code == 0 && !it.is_empty());
    token.ok_or_else(|| missing(host))
}

pub fn missing(host: &str) -> io::Error {
    io::Error::other(format!(
        "gh has no login for {host:?}. If that is the right host, the user must run `gh auth login` for it"
    ))
}
