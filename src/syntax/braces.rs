//! Brace expansion.

use std::cell::Cell;

use super::{MAX_DEPTH, Part, Word};

/// One expansion may look at this many pieces and bytes. That bounds its time and memory.
const MAX_WORK: usize = 4 << 20;

/// Copying a part costs this much, besides its text.
const PART_WORK: usize = 16;

#[derive(Clone, Copy)]
enum Piece<'a> {
    Unquoted(char),
    Other(&'a Part),
}

use Piece::{Other, Unquoted};

impl Word {
    /// Tells whether bash would expand braces in this word, or they are too intricate to tell.
    pub fn has_braces(&self) -> bool {
        let has = |wanted: &str| self.unquoted_texts().any(|text| text.contains(wanted));
        if !has("{") || !has("}") || !(has(",") || has("..")) {
            return false;
        }
        let pieces = self.pieces();
        let expander = Expander::new(0, 16 * pieces.len() + 1024);
        !matches!(expander.first_group(&pieces), Some(None))
    }

    /// Returns the words that bash makes of this one, without those that come out empty and
    /// unquoted. None if there would be more than `most`, or they are too large or intricate to
    /// work out.
    pub fn expand_braces(&self, most: usize) -> Option<Vec<Word>> {
        if !self.has_braces() {
            return (most > 0).then(|| vec![self.clone()]);
        }
        let expander = Expander::new(most, MAX_WORK);
        let mut words = Vec::new();
        for pieces in expander.expand(&self.pieces(), 0)? {
            if !pieces.is_empty() {
                let (parts, span) = (expander.join(&pieces, self)?, self.span.clone());
                words.push(Word { parts, span });
            }
        }
        Some(words)
    }

    fn pieces(&self) -> Vec<Piece<'_>> {
        let mut pieces = Vec::new();
        for part in &self.parts {
            match part {
                Part::Text {
                    text,
                    is_quoted: false,
                } => pieces.extend(text.chars().map(Unquoted)),
                other => pieces.push(Other(other)),
            }
        }
        pieces
    }
}

/// Each method gives None when a limit is passed.
struct Expander {
    most: usize,
    work_left: Cell<usize>,
}

type Expansions<'a> = Vec<Vec<Piece<'a>>>;

impl Expander {
    fn new(most: usize, work: usize) -> Self {
        let work_left = Cell::new(work);
        Self { most, work_left }
    }

    fn spend(&self, work: usize) -> Option<()> {
        self.work_left.set(self.work_left.get().checked_sub(work)?);
        Some(())
    }

    /// Returns the indices of the first pair of braces with a `,` or `..` of their own.
    fn first_group(&self, pieces: &[Piece]) -> Option<Option<(usize, usize)>> {
        for open in 0..pieces.len() {
            match pieces[open..] {
                [Unquoted('{'), Unquoted('}'), ..] if open == 0 => continue,
                [Unquoted('{'), ..] => {}
                _ => continue,
            }
            let (mut depth, mut is_divided) = (0usize, false);
            for index in open + 1..pieces.len() {
                self.spend(1)?;
                match pieces[index..] {
                    [Unquoted('}'), ..] if depth == 0 && is_divided => {
                        return Some(Some((open, index)));
                    }
                    [Unquoted('}'), ..] => depth = depth.saturating_sub(1),
                    [Unquoted('{'), ..] => depth += 1,
                    [Unquoted('.'), Unquoted('.'), Unquoted('}'), ..] => {}
                    [Unquoted(','), ..] | [Unquoted('.'), Unquoted('.'), ..] => {
                        is_divided |= depth == 0;
                    }
                    _ => {}
                }
            }
        }
        Some(None)
    }

