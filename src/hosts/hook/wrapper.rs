//! The text that runs a command under `oarlock -c` in a host's shell.

use std::path::{Path, PathBuf};

use super::Host;
use crate::os::RealPath;
use crate::syntax::{self, Form, Link, shell_line};

/// `--report-directory` writes to this descriptor.
pub const DIRECTORY_DESCRIPTOR: i32 = 3;
const TOKEN_FLAG: &str = " --token ";

pub struct Wrapper<'a> {
    pub host: Host,
    pub launcher: &'a [String],
    /// The host's shell is in this directory.
    pub directory: &'a Path,
}

impl Wrapper<'_> {
    pub fn around(&self, text: &str, token: Option<&str>) -> String {
        let launcher = shell_line(self.launcher);
        let token = token.map_or(String::new(), |token| format!("{TOKEN_FLAG}{token}"));
        // As a word of its own, text that starts with a dash would be taken for a flag.
        let joint = if text.starts_with('-') { '=' } else { ' ' };
        let command = format!("{token} -c{joint}'{}'", text.replace('\'', r"'\''"));

        let moves = directory_changes(text);
        if moves == 0 || !self.host.remembers_directory() {
            return format!("{launcher}{command}");
        }
        // A host's allow rules can match this form, and not the next.
        if moves == 1
            && self.host == Host::Claude
            && let Some(target) = self.leading_target(text)
            && let (Some(target), Some(start)) = (target.to_str(), self.directory.to_str())
        {
            let (target, start) = (shell_line(&[target]), shell_line(&[start]));
            return format!("cd {target} && {launcher} --cwd {start}{command}");
        }
        format!(
            "{{ _oarlock_cd=$({launcher} --report-directory{command} {DIRECTORY_DESCRIPTOR}>&1 >&4 4>&-); }} 4>&1; \
             _oarlock_exit=$?; cd -- \"${{_oarlock_cd:-.}}\"; (exit $_oarlock_exit)"
        )
    }

    /// Gives the text that `command` runs, if it is byte for byte what [`Self::around`] makes of
    /// it.
    pub fn inside(&self, command: &str) -> Option<String> {
        let (_, rest) = command.split_once(&shell_line(self.launcher))?;
        let start = [" -c '", " -c='"].map(|flag| rest.find(flag));
        let (flags, rest) = rest.split_at(start.into_iter().flatten().min()?);
        let (quoted, _) = rest.split_once('\'')?.1.rsplit_once('\'')?;
        let text = quoted.replace(r"'\''", "'");
        let token = flags.rsplit_once(TOKEN_FLAG).map(|(_, token)| token);
        let token = token.filter(|token| token.bytes().all(|byte| byte.is_ascii_hexdigit()));
        (self.around(&text, token) == command).then_some(text)
    }

    /// Finds where a `cd` at the very start of `text` leads, if that directory is there already.
    fn leading_target(&self, text: &str) -> Option<PathBuf> {
        let list = syntax::parse(text).ok()?;
        let mut pipelines = list.pipelines.iter();
        let end_of_chain = pipelines.find(|it| !matches!(it.next, Link::And | Link::Or))?;
        let [command] = list.pipelines.first()?.commands.as_slice() else {
            return None;
        };
        let Form::Simple { words, .. } = &command.form else {
            return None;
        };
        let [name, target] = words.as_slice() else {
            return None;
        };
        let target = target.literal()?;
        if name.literal()? != "cd"
            || target.starts_with('-')
            || end_of_chain.next == Link::Background
        {
            return None;
        }
        let target = self.directory.join(&*target).real_path().ok()?;
        target.is_dir().then_some(target)
    }
}

/// Counts the changes of directory. It errs towards too many, which only makes the wrapper longer.
fn directory_changes(text: &str) -> usize {
    let words = text.split(|it: char| it.is_whitespace() || ";&|(){}'\"\\".contains(it));
    let changes = words.filter(|word| matches!(*word, "cd" | "pushd" | "popd"));
    changes.count()
}

impl Host {
    /// Tells whether the host's next command starts where the last one ended.
    fn remembers_directory(self) -> bool {
        matches!(self, Self::Claude | Self::Cursor | Self::Vscode)
    }
}
