//! Learns from bash when the last stage of a pipeline hid an earlier failure, and with which
//! directory and variables the shell ended.
//!
//! bash reads a prelude through `BASH_ENV`, so the command's own text, line numbers and options
//! stay as they are. Its traps look at `PIPESTATUS` before each command and at the end.

use std::collections::BTreeMap;
use std::path::Path;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::filters::Filters;
use crate::os::{self, Source};

pub const PRELUDE_DESCRIPTOR: i32 = 58;
/// The shell is started with the report pipe here, and the prelude moves it.
pub const HANDOVER_DESCRIPTOR: i32 = 9;
const REPORT_DESCRIPTOR: i32 = 59;
/// The same holds for the pipe that takes what closing filters read.
pub const COPY_HANDOVER_DESCRIPTOR: i32 = 8;
const COPY_DESCRIPTOR: i32 = 60;
/// No variable has this name, so it shows that the list of them is whole.
const LAST_VARIABLE: &str = "=";
/// bash saves a redirected descriptor at the first free number from this one up.
const SAVED_DESCRIPTOR: i32 = 10;
/// This much of a read's buffer is kept free, to finish an echo that the read cut in two.
const ECHO_ROOM: usize = 1024;

/// What a shell is to tell of the state in which it ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ending {
    #[default]
    Nothing,
    Directory,
    /// The exported variables come with the directory.
    Variables,
}

/// The traps of one shell, and the pipe on which they report.
pub struct Traps {
    reports: Source,
    /// Each trap's text ends with this comment, which tells it from a command's own output.
    signature: String,
    /// bash prints these lines about the traps under `set -v` and for `trap -p`.
    echoes: Vec<String>,
    /// At most this many filters close a pipeline.
    filter_stages: usize,
}

impl Traps {
    /// Whether a bash with these variables would read the prelude, and read it quietly.
    pub fn can_be_set(env: &BTreeMap<&str, &str>) -> bool {
        let mut options = env
            .get("SHELLOPTS")
            .into_iter()
            .flat_map(|it| it.split(':'));
        !env.contains_key("BASH_ENV")
            && !env.contains_key("POSIXLY_CORRECT")
            && !options.any(|option| matches!(option, "posix" | "verbose" | "xtrace"))
    }

    /// Also gives the prelude that sets the traps. `marker` names the step, and the filters come with
    /// the path of this program.
    pub fn new(
        reports: Source,
        marker: &str,
        ending: Ending,
        filters: Option<(&Filters, &Path)>,
    ) -> (Self, String) {
        // A `grep` that finds nothing also hides the failure of what it read.
        let last = if filters.is_some() { "*" } else { "0" };
        // `case` leaves PIPESTATUS alone, the last argument restores `$_`, and the outer redirect
        // hides all of it from `set -x`.
        let report = format!(
            r#"case "${{PIPESTATUS[*]}}" in *[1-9]*" "{last}) builtin printf "%s\n%.0s" "${{PIPESTATUS[*]}}" "$_" >&{REPORT_DESCRIPTOR} || : "$_";; esac"#
        );
        let variables = match ending {
            Ending::Variables => &format!(
                r#" && {{ builtin unset IFS; for _name in $(builtin compgen -e); do builtin printf "\0%s=%s" "$_name" "${{!_name-}}"; done; builtin printf "\0{LAST_VARIABLE}"; }}"#
            ),
            _ => "",
        };
        let directory = match ending {
            Ending::Nothing => "",
            _ => &format!(
                r#"; {{ builtin printf "\0" && builtin pwd -P{variables}; }} >&{REPORT_DESCRIPTOR} || :"#
            ),
        };
        let signature = format!("# oarlock {marker}");
        let on_command = format!("{{ {report}; }} 2>/dev/null {signature}");
        let on_exit = format!("{{ {report}{directory}; }} 2>/dev/null {signature}");
        // bash marks a saved descriptor close-on-exec, and a copy keeps that mark, so no program
        // inherits the pipe. It has no other way to set the mark.
        let hide = |from: i32, to: i32| {
            format!("{{ exec {to}>&{SAVED_DESCRIPTOR}; }} {from}>&-; exec {from}>&-")
        };
        let mut hide_pipe = hide(HANDOVER_DESCRIPTOR, REPORT_DESCRIPTOR);
        hide_pipe += &format!(" {PRELUDE_DESCRIPTOR}<&-");
        let mut functions = String::new();
        if let Some((filters, own_program)) = filters {
            hide_pipe += &format!("; {}", hide(COPY_HANDOVER_DESCRIPTOR, COPY_DESCRIPTOR));
            functions = filters.functions(own_program, COPY_DESCRIPTOR);
        }
        // bash 3 may be behind a wrapper, and a trap would change its exit status.
        // The function's argument gives `$_` its first value back.
        let prelude = format!(
            "{functions}_oarlock() {{ unset -f _oarlock; unset BASH_ENV; {hide_pipe}; case $BASH_VERSION in 3.*) ;; *) trap '{on_exit}' EXIT; trap '{on_command}' DEBUG;; esac; }}; _oarlock \"$_\""
        );
        let echoes = vec![
            format!("trap -- '{on_exit}' EXIT\n"),
            format!("trap -- '{on_command}' DEBUG\n"),
            format!("{on_exit}\n"),
            format!("{on_command}\n"),
        ];
        let traps = Self {
            reports,
            signature,
            echoes,
            filter_stages: filters.map_or(0, |(filters, _)| filters.stages()),
        };
        (traps, prelude)
    }

