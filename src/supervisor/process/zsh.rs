//! Sets zsh up to stand for bash.
//!
//! zsh's own emulations have no `pipestatus`, so its options are set one by one. The command's
//! text is an argument, which a function evaluates with zsh's special variables hidden.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::syntax::{self, shell_line};

/// These are ordinary names in bash. In zsh, `path=x` changes `PATH` and `status=1` is an error.
#[rustfmt::skip]
pub const ZSH_VARIABLES: [&str; 29] = [
    "path", "status", "argv", "options", "prompt", "watch", "cdpath", "fpath", "manpath", "mailpath",
    "module_path", "modules", "parameters", "history", "signals", "psvar", "fignore", "builtins",
    "USERNAME", "GID", "EGID", "PROMPT", "LINES", "COLUMNS", "HOST", "VENDOR", "ARGC", "TTY", "NULLCMD",
];
const OPTIONS: &str = "sh_word_split glob_subst no_nomatch no_bad_pattern ksh_arrays ksh_glob \
    no_equals no_bare_glob_qual sh_file_expansion bsd_echo no_multios sh_nullcmd bash_rematch \
    no_short_loops typeset_silent posix_traps no_bg_nice no_function_argzero no_eval_lineno \
    rm_star_silent c_precedences octal_zeroes c_bases";
/// bash would look for programs of these names.
const UNKNOWN_WORDS: &str =
    "unalias -a; disable -r repeat foreach end nocorrect; disable -- - noglob r log sched";
/// A trap runs before this, and so sees the last pipeline.
const LAST_COMMAND: &str = "{ _oarlock_status=$?; set +x; } 2>/dev/null";

/// Writes the script that runs its first argument. `traps` is run just before.
pub fn prelude(env: &BTreeMap<&str, &str>, traps: &str) -> String {
    let hidden = ZSH_VARIABLES.map(|name| match env.get(name) {
        Some(value) => format!("local -hx {name}={}; ", shell_line(&[value])),
        None => format!("local -h {name}; unset {name}; "),
    });
    let login = match env.contains_key("LOGNAME") {
        true => "",
        false => "typeset +x LOGNAME; ",
    };
    // Messages start with the function's name.
    format!(
        r#"setopt {OPTIONS}; {UNKNOWN_WORDS}; {login}: ${{HOSTNAME=$HOST}}; zsh() {{ unfunction zsh; {}{traps}eval "set --; $1"; exit ${{_oarlock_status-$?}}; }}; zsh "$1""#,
        hidden.concat()
    )
}

/// Adds a command for the trap to run before, unless an open heredoc would take it for its text.
pub fn with_last_command(text: &str) -> Cow<'_, str> {
    let longer = format!("{text}\n\n{LAST_COMMAND}");
    let stands_alone = syntax::parse(&longer).is_ok_and(|tree| {
        let start = longer.len() - LAST_COMMAND.len();
        tree.pipelines
            .last()
            .is_some_and(|it| it.span.start == start)
    });
    match stands_alone && syntax::parse(text).is_ok() {
        true => longer.into(),
        false => text.into(),
    }
}
