//! What a job asked of the gateway, and what came of it.

use serde::{Deserialize, Serialize};

/// A host that a job tried to connect to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostUse {
    pub host: String,
    pub port: u16,
    pub outcome: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// The gateway let the connection through. The host itself may not have taken it.
    Reached,
    Refused,
}

/// Something that the gateway did not give a job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Withheld {
    /// This is the grant that would give it, such as `host:example.com`, or else a few words.
    pub what: String,
    pub why: Withholding,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Withholding {
    Declined,
    /// Nobody answered. The question has this id, if it could be stored.
    Unanswered(Option<String>),
    /// No approval would help, for the reason that this clause gives.
    Impossible(String),
}

/// A question on which some of a job's calls wait.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiting {
    pub id: String,
    pub what: Vec<String>,
}