    /// Does as [`Self::new`] for a zsh that stands for bash.
    pub fn for_zsh(
        reports: Source,
        ending: Ending,
        filters: Option<(&Filters, &Path)>,
    ) -> (Self, String) {
        let last = if filters.is_some() { "*" } else { "0" };
        let mut prelude =
            format!("exec {{_oarlock_report}}>&{HANDOVER_DESCRIPTOR} {HANDOVER_DESCRIPTOR}>&-; ");
        if let Some((filters, own_program)) = filters {
            prelude += &format!(
                "exec {{_oarlock_copy}}>&{COPY_HANDOVER_DESCRIPTOR} {COPY_HANDOVER_DESCRIPTOR}>&-; "
            );
            prelude += &filters.functions(own_program, "$_oarlock_copy");
        }
        let variables = match ending {
            Ending::Variables => &format!(
                r#" && {{ for _name in ${{(f)"$(builtin typeset +x)"}}; do builtin printf "\0%s=%s" "$_name" "${{(P)_name-}}"; done; builtin printf "\0{LAST_VARIABLE}"; }}"#
            ),
            _ => "",
        };
        if ending != Ending::Nothing {
            // zsh also calls this when a subshell exits.
            prelude += &format!(
                r#"zshexit() {{ {{ (( ZSH_SUBSHELL )) || {{ trap - DEBUG; builtin printf "\0" && builtin pwd -P{variables}; }} >&$_oarlock_report || :; }} 2>/dev/null; }}; "#
            );
        }
        prelude += &format!(
            r#"trap '{{ case "${{pipestatus[*]}}" in *[1-9]*" "{last}) builtin print -r -- "${{pipestatus[*]}}" >&$_oarlock_report || :;; esac; }} 2>/dev/null' DEBUG; "#
        );
        let traps = Self {
            reports,
            signature: String::new(),
            echoes: Vec::new(),
            filter_stages: filters.map_or(0, |(filters, _)| filters.stages()),
        };
        (traps, prelude)
    }

