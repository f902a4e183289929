//! Redirects: their targets are judged apart from the command, and they decide what it reads.

use std::path::Path;
use std::rc::Rc;

use super::value::Value;
use super::walk::written;
use super::{Judge, built_in};
use crate::policy::{Change, Decision, Proposal, paths};
use crate::syntax::{Command, Form, Operator, Redirect};

/// `Stdin` is what a command finds on its standard input.
#[derive(Clone)]
pub enum Stdin {
    Nothing,
    Text(Rc<str>),
    File,
    /// The input is text that we do not see.
    Pipe {
        is_download: bool,
        /// This guess is good enough to raise an alarm on.
        likely: Option<Rc<str>>,
    },
}

impl Stdin {
    pub fn of(proposal: &Proposal<'_>) -> Self {
        match proposal.input {
            _ if proposal.has_live_input => Self::Pipe {
                is_download: false,
                likely: None,
            },
            Some(text) => Self::Text(text.into()),
            None => Self::Nothing,
        }
    }

    pub fn likely(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Pipe { likely, .. } => likely.as_deref(),
            Self::Nothing | Self::File => None,
        }
    }
}

impl Judge<'_> {
    /// Gives the standard input that the redirects set, if they do.
    pub(super) fn redirects(&mut self, redirects: &[Redirect], text: &str) -> Option<Stdin> {
        let mut stdin = None;
        for redirect in redirects {
            let (part, downloads) = (written(text, &redirect.span), self.downloads);
            let is_text = matches!(redirect.operator, Operator::Heredoc | Operator::HereString);
            match redirect.operator {
                Operator::Heredoc => self.parts(&redirect.target, text),
                _ => self.word(&redirect.target, text),
            }
            let descriptor = redirect.descriptor.as_deref();
            if let Some(name) = descriptor.and_then(|it| it.strip_prefix('{')?.strip_suffix('}')) {
                self.scope.spelled.distrust(name);
            }
            let mut target = self.value(&redirect.target, false);
            let unseen = Stdin::Pipe {
                is_download: self.downloads > downloads,
                likely: is_text.then(|| target.likely().unwrap_or(target.start()).into()),
            };
            if !is_text
                && (redirect.target.has_braces() || self.value(&redirect.target, true).has_glob)
            {
                target = Value::anything();
            }
            let is_descriptor = target.text().is_some_and(|text| {
                text.trim_end_matches('-')
                    .bytes()
                    .all(|byte| byte.is_ascii_digit())
            });
            let read = match redirect.operator {
                Operator::Heredoc | Operator::HereString => Some(
                    target
                        .text()
                        .map_or(unseen, |text| Stdin::Text(text.into())),
                ),
                Operator::CopyInput => Some(unseen),
                Operator::CopyOutput if is_descriptor => {
                    (redirect.descriptor.as_deref() == Some("0")).then_some(unseen)
                }
                Operator::Read => {
                    self.read_target(&target, part);
                    Some(if is_stream(&target) {
                        unseen
                    } else {
                        Stdin::File
                    })
                }
                Operator::ReadWrite | Operator::Write | Operator::Append | Operator::CopyOutput => {
                    self.write_target(&target, part);
                    (redirect.operator == Operator::ReadWrite).then_some(unseen)
                }
            };
            if matches!(redirect.descriptor.as_deref(), None | Some("0")) {
                stdin = read.or(stdin);
            }
        }
        stdin
    }

    /// Returns what `echo`, `printf` or `cat` with a here-document likely prints.
    pub(super) fn likely_output(&self, command: &Command) -> Option<Rc<str>> {
        let Form::Simple { words, .. } = &command.form else {
            return None;
        };
        let is_text =
            |it: &&Redirect| matches!(it.operator, Operator::Heredoc | Operator::HereString);
        let printed = match &*words.first()?.literal()? {
            "echo" | "printf" => Vec::from_iter(&words[1..]),
            "cat" => vec![&command.redirects.iter().rfind(is_text)?.target],
            _ => return None,
        };
        let values = Vec::from_iter(printed.into_iter().map(|word| self.value(word, false)));
        let texts = values.iter().map(|it| it.likely().unwrap_or(it.start()));
        let texts = texts.skip_while(|it| matches!(*it, "-n" | "-e" | "%s" | "%s\\n"));
        Some(Vec::from_iter(texts).join(" ").into())
    }

    fn read_target(&mut self, target: &Value, part: &str) {
        let is_harmless = target.is_pipe || target.text().is_some_and(paths::is_standard_device);
        if !is_harmless
            && !self
                .destinations(target)
                .are_within(self.proposal.workspace)
        {
            self.leave_to_default(part, "reads a file that may be outside the workspace", None);
        }
    }

    pub(super) fn write_target(&mut self, target: &Value, part: &str) {
        if target.is_pipe || target.text().is_some_and(paths::is_standard_device) {
            return;
        }
        self.effects.only_reads = false;
        let places = self.destinations(target);
        if places
            .known
            .iter()
            .any(|path| paths::is_storage_device(path))
        {
            return self.flag(&built_in::WRITE_DEVICE, part);
        }
        let mut needs_grant = false;
        for path in places.known.iter().filter(|_| target.likely() != Some("")) {
            needs_grant |= self.want_change(path, Change::Write, part);
        }
        if needs_grant && self.default_action() != Decision::Deny {
            return;
        }
        let workspace = self.proposal.workspace;
        // A path that seems to be the workspace's must not land elsewhere unasked.
        let seems_inside = target.likely().is_some_and(|path| {
            self.directories.are_within(workspace)
                && self.proposal.cwd.join(path).starts_with(workspace)
        });
        let is_ordinary =
            |path: &Path| path.starts_with(workspace) || (!seems_inside && self.is_temporary(path));
        let mut outside = places
            .known
            .iter()
            .filter(|path| !is_ordinary(path))
            .peekable();
        if outside.peek().is_none() && !places.is_open {
            match self.is_unguarded() {
                true => {
                    self.leave_to_default(part, "writes a file, and no sandbox confines it", None)
                }
                false => self.flag(&built_in::WRITE_INSIDE, part),
            }
        } else if self.proposal.sandbox.is_none()
            && target.likely() != Some("")
            && outside.any(|path| path.parent().is_some_and(Path::is_dir))
        {
            self.flag(&built_in::WRITE_OUTSIDE, part);
        } else {
            self.leave_to_default(
                part,
                "writes a file that may be outside the workspace",
                None,
            );
        }
    }

    pub(super) fn is_temporary(&self, path: &Path) -> bool {
        let own = self
            .proposal
            .variables
            .get("TMPDIR")
            .map(|(directory, _)| directory);
        let mut directories = ["/tmp", "/var/tmp", "/dev/shm", "/private/tmp"]
            .into_iter()
            .chain(own);
        directories.any(|directory| directory.len() > 1 && path.starts_with(directory))
            && !self.home().is_some_and(|home| path.starts_with(home))
    }
}

/// Tells whether reading the path gives what some process writes, rather than a file.
pub fn is_stream(value: &Value) -> bool {
    let is_descriptor = |path: &str| {
        path != "/dev/null"
            && (path.contains("dev/") || path.contains("proc/"))
            && (path.contains("/fd/") || path.contains("/std") || path.contains("/tcp/"))
    };
    value.is_pipe || value.likely().is_some_and(is_descriptor)
}
