//! Commands so plainly written that their calls are all that they do.

use crate::catalog::Names;
use crate::syntax::{Command, Form, List, Operator, Part, Redirect, Word};

#[rustfmt::skip]
const INERT_VARIABLES: Names = &[
    "CI", "TZ", "LANG", "LC_ALL", "NO_COLOR", "GIT_TERMINAL_PROMPT", "GIT_AUTHOR_NAME",
    "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
    "GIT_COMMITTER_DATE",
];

/// Tells whether no value of the variable makes a program run or write anything else.
pub fn is_inert_variable(name: &str) -> bool {
    INERT_VARIABLES.contains(&name)
}

/// Tells whether the list has only simple commands with known names, which write to no file by a
/// redirect.
pub fn is_literal(list: &List) -> bool {
    let mut commands = list.pipelines.iter().flat_map(|it| &it.commands);
    commands.all(is_literal_command)
}

fn is_literal_command(command: &Command) -> bool {
    let is_literal_form = match &command.form {
        Form::Simple { assignments, words } => {
            let mut assignments = assignments.iter();
            assignments.all(|it| is_inert_variable(&it.name) && it.value.literal().is_some())
                && words.first().is_some_and(|name| name.literal().is_some())
                && words.iter().all(is_literal_word)
        }
        Form::Subshell(list) | Form::Group(list) => is_literal(list),
        _ => false,
    };
    is_literal_form && command.redirects.iter().all(is_harmless)
}

fn is_literal_word(word: &Word) -> bool {
    word.parts.iter().all(|part| match part {
        Part::Text { .. } => true,
        Part::Command { list, is_quoted } => *is_quoted && is_literal(list),
        Part::Parameter { parameter, .. } => parameter.name == "?" && parameter.operation.is_none(),
        _ => false,
    })
}

fn is_harmless(redirect: &Redirect) -> bool {
    let target = redirect.target.literal();
    let is_numbered = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    redirect.descriptor.as_deref().is_none_or(is_numbered)
        && match redirect.operator {
            Operator::Heredoc | Operator::HereString => is_literal_word(&redirect.target),
            Operator::CopyOutput => matches!(target.as_deref(), Some("1" | "2")),
            _ => target.as_deref() == Some("/dev/null"),
        }
}
