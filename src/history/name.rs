//! An absolute path as a key. It sorts by its bytes, so a directory comes before all that it holds.

use std::borrow::Borrow;
use std::ffi::{OsStr, OsString};
use std::ops::{Deref, Range};
use std::path::{MAIN_SEPARATOR, Path};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::os;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(OsString);

impl Name {
    pub fn of(path: &Path) -> Self {
        Self(path.into())
    }

    /// Gives the range of all names below `directory`.
    pub fn below(directory: &Path) -> Range<Self> {
        let with = |last: u8| {
            let mut name = OsString::from(directory);
            name.push(char::from(last).encode_utf8(&mut [0; 4]));
            Self(name)
        };
        with(MAIN_SEPARATOR as u8)..with(MAIN_SEPARATOR as u8 + 1)
    }
}

impl Deref for Name {
    type Target = Path;

    fn deref(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl Borrow<OsStr> for Name {
    fn borrow(&self) -> &OsStr {
        &self.0
    }
}

/// A name is stored as text, or as a list of bytes if it is not UTF-8.
impl Serialize for Name {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0.to_str() {
            Some(text) => out.serialize_str(text),
            None => out.collect_seq(self.0.as_encoded_bytes()),
        }
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Text(String),
            Bytes(Vec<u8>),
        }
        Ok(Self(match Stored::deserialize(input)? {
            Stored::Text(text) => text.into(),
            Stored::Bytes(bytes) => os::name_from_bytes(bytes),
        }))
    }
}
