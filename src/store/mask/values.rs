//! Which parts of a variable's value are secret, and would not also match ordinary text.

use super::{has_both_cases, is_base64};

const SHORTEST: usize = 8;
/// Below this, a number or a plain word is taken for a setting.
const SHORTEST_PLAIN: usize = 16;
const SHORTEST_RANDOM: usize = 20;
const PEM_EDGE: &str = "-----";

/// Any variable can hold a URL with a password. `is_credential` is what its name says.
pub fn secret_parts(value: &str, is_credential: bool) -> Vec<String> {
    let value = value.trim();
    let mut parts: Vec<&str> = value.split("://").skip(1).filter_map(password).collect();
    let mut wholes = Vec::new();
    if is_credential && value.contains('\n') {
        wholes = printed_forms(value);
        parts.extend(
            value
                .lines()
                .map(str::trim)
                .filter(|line| is_secret_line(line)),
        );
        let words = value.split(|c: char| c.is_whitespace() || "\"',\\".contains(c));
        parts.extend(words.filter(|word| has_random_run(word)));
    } else if is_credential && parts.is_empty() && !is_location(value) {
        parts.push(value);
        // `Bearer TOKEN` is often printed without its scheme.
        parts.extend(
            value
                .rsplit_once(' ')
                .map(|it| it.1)
                .filter(|word| has_random_run(word)),
        );
    }
    parts.extend(wholes.iter().map(String::as_str));
    parts.retain(|part| !is_ordinary(part));
    parts.sort_unstable();
    parts.dedup();
    parts.into_iter().map(String::from).collect()
}

/// Gives a value of several lines as it is printed: plainly, by a terminal, by an unquoted `echo`,
/// and in a JSON string.
fn printed_forms(value: &str) -> Vec<String> {
    // A PEM key is masked line by line, and its first and last lines say what was there.
    if value.starts_with(PEM_EDGE) {
        return Vec::new();
    }
    vec![
        value.to_owned(),
        value.replace('\n', "\r\n"),
        value.split_whitespace().collect::<Vec<_>>().join(" "),
        value.replace('\r', "\\r").replace('\n', "\\n"),
    ]
}

/// Tells whether one line of a longer value is a secret by itself. The lines of JSON, YAML or an
/// INI file are not, since other files have the same ones.
fn is_secret_line(line: &str) -> bool {
    let is_setting = line.starts_with(['"', '[', '{', '#'])
        || line.ends_with(':')
        || line.contains(": ")
        || line.contains(" = ");
    !is_setting && !line.starts_with(PEM_EDGE) && !is_location(line)
}

/// `rest` follows a URL's scheme. A token can also stand in the user's place.
fn password(rest: &str) -> Option<&str> {
    let authority = rest.split(|c: char| c == '/' || c.is_whitespace()).next()?;
    let (user, _) = authority.rsplit_once('@')?;
    match user.split_once(':') {
        Some((name, "" | "x-oauth-basic")) => Some(name).filter(|name| has_random_run(name)),
        Some((_, password)) => Some(password),
        None => Some(user).filter(|name| has_random_run(name)),
    }
}

fn is_location(value: &str) -> bool {
    let is_path = ["/", "~/", "./", "../"]
        .iter()
        .any(|start| value.starts_with(start));
    // One base64 key in 64 starts with a slash.
    let bytes = value.as_bytes();
    let is_key = bytes.len() >= 32
        && bytes.iter().all(is_base64)
        && has_both_cases(bytes)
        && !std::path::Path::new(value)
            .ancestors()
            .any(|above| above.parent().is_some() && above.exists());
    (is_path && !is_key) || (value.contains("://") && !has_random_run(value))
}

fn has_random_run(text: &str) -> bool {
    let mut runs = text
        .as_bytes()
        .split(|byte| !is_base64(byte) && !b"_-".contains(byte));
    runs.any(|run| run.len() >= SHORTEST_RANDOM && run.iter().any(u8::is_ascii_digit))
}

fn is_ordinary(text: &str) -> bool {
    let is_all = |test: fn(&u8) -> bool| {
        text.bytes()
            .skip(1)
            .all(|it| test(&it) || b"._- ".contains(&it))
    };
    let is_plain = is_all(u8::is_ascii_digit)
        || is_all(u8::is_ascii_lowercase)
        || is_all(u8::is_ascii_uppercase);
    let is_filler = text
        .bytes()
        .all(|byte| text.as_bytes().first() == Some(&byte));
    text.len() < SHORTEST || (text.len() < SHORTEST_PLAIN && is_plain) || is_filler
}

/// A name that holds one of these is a credential's.
const CREDENTIAL_PARTS: [&str; 7] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "APIKEY",
];
/// A name with one of these words between underscores is one too.
const CREDENTIAL_WORDS: [&str; 7] = ["KEY", "KEYS", "AUTH", "PASS", "PAT", "COOKIE", "DSN"];

pub fn is_credential(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let is_telling = |word: &str| CREDENTIAL_WORDS.contains(&word);
    CREDENTIAL_PARTS.iter().any(|part| name.contains(part)) || name.split('_').any(is_telling)
}
