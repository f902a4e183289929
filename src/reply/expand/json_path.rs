//! Reads a path such as `data.items.0` or `$.a[0]["b.c"]` as a list of keys.

use super::ExpandError;

/// Each step reads its value once, so this bounds the time too.
pub(super) const MAX_STEPS: usize = 64;

/// An array's index is a key like any other.
pub(super) fn parse(path: &str) -> Result<Vec<String>, ExpandError> {
    let mut rest = path.trim();
    if rest == "$" || rest.starts_with("$.") || rest.starts_with("$[") {
        rest = &rest[1..];
    }
    let mut keys = Vec::new();
    while !matches!(rest, "" | ".") {
        let step = rest.strip_prefix('.').unwrap_or(rest);
        let (key, after) = next_key(step).ok_or_else(|| ExpandError::Path(path.to_owned()))?;
        if keys.len() == MAX_STEPS {
            return Err(ExpandError::PathTooLong);
        }
        keys.push(key);
        rest = after;
    }
    Ok(keys)
}

fn next_key(text: &str) -> Option<(String, &str)> {
    let (key, rest) = if let Some(inside) = text.strip_prefix("['") {
        inside.split_once("']")?
    } else if text.starts_with("[\"") {
        let (key, rest) = quoted(&text[1..])?;
        return Some((key, rest.strip_prefix(']')?));
    } else if text.starts_with('"') {
        return quoted(text);
    } else if let Some(inside) = text.strip_prefix('[') {
        inside.split_once(']')?
    } else {
        text.split_at(text.find(['.', '[']).unwrap_or(text.len()))
    };
    (!key.is_empty()).then(|| (key.to_owned(), rest))
}

fn quoted(text: &str) -> Option<(String, &str)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let key = strings.next()?.ok()?;
    Some((key, &text[strings.byte_offset()..]))
}
