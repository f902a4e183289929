//! What `cmd` takes. Steps and the tools of other profiles share these.

use crate::tools::arguments::{Parameter, ValueType};
use crate::tools::grant::GRANT;

pub const COMMAND: Parameter = Parameter {
    name: "command",
    kind: ValueType::Text,
    help: "Shell command to run",
    guesses: &[
        "cmd",
        "script",
        "code",
        "run",
        "args",
        "argv",
        "command_line",
        "input",
    ],
};
pub const COMMANDS: Parameter = Parameter {
    name: "commands",
    kind: ValueType::Steps,
    help: r#"Steps to run in order, instead of command. Each is a command string, {"parallel":[steps]}, {"id","run","after":[ids]} or {"tool","input"}. A failed step skips only those after it by id"#,
    guesses: &["cmds", "steps", "tasks"],
};
pub const PARALLEL: Parameter = Parameter {
    name: "parallel",
    kind: ValueType::Flag,
    help: "Run steps at once, up to one a core and at least 4",
    guesses: &["concurrent"],
};
pub const STRICT: Parameter = Parameter {
    name: "strict",
    kind: ValueType::Flag,
    help: "Stop all steps at the first failure",
    guesses: &["fail_fast", "stop_on_error"],
};
pub const QUIET: Parameter = Parameter {
    name: "quiet",
    kind: ValueType::Flag,
    help: "Leave out the output of what succeeds",
    guesses: &["silent"],
};
pub const CWD: Parameter = Parameter {
    name: "cwd",
    kind: ValueType::Text,
    help: "Any writable directory to run in; default the workspace",
    guesses: &[
        "workdir",
        "working_dir",
        "working_directory",
        "dir",
        "dir_path",
        "directory",
        "path",
    ],
};
pub const ENV: Parameter = Parameter {
    name: "env",
    kind: ValueType::Variables,
    help: "Extra environment variables; values expand ${NAME}",
    guesses: &["environment", "env_vars", "vars"],
};
pub const SHELL: Parameter = Parameter {
    name: "shell",
    kind: ValueType::Text,
    help: "Shell to use, such as bash, sh or zsh",
    guesses: &["interpreter", "executable"],
};
pub const WAIT: Parameter = Parameter {
    name: "wait",
    kind: ValueType::Seconds,
    help: "Seconds before returning a job id; 0 returns at once. Default: as long as is safe",
    guesses: &[
        "background",
        "run_in_background",
        "is_background",
        "detach",
        "async",
        "yield_time_ms",
        "wait_ms",
        "wait_seconds",
    ],
};
pub const WAIT_FOR: Parameter = Parameter {
    name: "wait_for",
    kind: ValueType::Text,
    help: "Regex: return as soon as the output matches",
    guesses: &["until", "pattern", "ready", "expect"],
};
pub const TIMEOUT: Parameter = Parameter {
    name: "timeout",
    kind: ValueType::Seconds,
    help: "Seconds before the command (or each step) is killed with all its processes",
    guesses: &[
        "timeout_ms",
        "timeout_seconds",
        "timeout_secs",
        "time_limit",
    ],
};
pub const RAW: Parameter = Parameter {
    name: "raw",
    kind: ValueType::Flag,
    help: "Do not compress the output; the size limit still applies",
    guesses: &["verbose", "full"],
};
pub const STDIN: Parameter = Parameter {
    name: "stdin",
    kind: ValueType::Text,
    help: "Text for standard input (default: closed)",
    guesses: &["stdin_text", "data"],
};
pub const PTY: Parameter = Parameter {
    name: "pty",
    kind: ValueType::Flag,
    help: "Run in a terminal, which takes input later through ps",
    guesses: &["tty", "terminal", "interactive"],
};

pub const PARAMETERS: &[&Parameter] = &[
    &COMMAND, &COMMANDS, &PARALLEL, &STRICT, &QUIET, &CWD, &ENV, &SHELL, &WAIT, &WAIT_FOR,
    &TIMEOUT, &RAW, &STDIN, &PTY, &GRANT,
];
