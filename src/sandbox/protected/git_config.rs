//! Reads git's configuration files, as far as needed to tell what they make git run.

use std::io::Read;
use std::iter::Peekable;
use std::path::Path;
use std::str::Chars;

use crate::catalog::GitKey;
use crate::os;

const MOST_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// The key is in lower case, but for its subsection.
    pub key: String,
    pub value: String,
}

impl Entry {
    fn section(&self) -> &str {
        self.key.split('.').next().unwrap_or_default()
    }

    pub fn is_include(&self) -> bool {
        matches!(self.section(), "include" | "includeif") && self.key.ends_with(".path")
    }

    pub fn runs_code(&self) -> bool {
        GitKey::of(&self.key, &self.value) == GitKey::RunsCode
    }
}

/// Returns the text of a regular file. A job may have left a pipe, or something endless, in its place.
pub fn read_text(path: &Path) -> Option<String> {
    let mut bytes = Vec::with_capacity(1024);
    os::open_regular(path)
        .ok()?
        .take(MOST_BYTES)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Tells whether some of a file was left unread.
pub fn is_too_long(bytes: u64) -> bool {
    bytes > MOST_BYTES
}

pub fn read(path: &Path) -> Vec<Entry> {
    read_text(path).map(|text| parse(&text)).unwrap_or_default()
}

fn parse(text: &str) -> Vec<Entry> {
    let mut rest = text.chars().peekable();
    let (mut entries, mut section) = (Vec::new(), String::new());
    while let Some(first) = rest.next() {
        match first {
            '#' | ';' => skip_line(&mut rest),
            '[' => section = header(&mut rest),
            _ if first.is_ascii_alphabetic() => {
                let mut key = format!("{section}.{}", first.to_ascii_lowercase());
                while let Some(next) =
                    rest.next_if(|next| next.is_ascii_alphanumeric() || *next == '-')
                {
                    key.push(next.to_ascii_lowercase());
                }
                while rest.next_if(|next| matches!(next, ' ' | '\t')).is_some() {}
                rest.next_if_eq(&'=');
                entries.push(Entry {
                    key,
                    value: value(&mut rest),
                });
            }
            _ => {}
        }
    }
    entries
}

fn skip_line(rest: &mut Peekable<Chars<'_>>) {
    rest.find(|&next| next == '\n');
}

fn header(rest: &mut Peekable<Chars<'_>>) -> String {
    // Every key repeats it, so its length is bounded.
    const MOST_KEPT: usize = 512;
    let (mut name, mut is_quoted) = (String::new(), false);
    while let Some(next) = rest.next() {
        let kept = match (next, is_quoted) {
            ('\n', _) | (']', false) => break,
            ('"', _) => {
                is_quoted = !is_quoted;
                is_quoted.then_some('.')
            }
            ('\\', true) => rest.next(),
            (_, true) => Some(next),
            (_, false) => Some(next.to_ascii_lowercase()).filter(|next| !next.is_whitespace()),
        };
        name.extend(kept.filter(|_| name.len() < MOST_KEPT));
    }
    name
}

fn value(rest: &mut Peekable<Chars<'_>>) -> String {
    let (mut value, mut kept, mut is_quoted) = (String::new(), 0, false);
    while let Some(next) = rest.next() {
        match next {
            '\n' => break,
            '#' | ';' if !is_quoted => {
                skip_line(rest);
                break;
            }
            ' ' | '\t' | '\r' if !is_quoted => {
                value.extend((!value.is_empty()).then_some(next));
                continue;
            }
            '"' => is_quoted = !is_quoted,
            '\\' => {
                rest.next_if_eq(&'\r');
                match rest.next() {
                    Some('\n') | None => {}
                    Some('n') => value.push('\n'),
                    Some('t') => value.push('\t'),
                    Some(other) => value.push(other),
                }
            }
            _ => value.push(next),
        }
        kept = value.len();
    }
    value.truncate(kept);
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_key_reads_the_same() {
        for text in [
            "[core]\n\thooksPath = my hooks\n",
            "\u{feff}[CORE]\r\n\r\nHOOKSPATH=my hooks \r\n",
            "[core] hookspath = \"my hooks\" ; why",
            "# [x]\n[core]\nhooksPath = my \\\r\nhooks # why",
        ] {
            let expected = Entry {
                key: "core.hookspath".into(),
                value: "my hooks".into(),
            };
            assert_eq!(parse(text), [expected], "{text:?}");
        }
    }

    #[test]
    fn keys_that_run_code_are_told_from_everyday_ones() {
        let running = "[core]\nfsmonitor=x\nsshCommand=x\n[diff \"a]b\"]\ntextconv=x\n[alias]\nst=!x\n\
            [includeIf \"gitdir:/\"]\npath=x\n[submodule \"s\"]\nupdate=!x\n[remote \"o\"]\nurl=ext::x";
        assert_eq!(
            parse(running)
                .iter()
                .filter(|entry| entry.runs_code())
                .count(),
            7
        );
        let everyday = "[core]\nbare\nworktree=..\n[remote \"o\"]\nurl=/x\n[branch \"editor\"]\n\
            merge=refs/heads/editor\n[user]\nname=A\n[submodule \"s\"]\nupdate=rebase";
        assert!(!parse(everyday).iter().any(Entry::runs_code));
    }
}