    fn expand<'a>(&self, mut rest: &[Piece<'a>], depth: usize) -> Option<Expansions<'a>> {
        if depth > MAX_DEPTH {
            return None;
        }
        let mut words = vec![Vec::new()];
        while let Some((open, close)) = self.first_group(rest)? {
            let choices = self.choices(&rest[open..=close], depth)?;
            if words.len().checked_mul(choices.len())? > self.most {
                return None;
            }
            let mut longer = Vec::new();
            for word in &words {
                for choice in &choices {
                    self.spend(1 + word.len() + open + choice.len())?;
                    longer.push([word, &rest[..open], choice].concat());
                }
            }
            (words, rest) = (longer, &rest[close + 1..]);
        }
        for word in &mut words {
            self.spend(rest.len())?;
            word.extend(rest);
        }
        Some(words)
    }

    fn choices<'a>(&self, group: &[Piece<'a>], depth: usize) -> Option<Expansions<'a>> {
        let inside = &group[1..group.len() - 1];
        if !inside.iter().any(|piece| matches!(piece, Unquoted(','))) {
            return match Sequence::read(inside) {
                Some(sequence) => self.sequence(&sequence),
                // With a quoted comma bash drops the braces, with an escaped one it keeps them.
                None if inside.iter().any(may_hold_comma) => None,
                None => Some(vec![group.to_vec()]),
            };
        }
        let (mut choices, mut open_braces) = (Vec::new(), 0usize);
        let is_divider = |piece: &Piece| {
            match piece {
                Unquoted('{') => open_braces += 1,
                Unquoted('}') => open_braces = open_braces.saturating_sub(1),
                _ => {}
            }
            open_braces == 0 && matches!(piece, Unquoted(','))
        };
        for choice in inside.split(is_divider) {
            choices.extend(self.expand(choice, depth + 1)?);
            if choices.len() > self.most {
                return None;
            }
        }
        Some(choices)
    }

    fn sequence<'a>(&self, sequence: &Sequence) -> Option<Expansions<'a>> {
        let Sequence {
            first,
            last,
            step,
            width,
        } = *sequence;
        let count = usize::try_from((last - first).abs() / step + 1).ok()?;
        if count > self.most {
            return None;
        }
        self.spend(count.checked_mul(PART_WORK + width.unwrap_or(0))?)?;
        let step = step * (last - first).signum();
        let item = |index: usize| {
            let value = first + step * index as i128;
            match width {
                Some(width) => {
                    let (sign, digits) =
                        (if value < 0 { "-" } else { "" }, value.abs().to_string());
                    let zeros = "0".repeat(width.saturating_sub(sign.len() + digits.len()));
                    Some(
                        [sign, &zeros, &digits]
                            .concat()
                            .chars()
                            .map(Unquoted)
                            .collect(),
                    )
                }
                // Between `Z` and `a` lie a backslash and a backtick, which bash goes on to obey.
                None if matches!(value as u8, b'\\' | b'`') => None,
                None => Some(vec![Unquoted(char::from(value as u8))]),
            }
        };
        (0..count).map(item).collect()
    }

    fn join(&self, pieces: &[Piece], source: &Word) -> Option<Vec<Part>> {
        let mut parts: Vec<Part> = Vec::new();
        let mut buffer = [0; 4];
        for piece in pieces {
            let (more, is_quoted) = match piece {
                Unquoted(character) => (&*character.encode_utf8(&mut buffer), false),
                Other(Part::Text { text, is_quoted }) => (text.as_str(), *is_quoted),
                Other(part) => {
                    self.spend(PART_WORK + source.span.len())?;
                    if ends_in_dollar(&parts) {
                        return None;
                    }
                    parts.push((*part).clone());
                    continue;
                }
            };
            // Bash expands the result as text, so `{$,}{x}` makes an expansion that no part shows.
            if ends_in_dollar(&parts) && !more.starts_with(['/', '.', ',', '}']) {
                return None;
            }
            self.spend(more.len())?;
            match parts.last_mut() {
                Some(Part::Text {
                    text,
                    is_quoted: was_quoted,
                }) if *was_quoted == is_quoted => {
                    text.push_str(more);
                }
                _ => {
                    self.spend(PART_WORK)?;
                    let text = more.to_owned();
                    parts.push(Part::Text { text, is_quoted });
                }
            }
        }
        Some(parts)
    }
}

fn ends_in_dollar(parts: &[Part]) -> bool {
    matches!(parts.last(), Some(Part::Text { text, is_quoted: false }) if text.ends_with('$'))
}

fn may_hold_comma(piece: &Piece) -> bool {
    matches!(piece, Other(Part::Text { text, .. }) if text.contains(','))
}

/// A sequence is `{first..last..step}`.
struct Sequence {
    first: i128,
    last: i128,
    /// The step is positive.
    step: i128,
    /// Numbers are padded to this width. Letters have none.
    width: Option<usize>,
}

impl Sequence {
    fn read(pieces: &[Piece]) -> Option<Self> {
        let text: String = (pieces.iter())
            .map(|piece| match piece {
                Unquoted(character) => Some(*character),
                Other(_) => None,
            })
            .collect::<Option<_>>()?;
        let number = |text: &str| text.parse::<i64>().ok().map(i128::from);
        let mut fields = text.splitn(3, "..");
        let (first, last) = (fields.next()?, fields.next()?);
        let step = fields.next().map_or(Some(1), number)?.abs().max(1);
        let (first, last, width) = match (first.as_bytes(), last.as_bytes()) {
            (&[first], &[last]) if first.is_ascii_alphabetic() && last.is_ascii_alphabetic() => {
                (first.into(), last.into(), None)
            }
            _ => {
                let is_padded =
                    |text: &str| matches!(text.as_bytes(), [b'0', _, ..] | [b'-', b'0', _, ..]);
                let is_padded = is_padded(first) || is_padded(last);
                let width = if is_padded {
                    first.len().max(last.len())
                } else {
                    0
                };
                (number(first)?, number(last)?, Some(width))
            }
        };
        Some(Self {
            first,
            last,
            step,
            width,
        })
    }
}
