//! Variables whose values are not UTF-8. They are judged and sent as text, with a replacement
//! character for each bad byte, and get their own bytes back when a command starts.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ExactValues(BTreeMap<String, OsString>);

impl ExactValues {
    /// Gives the text that stands for a value, and keeps the value if the two differ.
    pub fn keep(&mut self, name: &str, value: OsString) -> String {
        value.into_string().unwrap_or_else(|value| {
            let text = value.to_string_lossy().into_owned();
            self.0.insert(name.to_owned(), value);
            text
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Puts a kept value back into its variable's text, which may have grown, as `PATH` does.
    pub fn restore<'a>(&self, name: &str, text: &'a str) -> Cow<'a, OsStr> {
        let Some(value) = self.0.get(name) else {
            return Cow::Borrowed(text.as_ref());
        };
        let others: Vec<&OsStr> = text
            .split(&*value.to_string_lossy())
            .map(OsStr::new)
            .collect();
        Cow::Owned(others.join(value))
    }
}
