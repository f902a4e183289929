//! Reads git's configuration files, as far as needed to tell what they make git run.

use std::collections::BTreeSet;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::content::MOST_BYTES;
use crate::catalog::GitKey;
use crate::os;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    /// The key is in lower case, but for its subsection.
    pub key: String,
    pub value: String,
}

/// The text that is still to be read.
struct Rest<'a>(&'a str);

impl Rest<'_> {
    fn next(&mut self) -> Option<char> {
        self.next_if(|_| true)
    }

    fn next_if(&mut self, is_wanted: impl Fn(&char) -> bool) -> Option<char> {
        let next = self.0.chars().next().filter(is_wanted)?;
        self.0 = &self.0[next.len_utf8()..];
        Some(next)
    }

    fn skip_line(&mut self) {
        self.0 = self.0.split_once('\n').map_or("", |(_, rest)| rest);
    }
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

    /// Gives the lines that set it, with their own header.
    fn lines(&self) -> String {
        let quoted = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"");
        let (header, name) = self.key.rsplit_once('.').unwrap_or_default();
        let header = match header.split_once('.') {
            Some((section, subsection)) => format!("{section} \"{}\"", quoted(subsection)),
            None => header.to_owned(),
        };
        let value = quoted(&self.value).replace('\n', r"\n");
        format!("[{header}]\n\t{name} = \"{value}\"\n")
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

pub fn read(path: &Path) -> Vec<Entry> {
    read_text(path).map(|text| parse(&text)).unwrap_or_default()
}

pub fn parse(text: &str) -> Vec<Entry> {
    Vec::from_iter(located(text).into_iter().map(|(entry, _)| entry))
}

/// Gives the text without some entries, and with others at its end.
pub fn edit(text: &str, removed: &BTreeSet<Entry>, added: &BTreeSet<Entry>) -> String {
    let (mut edited, mut from) = (String::new(), 0);
    for (_, place) in located(text)
        .into_iter()
        .filter(|(entry, _)| removed.contains(entry))
    {
        edited += text[from..place.start].trim_end_matches([' ', '\t']);
        from = place.end;
    }
    edited += &text[from..];
    // A last line that ends in a backslash would take in the next.
    if !added.is_empty() && !edited.is_empty() {
        edited.push_str(if edited.ends_with('\n') { "\n" } else { "\n\n" });
    }
    edited.extend(added.iter().map(Entry::lines));
    edited
}

fn located(text: &str) -> Vec<(Entry, Range<usize>)> {
    let mut rest = Rest(text);
    let (mut entries, mut section) = (Vec::new(), String::new());
    while let Some(first) = rest.next() {
        match first {
            '#' | ';' => rest.skip_line(),
            '[' => section = header(&mut rest),
            _ if first.is_ascii_alphabetic() => {
                let start = text.len() - rest.0.len() - 1;
                let mut key = format!("{section}.{}", first.to_ascii_lowercase());
                while let Some(next) =
                    rest.next_if(|next| next.is_ascii_alphanumeric() || *next == '-')
                {
                    key.push(next.to_ascii_lowercase());
                }
                while rest.next_if(|next| matches!(next, ' ' | '\t')).is_some() {}
                rest.next_if(|&next| next == '=');
                let value = value(&mut rest);
                entries.push((Entry { key, value }, start..text.len() - rest.0.len()));
            }
            _ => {}
        }
    }
    entries
}

fn header(rest: &mut Rest<'_>) -> String {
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

fn value(rest: &mut Rest<'_>) -> String {
    let (mut value, mut kept, mut is_quoted) = (String::new(), 0, false);
    while let Some(next) = rest.next() {
        match next {
            '\n' => break,
            '#' | ';' if !is_quoted => {
                rest.skip_line();
                break;
            }
            ' ' | '\t' | '\r' if !is_quoted => {
                value.extend((!value.is_empty()).then_some(next));
                continue;
            }
            '"' => is_quoted = !is_quoted,
            '\\' => {
                rest.next_if(|&next| next == '\r');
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
    fn an_edit_touches_only_its_entries() {
        let text = "# mine\r\n[core] pager = a \\\n b\n\tbare\n[user]\n\tname = \u{e9}\\";
        let odd = Entry {
            key: "diff.a.\"b\\.textconv".into(),
            value: " x \"y\" \\ # \n z".into(),
        };
        let [pager, bare, name] = parse(text).try_into().unwrap();
        let edited = edit(text, &[pager].into(), &[odd.clone()].into());
        assert!(edited.starts_with("# mine\r\n[core]\tbare\n"), "{edited:?}");
        assert_eq!(parse(&edited), [bare, name, odd]);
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
