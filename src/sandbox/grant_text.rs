//! A grant as text, such as `write:~/notes`.

use std::fmt;
use std::str::FromStr;

use super::Grant;

const LONGEST_PATH: usize = 4096;
const SHOWN_CHARS: usize = 60;

#[derive(Debug, thiserror::Error)]
pub enum GrantError {
    #[error(
        "{0:?} is not a grant. Give read:PATH, write:PATH, socket:PATH, host:NAME, \
         fetch:REPOSITORY, push:REPOSITORY, network or unconfined"
    )]
    Unknown(String),
    #[error(transparent)]
    Host(#[from] super::hosts::HostError),
}

/// The path is as written, and still has to be made a real one.
impl FromStr for Grant {
    type Err = GrantError;

    fn from_str(text: &str) -> Result<Self, GrantError> {
        let (kind, path) = text.split_once(':').unwrap_or((text, ""));
        let path = path.trim();
        let is_path = (1..LONGEST_PATH).contains(&path.len()) && !path.contains('\0');
        match kind.trim().to_ascii_lowercase().as_str() {
            "read" if is_path => Ok(Self::Read(path.into())),
            "write" if is_path => Ok(Self::Write(path.into())),
            "socket" if is_path => Ok(Self::Socket(path.into())),
            "host" => Ok(Self::Host(path.parse()?)),
            "fetch" if is_path => Ok(Self::Fetch(path.into())),
            "push" if is_path => Ok(Self::Push(path.into())),
            "sign" if is_path => Ok(Self::Sign(path.into())),
            "gh" if is_path => Ok(Self::Gh(path.into())),
            "network" if path.is_empty() => Ok(Self::Network),
            "unconfined" if path.is_empty() => Ok(Self::Unconfined),
            _ => Err(GrantError::Unknown(
                text.chars().take(SHOWN_CHARS).collect(),
            )),
        }
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(path) => write!(out, "read:{}", path.display()),
            Self::Write(path) => write!(out, "write:{}", path.display()),
            Self::Socket(path) => write!(out, "socket:{}", path.display()),
            Self::Host(host) => write!(out, "host:{host}"),
            Self::Fetch(repository) => write!(out, "fetch:{repository}"),
            Self::Push(repository) => write!(out, "push:{repository}"),
            Self::Sign(key) => write!(out, "sign:{key}"),
            Self::Gh(repository) => write!(out, "gh:{repository}"),
            Self::Network => out.write_str("network"),
            Self::Unconfined => out.write_str("unconfined"),
        }
    }
}

impl Grant {
    /// Writes several grants with commas between them.
    pub fn list(grants: &[Self]) -> String {
        let texts: Vec<String> = grants.iter().map(Self::to_string).collect();
        texts.join(", ")
    }
}
