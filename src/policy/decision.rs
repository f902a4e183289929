//! What is decided about a command, and why.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Decisions are ordered from the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Allow,
    Ask,
    Deny,
}

impl fmt::Display for Decision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        })
    }
}

/// A `Finding` is the decision on one part of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub decision: Decision,
    /// This is the part as it was written, cut to a few hundred bytes. It may hold control
    /// characters.
    pub part: String,
    /// This is the rule's text, or a clause that says why.
    pub reason: String,
    pub source: Source,
    /// This is the narrowest useful rule that would allow this part, if any would.
    pub suggestion: Option<String>,
}

/// A source says where the cause of a finding is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// This holds the `FILE:LINE` of a user's rule.
    Rule(String),
    /// This holds the name of a built-in rule.
    BuiltIn(&'static str),
    /// This holds a key of the configuration, such as `security.blocked_commands`.
    Setting(&'static str),
    /// No rule decides, so the default action does.
    Default,
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(place) => out.write_str(place),
            Self::BuiltIn(name) => write!(out, "built-in rule {name}"),
            Self::Setting(key) => write!(out, "setting {key}"),
            Self::Default => out.write_str("setting shell.default_action"),
        }
    }
}
