//! A program's argument, as far as it is known before the command runs.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    Known {
        text: String,
        /// If the text is `.` or `..` or holds a `/`, this is its real path, relative to the
        /// workspace if inside. Filled in only for a program that has rules.
        path: Option<String>,
    },
    /// The argument is known only at run time. `prefix` and `suffix` are certain, and may be empty.
    Unknown { prefix: String, suffix: String },
    /// These are any number of unknown arguments, or none. Each has the `prefix` and `suffix`, as a
    /// glob's do.
    Many { prefix: String, suffix: String },
}

impl Argument {
    pub fn known(text: impl Into<String>) -> Self {
        Self::Known {
            text: text.into(),
            path: None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Known { text, .. } => Some(text),
            _ => None,
        }
    }
}
