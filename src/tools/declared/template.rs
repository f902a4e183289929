//! The template of one argument: literal text and `{field}` placeholders.

use std::collections::BTreeMap;

use super::Mistake;

const LONGEST_NAME: usize = 128;

/// The texts of each field that has a value: one for a scalar, any number for an array.
pub(super) type Values<'a> = BTreeMap<&'a str, Vec<String>>;

#[derive(Debug)]
enum Piece {
    Literal(String),
    Field(String),
}

#[derive(Debug)]
pub(super) struct Template {
    pub source: String,
    pieces: Vec<Piece>,
}

/// Tools and fields are named alike.
pub(super) fn is_name(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    (1..=LONGEST_NAME).contains(&text.len()) && text.bytes().all(is_allowed)
}

impl Template {
    pub fn parse(source: &str) -> Result<Self, Mistake> {
        let mistake = || Mistake::Template(source.to_owned());
        let (mut pieces, mut literal, mut rest) = (Vec::new(), String::new(), source);
        while let Some(at) = rest.find(['{', '}']) {
            literal.push_str(&rest[..at]);
            rest = &rest[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                literal.push_str(&rest[..1]);
                rest = &rest[2..];
                continue;
            }
            let (name, after) = (rest.strip_prefix('{'))
                .and_then(|inner| inner.split_once('}'))
                .filter(|(name, _)| is_name(name))
                .ok_or_else(mistake)?;
            pieces.push(Piece::Literal(std::mem::take(&mut literal)));
            pieces.push(Piece::Field(name.to_owned()));
            rest = after;
        }
        pieces.push(Piece::Literal(literal + rest));
        Ok(Self {
            source: source.to_owned(),
            pieces,
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Field(name) => Some(name.as_str()),
            Piece::Literal(_) => None,
        })
    }

    /// Says whether one of these fields comes first, or after nothing but a literal directory.
    pub fn starts_path_with(&self, fields: &[String]) -> bool {
        matches!(&self.pieces[..], [Piece::Literal(before), Piece::Field(first), ..]
            if fields.contains(first) && (before.is_empty() || before.ends_with('/')))
    }

    /// Gives one argument for each item of its array, and none if a field has no value. At most one
    /// of its fields may be an array.
    pub fn render(&self, values: &Values<'_>) -> Vec<String> {
        let texts = |name: &str| values.get(name).map_or(&[][..], Vec::as_slice);
        let mut counts = self.fields().map(|name| texts(name).len());
        let count = counts.find(|&count| count != 1).unwrap_or(1);
        let argument = |item: usize| {
            let parts = self.pieces.iter().map(|piece| match piece {
                Piece::Literal(text) => Some(text.as_str()),
                Piece::Field(name) => match texts(name) {
                    [only] => Some(only.as_str()),
                    items => items.get(item).map(String::as_str),
                },
            });
            parts.collect::<Option<String>>()
        };
        (0..count).filter_map(argument).collect()
    }
}
