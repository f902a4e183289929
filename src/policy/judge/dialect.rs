//! Where another shell would run something that bash's grammar shows as data.

use crate::os::Family;
use crate::syntax::{Command, Form, Part, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Bash,
    Posix,
    Zsh,
    /// Only plain words mean the same as in bash.
    Foreign,
    /// In PowerShell and cmd, not even plain words mean the same as in bash.
    Windows,
}

impl Dialect {
    pub fn of(shell: &str, family: Family) -> Self {
        let shell = &*family.program_name(shell);
        match shell.strip_suffix(".exe").unwrap_or(shell) {
            "bash" | "rbash" => Self::Bash,
            "sh" | "dash" | "ash" | "ksh" | "mksh" => Self::Posix,
            "zsh" => Self::Zsh,
            "cmd" | "powershell" | "pwsh" if family == Family::Windows => Self::Windows,
            _ => Self::Foreign,
        }
    }

    pub fn misreads_text(self, text: &str) -> bool {
        match self {
            Self::Bash | Self::Zsh => false,
            Self::Windows => true,
            // Without `$'…'`, an escaped quote ends the string.
            Self::Posix => text.contains("$'") && text.contains("\\'"),
            Self::Foreign => !text
                .chars()
                .all(|c| c.is_alphanumeric() || " -_./:=+|&;".contains(c)),
        }
    }

    pub fn misreads_command(self, command: &Command, text: &str) -> bool {
        let has_words_after_both_streams = |words: &[Word]| {
            command.redirects.iter().any(|redirect| {
                text.get(redirect.span.clone())
                    .is_some_and(|written| written.starts_with('&'))
                    && words
                        .last()
                        .is_some_and(|word| word.span.start > redirect.span.start)
            })
        };
        // zsh needs no space after a brace, and takes a group after `repeat 2` and the like.
        if let (Self::Zsh, Form::Simple { words, .. }) = (self, &command.form) {
            let written = |word: &Word| text.get(word.span.clone()).unwrap_or_default();
            return words
                .first()
                .is_some_and(|word| written(word).starts_with('{'))
                || words.iter().any(|word| written(word) == "{");
        }
        self == Self::Posix
            && match &command.form {
                Form::Arithmetic(_) => true,
                Form::Test(_) => text
                    .get(command.span.clone())
                    .is_some_and(|written| written.contains(['|', '>', '\n'])),
                Form::Simple { words, .. } => has_words_after_both_streams(words),
                _ => false,
            }
    }

    /// Looks for zsh's `=cmd`, glob qualifiers and `${(e)…}`.
    pub fn misreads_word(self, word: &Word) -> bool {
        let is_special = |(index, part): (usize, &Part)| match part {
            Part::Text {
                text,
                is_quoted: false,
            } => {
                let names_program = index == 0
                    && text.starts_with('=')
                    && !["==", "=~"].contains(&&**text)
                    && (text.len() > 1 || word.parts.len() > 1);
                names_program
                    || text.contains('(')
                    || ["$=", "$~", "$^"].iter().any(|flag| text.contains(flag))
            }
            Part::Parameter { parameter, .. } => parameter.name.is_empty(),
            _ => false,
        };
        self == Self::Zsh && word.parts.iter().enumerate().any(is_special)
    }
}
