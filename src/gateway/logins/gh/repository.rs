//! A repository on a GitHub host, in any of the ways that one is written.

use std::fmt;

/// The host is in lower case, and empty if it was not given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    pub host: String,
    pub owner: String,
    pub name: String,
}

impl Repository {
    /// Takes `[HOST/]OWNER/REPO`, a remote's URL, or that of a page in the repository.
    pub fn parse(text: &str) -> Option<Self> {
        let (host, path) = if let Some((scheme, rest)) = text.split_once("://") {
            let (authority, path) = rest
                .split_once('/')
                .filter(|it| !it.0.contains(['#', '?', '\\']))?;
            let host = authority.rsplit('@').next()?;
            // The port of ssh says nothing about the API's.
            (
                if scheme.contains("ssh") {
                    host.split(':').next()?
                } else {
                    host
                },
                path,
            )
        } else if text.matches('/').count() == 2 && !text.contains('@') {
            text.split_once('/')?
        } else if let Some((authority, path)) = text.split_once(':') {
            (authority.rsplit('@').next()?, path)
        } else {
            ("", Some(text).filter(|it| it.matches('/').count() == 1)?)
        };
        let mut parts = path.split('/');
        let (owner, name) = (parts.next()?, parts.next()?);
        let name = name.strip_suffix(".git").unwrap_or(name);
        let is_host = (host.is_empty() && text == path) || host.split(':').all(is_name);
        (is_host && is_name(owner) && is_name(name)).then(|| Self {
            host: host.to_lowercase().trim_start_matches("www.").into(),
            owner: owner.into(),
            name: name.into(),
        })
    }

    /// Compares all but the hosts, for which ssh may have other names.
    pub fn has_path_of(&self, other: &Self) -> bool {
        self.owner.eq_ignore_ascii_case(&other.owner) && self.name.eq_ignore_ascii_case(&other.name)
    }
}

fn is_name(text: &str) -> bool {
    !matches!(text, "" | "." | "..")
        && text
            .bytes()
            .all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
}

impl fmt::Display for Repository {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}/{}", self.host, self.owner, self.name)
    }
}