    /// Reads the shell's output as [`Source::read`] does, less what bash printed about the traps.
    /// No option keeps bash from printing a trap that it has.
    pub fn read_output<'a>(&self, output: &mut Source, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        let usual = buffer.len() - ECHO_ROOM.min(buffer.len() / 2);
        let mut length = output.read(&mut buffer[..usual])?.len();
        // bash writes an echo in one piece, so the rest of one that has begun is there to be read.
        while length < buffer.len() && self.ends_within_echo(&buffer[..length]) {
            match output.read(&mut buffer[length..=length]) {
                Some([_]) => length += 1,
                _ => break,
            }
        }
        if memmem::find(&buffer[..length], self.signature.as_bytes()).is_some() {
            for echo in &self.echoes {
                length = remove_all(&mut buffer[..length], echo.as_bytes());
            }
        }
        Some(&buffer[..length])
    }

    fn ends_within_echo(&self, bytes: &[u8]) -> bool {
        let mut echoes = self.echoes.iter().map(String::as_bytes);
        echoes.any(|echo| (1..echo.len()).any(|length| bytes.ends_with(&echo[..length])))
    }

    pub fn into_report(mut self, buffer: &mut [u8]) -> Report {
        Report::read(
            self.reports.read(buffer).unwrap_or_default(),
            self.filter_stages,
        )
    }
}

/// Moves the bytes that are not part of `unwanted` to the front, and returns how many they are.
fn remove_all(bytes: &mut [u8], unwanted: &[u8]) -> usize {
    let starts: Vec<usize> = memmem::find_iter(bytes, unwanted).collect();
    let (mut kept, mut next) = (0, 0);
    for start in starts.into_iter().chain([bytes.len()]) {
        bytes.copy_within(next..start, kept);
        kept += start - next;
        next = start + unwanted.len();
    }
    kept
}

#[derive(Default)]
pub struct Report {
    pub failed_pipeline: Vec<i32>,
    /// What closing filters read came from a stage that failed.
    pub has_filtered_failure: bool,
    pub last_directory: Option<String>,
    pub last_variables: Option<BTreeMap<String, String>>,
}

impl Report {
    fn read(bytes: &[u8], filter_stages: usize) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let mut parts = text.split('\0');
        let statuses = |line: &str| -> Vec<i32> {
            let codes = line.split(' ').map_while(|code| code.parse().ok());
            codes.collect()
        };
        let mut pipelines = parts.next().unwrap_or_default().lines().map(statuses);
        let directory = parts.next().and_then(|it| it.strip_suffix('\n'));
        let is_whole = parts.next_back() == Some(LAST_VARIABLE);
        let variables = parts.filter_map(|it| it.split_once('='));
        let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned()));
        let is_filtered = |stages: Vec<i32>| {
            filter_stages > 0 && has_failure(&stages[..stages.len().saturating_sub(filter_stages)])
        };
        Self {
            has_filtered_failure: pipelines.clone().any(is_filtered),
            failed_pipeline: (pipelines.find(|it| it.last() == Some(&0) && has_failure(it)))
                .unwrap_or_default(),
            last_directory: directory.map(str::to_owned),
            last_variables: is_whole.then(|| variables.collect()),
        }
    }
}

/// A stage that was ended by a closed pipe has not failed.
fn has_failure(stages: &[i32]) -> bool {
    let is_failure = |&code: &i32| code != 0 && code != 128 + os::SIGPIPE;
    stages.iter().any(is_failure)
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn an_echo_is_removed_wherever_a_read_cuts_it() {
        let (traps, _) = Traps::new(os::pipe().unwrap().0, "cmd_abc", Ending::Variables, None);
        for echo in &traps.echoes {
            for before in ECHO_ROOM - echo.len()..=ECHO_ROOM {
                let (mut output, writer) = os::pipe().unwrap();
                let own = "t".repeat(before);
                let text = format!("{own}{echo}{echo}{{ ");
                std::fs::File::from(writer)
                    .write_all(text.as_bytes())
                    .unwrap();
                let (mut buffer, mut seen) = ([0; 2 * ECHO_ROOM], Vec::new());
                while let Some(bytes) = traps.read_output(&mut output, &mut buffer) {
                    seen.extend_from_slice(bytes);
                }
                assert_eq!(String::from_utf8(seen).unwrap(), own + "{ ");
            }
        }
    }
}
