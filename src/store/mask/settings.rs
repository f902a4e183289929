//! Finds the secrets in a file of settings, by their names, as in the environment.
//!
//! It reads `NAME=VALUE`, `name: value` and `<name>value</name>`, which covers dotenv, INI, properties,
//! and the flat parts of TOML, YAML and XML. A stricter reader would give up at a file's first oddity.

use super::{is_credential, secret_parts};

/// A name that ends in one of these, such as `AUTH_DOMAIN`, holds what the project's code spells out too.
#[rustfmt::skip]
const ABOUT_A_SECRET: [&str; 24] = [
    "DOMAIN", "HOST", "PROVIDER", "TYPE", "NAME", "MODE", "ALGORITHM", "ISSUER", "AUDIENCE",
    "HEADER", "PREFIX", "USER", "USERNAME", "REGION", "FILE", "BACKEND", "MODEL", "HASHER", "CLASS",
    "EMAIL", "PATH", "TOKENIZER", "METHOD", "SCOPE",
];

pub fn secrets_in(text: &str) -> Vec<String> {
    let text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let settings = match text.trim_start().starts_with('<') {
        true => elements(&text),
        false => assignments(&text),
    };
    // Such a value only names a variable.
    let own = settings
        .into_iter()
        .filter(|(_, value)| !value.starts_with("${"));
    let parts = own.flat_map(|(name, value)| {
        let name = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let last = name.rsplit('_').next().unwrap_or_default();
        let is_about_one = ABOUT_A_SECRET
            .iter()
            .any(|it| last.eq_ignore_ascii_case(it));
        secret_parts(value, is_credential(&name) && !is_about_one)
    });
    parts.collect()
}

fn assignments(text: &str) -> Vec<(&str, &str)> {
    let (mut found, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        // npm's names hold a URL, and so only a colon with a space after it counts.
        let mark = [line.find('='), line.find(": ")]
            .into_iter()
            .flatten()
            .min();
        let Some(mark) = mark else {
            rest = after;
            continue;
        };
        // A secret in a line that was commented out is still one.
        let name = line[..mark]
            .trim_end()
            .rsplit([' ', '\t', ':'])
            .next()
            .unwrap_or_default();
        let value = line[mark + 1..].trim_start();
        let from_value = &rest[line.len() - value.len()..];
        rest = after;
        match quoted(from_value) {
            Some(inside) => {
                found.push((name, inside));
                let beyond = &from_value[inside.len() + 1..];
                rest = beyond.split_once('\n').map_or("", |it| it.1);
            }
            None => found.push((name, value.split(" #").next().unwrap_or(value))),
        }
    }
    found
}

/// Gives what stands between the quotes that a text starts with, which may span lines.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|it| "\"'`".contains(*it))?;
    let inside = &text[1..];
    let mut ends = inside.match_indices(quote).map(|(at, _)| at);
    let end = ends.find(|&at| quote != '"' || !inside[..at].ends_with('\\'))?;
    // A quote that was never closed must not swallow the settings below it.
    let line_rest = inside[end + 1..]
        .split('\n')
        .next()
        .unwrap_or_default()
        .trim();
    let is_closed =
        !inside[..end].contains('\n') || line_rest.is_empty() || line_rest.starts_with('#');
    is_closed.then(|| &inside[..end])
}

/// Maven gives an HTTP header as a `name` and then a `value`.
fn elements(text: &str) -> Vec<(&str, &str)> {
    let mut last_name = "";
    let leaves = text.split('<').filter_map(|it| it.split_once('>'));
    let named = leaves.map(|(tag, value)| match tag {
        "name" => (tag, std::mem::replace(&mut last_name, value)),
        "value" => (last_name, value),
        _ => (tag, value),
    });
    named.collect()
}

#[cfg(test)]
mod tests {
    use super::secrets_in;

    #[test]
    fn a_secret_is_found_however_it_is_written() {
        for text in [
            "API_TOKEN=S3cret-value",
            "\u{feff}api_token = S3cret-value \r\n",
            "A=\"open\nexport API_TOKEN=\"S3cret-value\" # live",
            "# OLD_KEY='S3cret-value'",
            "DB_PASSWORD=S3cret-value # live",
            "DATABASE_URL=postgres://app:S3cret-value@db/app",
            "//registry.example/:_authToken=S3cret-value",
            "npmAuthToken: \"S3cret-value\"",
            "gpr.key=S3cret-value",
            "<settings><server><username>ada-lovelace</username><password>S3cret-value</password>",
            "<a><name>Private-Token</name>\n<value>S3cret-value</value></a>",
        ] {
            assert_eq!(secrets_in(text), ["S3cret-value"], "{text}");
        }
        let lines = secrets_in("SIGNING_KEY=\"first-L1ne-of-it\nsecond-L1ne-of-it\"\nPORT=8080");
        assert!(lines.contains(&"second-L1ne-of-it".to_owned()), "{lines:?}");
        let plain = "AUTH_DOMAIN=Db1.example.com\nTOKEN=${NPM_TOKEN_2}\nAUTH=true\nKEY_FILE=./Keys/1.pem\nKEY=\"\n=";
        assert_eq!(secrets_in(plain), [""; 0]);
    }
}
