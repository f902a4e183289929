//! Selects one value of a JSON output, as it was printed.

use std::fmt;
use std::ops::ControlFlow;

use serde::Deserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{ExpandError, Expansion, Source, first_chars, json_path};
use crate::store::archive::{Chunk, Position, Reader};
use crate::view::count;

/// The text is held in memory, though no tree is built from it.
pub(super) const MAX_BYTES: u64 = crate::view::MOST_SELECTABLE_BYTES;
/// How many members a shape or an error names, and how much of each key.
const LISTED_MEMBERS: usize = 50;
const KEY_CHARS: usize = 80;

pub(super) fn select(source: Source<'_>, path: &str) -> Result<Expansion, ExpandError> {
    let keys = json_path::parse(path)?;
    let document = read_all(source.reader)?;
    let mut value: &RawValue = serde_json::from_str(document.trim_start_matches('\u{feff}'))?;
    let mut parent = "$".to_owned();
    for key in keys {
        let mut found = None;
        each_member(value, &mut |name, member| {
            if name == key {
                found = Some(member);
            }
        })?;
        let Some(member) = found else {
            let shape = describe(value)?;
            return Err(ExpandError::NoSuchKey { key, parent, shape });
        };
        value = member;
        parent = format!("{parent}.{}", key.escape_debug());
    }

    let shown = first_chars(value.get(), source.limit_chars);
    if shown.len() == value.get().len() {
        return Ok(Expansion::new(shown.to_owned(), &[]));
    }
    let mut shape = String::new();
    let mut listed = 0;
    each_member(value, &mut |name, member| {
        listed += 1;
        if listed <= LISTED_MEMBERS {
            shape.push_str(&format!(
                "{:?}: {}\n",
                first_chars(name, KEY_CHARS),
                summarize(member)
            ));
        }
    })?;
    let size = summarize(value);
    let (text, remark) = match listed {
        0 => (
            shown,
            format!("{parent} is {size}, cut short; search shows the text round a match in it"),
        ),
        _ => {
            let members = format!(
                "{} of its {} members",
                listed.min(LISTED_MEMBERS),
                count(listed as u64)
            );
            let remark = format!(
                "{parent} is {size}, so this is the shape of {members}; add a key or index to json_path"
            );
            (first_chars(&shape, source.limit_chars), remark)
        }
    };
    Ok(Expansion::new(text.to_owned(), &[remark]))
}

fn read_all(reader: &Reader) -> Result<String, ExpandError> {
    let len = reader.end().offset;
    if len > MAX_BYTES {
        return Err(ExpandError::TooLargeForJson);
    }
    let mut all = Vec::with_capacity(len as usize);
    reader.scan(Position::default(), &mut |chunk| {
        let Chunk::Bytes(bytes) = chunk else {
            return ControlFlow::Break(());
        };
        all.extend_from_slice(bytes);
        ControlFlow::Continue(())
    })?;
    if (all.len() as u64) < len {
        return Err(ExpandError::Incomplete);
    }
    Ok(String::from_utf8(all)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

/// Gives a short value itself, and otherwise its kind and size.
fn summarize(value: &RawValue) -> String {
    let text = value.get();
    let kind = match text.as_bytes().first() {
        _ if text.len() <= KEY_CHARS && !text.contains('\n') => return text.to_owned(),
        Some(b'{') => "an object",
        Some(b'[') => "an array",
        Some(b'"') => "a string",
        _ => "a number",
    };
    format!("{kind} of {} bytes", count(text.len() as u64))
}

/// Says which keys a value has.
fn describe(value: &RawValue) -> serde_json::Result<String> {
    let (mut keys, mut members) = (Vec::new(), 0);
    each_member(value, &mut |name, _| {
        members += 1;
        if keys.len() < LISTED_MEMBERS {
            keys.push(format!("{:?}", first_chars(name, KEY_CHARS)));
        }
    })?;
    if members > keys.len() {
        keys.push(format!("and {} more", count((members - keys.len()) as u64)));
    }
    Ok(match members {
        0 => summarize(value),
        _ if value.get().starts_with('[') => format!("an array with indexes 0 to {}", members - 1),
        _ => format!("an object with keys {}", keys.join(", ")),
    })
}

/// Visits an object's members by key and an array's by index. Other values have none.
fn each_member<'j>(
    value: &'j RawValue,
    each: &mut dyn FnMut(&str, &'j RawValue),
) -> serde_json::Result<()> {
    if !value.get().starts_with(['{', '[']) {
        return Ok(());
    }
    serde_json::Deserializer::from_str(value.get()).deserialize_any(Members(each))
}

struct Members<'a, 'j>(&'a mut dyn FnMut(&str, &'j RawValue));

impl<'j> Visitor<'j> for Members<'_, 'j> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'j>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((key, member)) = map.next_entry::<String, _>()? {
            self.0(&key, member);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'j>>(self, mut items: A) -> Result<(), A::Error> {
        let mut index = 0_u64;
        while let Some(member) = items.next_element()? {
            self.0(&index.to_string(), member);
            index += 1;
        }
        Ok(())
    }
}
