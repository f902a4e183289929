//! Where another shell would run something that bash's grammar shows as data.

use super::{Judge, base_name, old_bash};
use crate::os::{Family, find_program};
use crate::policy::{Manner, Proposal, is_old_bash};
use crate::syntax::{Command, Form, Operator, Part, Redirect, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Bash,
    /// This is bash 3.
    OldBash,
    Posix,
    /// The `sh` of macOS is bash 3 as well.
    OldPosix,
    Zsh,
    ZshAsBash,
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
            "sh" if family == Family::MacOs => Self::OldPosix,
            "sh" | "dash" | "ash" | "ksh" | "mksh" => Self::Posix,
            "zsh" => Self::Zsh,
            "cmd" | "powershell" | "pwsh" if family == Family::Windows => Self::Windows,
            _ => Self::Foreign,
        }
    }

    pub fn of_call(proposal: &Proposal<'_>, family: Family) -> Self {
        match proposal.manner {
            Manner::Usual => Self::of(base_name(proposal.shell), family),
            Manner::OldBash => Self::OldBash,
            Manner::ZshAsBash => Self::ZshAsBash,
        }
    }

    /// Plain words, and the fields of a variable, are what they are in bash.
    pub fn has_words_of_bash(self) -> bool {
        matches!(self, Self::Bash | Self::OldBash | Self::ZshAsBash)
    }

    pub fn is_posix(self) -> bool {
        matches!(self, Self::Posix | Self::OldPosix)
    }

    pub fn is_zsh(self) -> bool {
        matches!(self, Self::Zsh | Self::ZshAsBash)
    }

    fn is_old(self) -> bool {
        matches!(self, Self::OldBash | Self::OldPosix)
    }

    pub fn misreads_text(self, text: &str) -> bool {
        match self {
            Self::Bash | Self::OldBash | Self::Zsh | Self::ZshAsBash => false,
            Self::Windows => true,
            // Without `$'…'`, an escaped quote ends the string.
            Self::Posix | Self::OldPosix => text.contains("$'") && text.contains("\\'"),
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
        if (self.is_old() && old_bash::misreads_command(command))
            || (self == Self::ZshAsBash && leaves_bash_behind(command, text))
        {
            return true;
        }
        // zsh needs no space after a brace, and takes a group after `repeat 2` and the like.
        if let (true, Form::Simple { words, .. }) = (self.is_zsh(), &command.form) {
            let written = |word: &Word| text.get(word.span.clone()).unwrap_or_default();
            return words
                .first()
                .is_some_and(|word| written(word).starts_with('{'))
                || (self == Self::Zsh && words.iter().any(|word| written(word) == "{"));
        }
        self.is_posix()
            && match &command.form {
                Form::Arithmetic(_) => true,
                Form::Test(_) => text
                    .get(command.span.clone())
                    .is_some_and(|written| written.contains(['|', '>', '\n'])),
                Form::Simple { words, .. } => has_words_after_both_streams(words),
                _ => false,
            }
    }

    /// The word may also be a heredoc's body, or a part of another.
    pub fn misreads_expansions(self, word: &Word, written: &str) -> bool {
        self.is_old() && old_bash::misreads_word(word, written)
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
                (self == Self::Zsh && (names_program || text.contains('(')))
                    || ["$=", "$~", "$^"].iter().any(|flag| text.contains(flag))
            }
            Part::Parameter { parameter, .. } => parameter.name.is_empty(),
            _ => false,
        };
        self.is_zsh() && word.parts.iter().enumerate().any(is_special)
    }
}

/// Looks for what undoes the set-up of a zsh that stands for bash, and for its `>!`.
fn leaves_bash_behind(command: &Command, text: &str) -> bool {
    const BUILTINS: [&str; 6] = [
        "setopt", "unsetopt", "emulate", "enable", "zmodload", "autoload",
    ];
    const SHARED_OPTIONS: [&str; 10] = [
        "errexit",
        "nounset",
        "pipefail",
        "xtrace",
        "verbose",
        "noglob",
        "noclobber",
        "allexport",
        "monitor",
        "noexec",
    ];
    let forces = |it: &Redirect| {
        text.get(it.target.span.clone())
            .is_some_and(|it| it.starts_with('!'))
            && !matches!(it.operator, Operator::Heredoc | Operator::HereString)
    };
    let words = match &command.form {
        Form::Simple { words, .. } => Vec::from_iter(words.iter().map(Word::literal)),
        _ => Vec::new(),
    };
    let mut words = (words.iter().map(Option::as_deref))
        .skip_while(|it| matches!(it, Some("builtin" | "command")));
    let changes_options = match words.next().flatten() {
        Some("set") => {
            let mut takes_name = false;
            words.take_while(|it| *it != Some("--")).any(|word| {
                let letters = word.and_then(|it| it.strip_prefix(['-', '+']));
                match std::mem::replace(
                    &mut takes_name,
                    letters.is_some_and(|it| it.ends_with('o')),
                ) {
                    true => word.is_none_or(|it| !SHARED_OPTIONS.contains(&it)),
                    false => letters.is_some_and(|it| {
                        it.trim_end_matches('o')
                            .contains(|c| !"aeuvxCEmn".contains(c))
                    }),
                }
            })
        }
        name => name.is_some_and(|it| BUILTINS.contains(&it)),
    };
    changes_options || command.redirects.iter().any(forces)
}

impl Judge<'_> {
    /// Gives the dialect of a shell that the command starts by this word.
    pub(super) fn dialect_of(&self, name: &str, word: &str) -> Dialect {
        let proposal = self.proposal;
        let is_old = |word| {
            find_program(word, proposal.variables.exact_search_path(), &proposal.cwd)
                .is_some_and(|path| is_old_bash(&proposal.cwd.join(path)))
        };
        match Dialect::of(name, self.policy.settings.family) {
            Dialect::Bash if is_old(word) => Dialect::OldBash,
            dialect => dialect,
        }
    }
}
