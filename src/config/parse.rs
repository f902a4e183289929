//! TOML text to a typed value, with each mistake located by file, line and key.

use std::ops::Range;
use std::path::Path;

use jsonc_parser::ParseOptions;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, Deserializer};

use super::ConfigError;

/// JSON that people write may have comments and trailing commas, as in editors, and nothing looser.
pub(crate) const JSON_SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// This is the newest format that this build reads.
const VERSION: u64 = 1;
/// A message quotes this much of a line.
const QUOTED_CHARS: usize = 80;

pub(super) fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, ConfigError> {
    let start = |span: Option<Range<usize>>| span.map_or(0, |span| span.start);
    let mistake = |span, problem: String| mistake(path, text, start(span), &problem);
    let table = DeTable::parse(text).map_err(|error| {
        let line = text.lines().nth(line_number(text, start(error.span())) - 1);
        let quoted: String = line.unwrap_or("").chars().take(QUOTED_CHARS).collect();
        let at_fault = text
            .get(start(error.span())..)
            .and_then(|it| it.chars().next());
        let cause = match at_fault {
            Some('“' | '”' | '‘' | '’') => "a curly quote must be a straight one",
            Some(it) if it.is_whitespace() && !it.is_ascii() => {
                "a no-break or wide space must be a plain one"
            }
            _ => error.message(),
        };
        let problem = format!("{cause}, in `{}`", quoted.trim());
        mistake(error.span(), problem)
    })?;
    // The version is checked first, because a newer file's keys would otherwise be reported as
    // misspelt.
    if let Some(version) = table.get_ref().get("version") {
        check_version(version.get_ref()).map_err(|why| mistake(Some(version.span()), why))?;
    }
    serde_path_to_error::deserialize(Deserializer::from(table)).map_err(|error| {
        let problem = describe(&error.path().to_string(), error.inner().message());
        mistake(error.inner().span(), problem)
    })
}

pub(super) fn mistake(path: &Path, text: &str, offset: usize, problem: &str) -> ConfigError {
    ConfigError::Mistake {
        path: path.to_owned(),
        line: line_number(text, offset),
        problem: problem.replace(char::is_control, " "),
    }
}

fn line_number(text: &str, offset: usize) -> usize {
    let before = text.bytes().take(offset);
    before.filter(|&byte| byte == b'\n').count() + 1
}

fn check_version(value: &toml::de::DeValue) -> Result<(), String> {
    let number = value.as_integer();
    match number.and_then(|number| u64::from_str_radix(number.as_str(), number.radix()).ok()) {
        Some(1..=VERSION) => Ok(()),
        Some(0) | None => Err(format!("`version`: expected the number {VERSION}")),
        Some(newer) => Err(format!(
            "`version` is {newer}, and this oarlock reads only version {VERSION}. Upgrade oarlock"
        )),
    }
}

/// Rewords serde's `message` about the dotted `key`.
fn describe(key: &str, message: &str) -> String {
    // serde hands over a table's valid keys only inside this message.
    let unknown = message.strip_prefix("unknown field `");
    let Some((given, expected)) = unknown.and_then(|rest| rest.rsplit_once("`, expected ")) else {
        return format!("`{key}`: {}", in_plain_words(message));
    };
    let valid: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    match nearest(given, &valid) {
        Some(right) => format!("unknown key `{key}`. Did you mean `{right}`?"),
        None => format!("unknown key `{key}`. Valid here: {}", valid.join(", ")),
    }
}

/// serde names Rust's types, where a person needs to know what to write.
fn in_plain_words(message: &str) -> String {
    const EXPECTED: [(&str, &str); 6] = [
        ("a boolean", "true or false"),
        ("a sequence", r#"a list, as in ["a", "b"]"#),
        ("a map", "a table: its [name] on one line, then its keys"),
        ("path string", "a path in quotes"),
        ("u32", "a whole number from 0 to 4294967295"),
        ("u64", "a whole number, at least 0"),
    ];
    let plain = EXPECTED.iter().find_map(|(rust, plain)| {
        let start = message.strip_suffix(rust)?.strip_suffix("expected ")?;
        Some(format!("{start}expected {plain}"))
    });
    plain.unwrap_or_else(|| message.replacen("unknown variant", "unknown value", 1))
}

fn nearest<'a>(given: &str, valid: &[&'a str]) -> Option<&'a str> {
    let given = given.to_lowercase();
    valid
        .iter()
        .map(|&name| (strsim::jaro_winkler(&given, name), name))
        .filter(|&(likeness, _)| likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
