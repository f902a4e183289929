//! Which repository a job names. Only what is checked here reaches a command line outside.

use serde::{Deserialize, Serialize};

use crate::sandbox::Place;

const LONGEST_PART: usize = 1024;
/// On these hosts `ssh://git@HOST/a/b` is `git@HOST:a/b`. On others they can be two directories.
const FORGES: [&str; 4] = ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Service {
    Fetch,
    Archive,
    Push,
}

impl Service {
    pub const ALL: [Self; 3] = [Self::Fetch, Self::Archive, Self::Push];

    pub fn program(self) -> &'static str {
        match self {
            Self::Fetch => "git-upload-pack",
            Self::Archive => "git-upload-archive",
            Self::Push => "git-receive-pack",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scheme {
    Ssh,
    Http,
    Https,
}

/// This is as the job gave it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    pub scheme: Scheme,
    pub user: Option<String>,
    pub host: String,
    pub port: Option<u16>,
    pub path: String,
}

impl Address {
    /// Gives `None` for a URL that holds its own password, or is not a plain one.
    pub fn of_url(text: &str) -> Option<Self> {
        let url = url::Url::parse(text).ok()?;
        (url.password().or(url.query()).or(url.fragment()))
            .is_none()
            .then_some(())?;
        Some(Self {
            scheme: match url.scheme() {
                "http" => Scheme::Http,
                "https" => Scheme::Https,
                _ => None?,
            },
            user: Some(url.username().to_owned()).filter(|it| !it.is_empty()),
            host: url.host_str()?.trim_matches(['[', ']']).to_owned(),
            port: url.port(),
            path: url.path().to_owned(),
        })
    }

    /// The error is a clause.
    pub fn check(mut self) -> Result<Remote, &'static str> {
        let is_plain = |text: &str, others: &str| {
            (1..=LONGEST_PART).contains(&text.len())
                && !text.starts_with('-')
                && (text.chars()).all(|it| it.is_alphanumeric() || others.contains(it))
        };
        let place = Place::exact(&self.host)
            .filter(|_| self.host.is_ascii() && is_plain(&self.host, "._-:"))
            .ok_or("its host is not a plain name or address")?;
        let is_ssh = self.scheme == Scheme::Ssh;
        let in_user = if is_ssh { "._-+@" } else { "._-+%" };
        if self.user.as_ref().is_some_and(|it| !is_plain(it, in_user)) {
            return Err("its user is not a plain name");
        }
        // A server decodes these, and would then be led to another path.
        let hides_syntax = self.path.split('%').skip(1).any(|rest| {
            let byte = rest.get(..2).and_then(|it| hex::decode(it).ok());
            !matches!(byte.as_deref(), Some([b' ' | 0x80..]))
        });
        if !is_plain(&self.path, if is_ssh { "._-+@~/,% " } else { "._-+@~/,%" })
            || hides_syntax
            || self.path.split('/').any(|it| it == "..")
            || self.path.starts_with("//")
            || !(is_ssh || self.path.starts_with('/'))
        {
            return Err("its path holds `..` or an unusual character");
        }
        let host = self.host.to_ascii_lowercase();
        if is_ssh && self.port.is_none() && FORGES.contains(&host.as_str()) {
            self.path = self.path.trim_start_matches('/').to_owned();
        }
        // GitLab would redirect to that spelling, and a login follows no redirect.
        let path = self.path.trim_end_matches('/');
        if !is_ssh && host.split('.').any(|it| it == "gitlab") && !path.ends_with(".git") {
            self.path = format!("{path}.git");
        }
        if self.path.starts_with('-') {
            return Err("its path looks like an option");
        }
        Ok(Remote {
            address: self,
            place,
        })
    }
}

pub struct Remote {
    address: Address,
    pub place: Place,
}

impl Remote {
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Names the repository in a grant. Spellings that differ in a closing `.git` or `/` are one.
    pub fn name(&self) -> String {
        let url = self.url();
        let name = url.trim_end_matches('/');
        name.strip_suffix(".git").unwrap_or(name).to_owned()
    }

    pub fn url(&self) -> String {
        let Address {
            scheme,
            user,
            host,
            port,
            path,
        } = &self.address;
        let user = user.as_ref().map_or(String::new(), |it| format!("{it}@"));
        let host = match host.contains(':') {
            true => format!("[{host}]"),
            false => host.to_ascii_lowercase(),
        };
        let port = port.map_or(String::new(), |it| format!(":{it}"));
        match scheme {
            Scheme::Ssh if port.is_empty() => format!("{user}{host}:{path}"),
            Scheme::Ssh if path.starts_with('/') => format!("ssh://{user}{host}{port}{path}"),
            Scheme::Ssh => format!("[{user}{host}{port}]:{path}"),
            Scheme::Http => format!("http://{user}{host}{port}{path}"),
            Scheme::Https => format!("https://{user}{host}{port}{path}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ssh(user: &str, host: &str, path: &str) -> Result<String, &'static str> {
        let (user, host, path) = (Some(user.into()), host.into(), path.into());
        let address = Address {
            scheme: Scheme::Ssh,
            user,
            host,
            port: None,
            path,
        };
        address.check().map(|it| it.name())
    }

    #[test]
    fn spellings_of_one_repository_have_one_name() {
        let name = |url| Address::of_url(url).unwrap().check().unwrap().name();
        assert_eq!(
            name("https://Example.com:443/a/b.git/"),
            "https://example.com/a/b"
        );
        assert_eq!(
            name("http://me@[::1]:81/My%20Project"),
            "http://me@[::1]:81/My%20Project"
        );
        assert_eq!(ssh("git", "work", "a/b.git").unwrap(), "git@work:a/b");
        assert_eq!(ssh("git", "work", "/a/b").unwrap(), "git@work:/a/b");
        assert_eq!(
            ssh("git", "github.com", "/a/b"),
            ssh("git", "github.com", "a/b.git")
        );
        let on_gitlab = Address::of_url("https://gitlab.example.com/a/b/").unwrap();
        assert_eq!(
            on_gitlab.check().unwrap().url(),
            "https://gitlab.example.com/a/b.git"
        );
    }

    #[test]
    fn nothing_becomes_an_option_a_command_or_another_path() {
        for text in [
            "-oProxyCommand=x",
            "a'b",
            "a;b",
            "$(a)",
            "a\nb",
            "",
            "%2e%2e",
            "a\\b",
        ] {
            assert!(ssh(text, "host", "a").is_err(), "{text}");
            assert!(ssh("git", text, "a").is_err(), "{text}");
            assert!(ssh("git", "host", text).is_err(), "{text}");
        }
        assert!(ssh("git", "host", "a/../b").is_err());
        assert!(ssh("git", "https", "//h.test/a").is_err());
        assert!(ssh("git", "github.com", "/-a").is_err());
        assert!(
            Address::of_url("https://h.test/a%2Fb")
                .unwrap()
                .check()
                .is_err()
        );
        assert_eq!(Address::of_url("https://me:word@h.test/a"), None);
        assert_eq!(Address::of_url("https://h.test/api?x="), None);
    }
}
