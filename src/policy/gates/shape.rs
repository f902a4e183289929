//! The shapes of command that a setting can make ask or be denied.

use serde::Deserialize;

/// A gate is a key of `[shell.gates]`. Such a command asks, even if a rule allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
pub enum Gate {
    Chaining,
    Redirection,
    Wildcards,
    Parentheses,
    Expansion,
    Assignments,
    OutsidePaths,
    HiddenPaths,
}

/// A rejection is a key of `[shell.reject]`. Such a command is denied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
pub enum Reject {
    Multiline,
    Background,
    DescriptorCopies,
    CommandSubstitution,
    Heredocs,
    HereStrings,
    ProcessSubstitution,
    UnclosedQuotes,
    TrailingBackslash,
    MissingProgram,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Rejected(Reject),
    Gated(Gate),
}

pub const REJECT_TABLE: &str = "shell.reject.";

/// This lists each shape with its setting, and what is said of a command that has it.
#[rustfmt::skip]
pub const SHAPES: [(Shape, &str, &str); 18] = {
    use {Gate::*, Reject::*, Shape::*};
    [
        (Gated(Chaining), "shell.gates.chaining", "it chains commands"),
        (Gated(Redirection), "shell.gates.redirection", "it redirects input or output"),
        (Gated(Wildcards), "shell.gates.wildcards", "it has an unquoted wildcard"),
        (Gated(Parentheses), "shell.gates.parentheses", "it has unquoted parentheses"),
        (Gated(Expansion), "shell.gates.expansion", "it has a shell expansion"),
        (Gated(Assignments), "shell.gates.assignments", "it assigns a variable"),
        (Gated(OutsidePaths), "shell.gates.outside_paths", "it names a path outside the workspace"),
        (Gated(HiddenPaths), "shell.gates.hidden_paths", "it uses a hidden path, and --hidden was not given"),
        (Rejected(Multiline), "shell.reject.multiline", "it has more than one line"),
        (Rejected(Background), "shell.reject.background", "it runs a command in the background"),
        (Rejected(DescriptorCopies), "shell.reject.descriptor_copies", "it redirects with `&`, as `2>&1` does"),
        (Rejected(CommandSubstitution), "shell.reject.command_substitution", "it has a command substitution"),
        (Rejected(Heredocs), "shell.reject.heredocs", "it has a heredoc"),
        (Rejected(HereStrings), "shell.reject.here_strings", "it has a here-string"),
        (Rejected(ProcessSubstitution), "shell.reject.process_substitution", "it has a process substitution"),
        (Rejected(UnclosedQuotes), "shell.reject.unclosed_quotes", "a quote is not closed"),
        (Rejected(TrailingBackslash), "shell.reject.trailing_backslash", "it ends with a backslash"),
        (Rejected(MissingProgram), "shell.reject.missing_program", "a part of it has no program"),
    ]
};

impl From<Gate> for Shape {
    fn from(gate: Gate) -> Self {
        Self::Gated(gate)
    }
}

impl From<Reject> for Shape {
    fn from(reject: Reject) -> Self {
        Self::Rejected(reject)
    }
}
