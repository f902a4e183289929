//! Logs of JSON lines that each state their version, so that any releases can share one file.

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub struct VersionedLines {
    known: u32,
    /// Some line was left out because a newer oarlock wrote it.
    pub has_newer: bool,
}

#[derive(Deserialize)]
struct Heading {
    version: u32,
}

impl VersionedLines {
    pub fn new(known: u32) -> Self {
        Self {
            known,
            has_newer: false,
        }
    }

    /// Gives nothing if the line is damaged or of another version.
    pub fn read<T: DeserializeOwned>(&mut self, line: &[u8]) -> Option<T> {
        let Heading { version } = serde_json::from_slice(line).ok()?;
        self.has_newer |= version > self.known;
        (version == self.known).then(|| serde_json::from_slice(line).ok())?
    }
}
