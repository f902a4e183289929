//! A caller's text, made fit for a person to decide on: nothing in it can hide or pass for ours.

use crate::policy::Finding;
use crate::store::mask::Secrets;
use crate::store::visible;

const PROMPT_CHARS: usize = 2000;
const PROMPT_LINES: usize = 40;
const FIELD_CHARS: usize = 240;

/// Indents every line, which none of our own lines is.
pub fn block(text: &str) -> String {
    let lines = text.split_terminator('\n');
    let lines = lines.map(|line| format!("    {}", visible(line)));
    lines.collect::<Vec<_>>().join("\n")
}

/// Gives as much as fits a prompt, and the number of characters left out.
pub fn beginning(text: &str) -> (String, usize) {
    let by_chars = text.char_indices().nth(PROMPT_CHARS).map(|(at, _)| at);
    let by_lines = text.match_indices('\n').nth(PROMPT_LINES).map(|(at, _)| at);
    let end = by_chars.into_iter().chain(by_lines).min();
    let (shown, rest) = text.split_at(end.unwrap_or(text.len()));
    (shown.to_owned(), rest.chars().count())
}

/// One finding on one line of bounded length.
pub fn reason(step: &str, finding: &Finding, secrets: &Secrets) -> String {
    let field = |text| field(&secrets.mask(text));
    let step = match step {
        "" => String::new(),
        id => format!("step {}: ", field(id)),
    };
    let (part, reason) = (field(&finding.part), field(&finding.reason));
    let source = visible(&finding.source.to_string());
    format!("- {step}`{part}`: {reason} ({source})")
}

pub fn field(text: &str) -> String {
    let mut shown = visible(text);
    if let Some((end, _)) = shown.char_indices().nth(FIELD_CHARS) {
        shown.replace_range(end.., "…");
    }
    shown
}
