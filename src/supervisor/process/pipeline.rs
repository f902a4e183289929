//! Learns from bash when the last stage of a pipeline hid an earlier failure, and in which
//! directory the shell ended.
//!
//! bash reads a prelude through `BASH_ENV`, so the command's own text, line numbers and options
//! stay as they are. Its traps look at `PIPESTATUS` before each command and at the end.

use crate::os::{self, Source};

pub const PRELUDE_DESCRIPTOR: i32 = 58;
pub const REPORT_DESCRIPTOR: i32 = 59;

pub fn prelude(reports_directory: bool) -> String {
    // `case` leaves PIPESTATUS alone, the last argument restores `$_`, and the outer redirect
    // hides all of it from `set -x`.
    let report = format!(
        r#"{{ case "${{PIPESTATUS[*]}}" in *[1-9]*" 0") builtin printf "%s\n%.0s" "${{PIPESTATUS[*]}}" "$_" >&{REPORT_DESCRIPTOR} || :;; esac; }} 2>/dev/null"#
    );
    let directory = match reports_directory {
        true => &format!(
            r#"; {{ builtin printf "\0" && builtin pwd -P; }} 2>/dev/null >&{REPORT_DESCRIPTOR} || :"#
        ),
        false => "",
    };
    // bash 3, which macOS has, does not restore PIPESTATUS after a trap, so only the end is seen.
    format!(
        "unset BASH_ENV; exec {PRELUDE_DESCRIPTOR}<&-; trap '{{ {report}{directory}; }} 2>/dev/null' EXIT; case $BASH_VERSION in 3.*) ;; *) trap '{report}' DEBUG;; esac"
    )
}

#[derive(Default)]
pub struct Report {
    pub failed_pipeline: Vec<i32>,
    pub last_directory: Option<String>,
}

impl Report {
    pub fn read(reports: &mut Source, buffer: &mut [u8]) -> Self {
        let text = String::from_utf8_lossy(reports.read(buffer).unwrap_or_default());
        let (pipelines, directory) = text.split_once('\0').unwrap_or((&text, ""));
        Self {
            failed_pipeline: first_failure(pipelines),
            last_directory: directory.strip_suffix('\n').map(str::to_owned),
        }
    }
}

/// The statuses of the first pipeline in which a stage failed other than by a closed pipe.
fn first_failure(text: &str) -> Vec<i32> {
    let statuses = |line: &str| {
        line.split(' ')
            .map_while(|code| code.parse().ok())
            .collect()
    };
    let is_failure = |&code: &i32| code != 0 && code != 128 + os::SIGPIPE;
    let mut pipelines = text.lines().map(statuses);
    let failed = pipelines.find(|stages: &Vec<i32>| stages.iter().any(is_failure));
    failed.unwrap_or_default()
}
