//! The shape of a JSON value too large to show, read as it streams past.

use super::count;

/// `expand` follows a `json_path` in output up to this size.
pub const MOST_SELECTABLE_BYTES: u64 = 16 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const DEEPEST_SHOWN: usize = 4;
const MOST_KEYS: usize = 12;
const LONGEST_KEY: usize = 40;
const LONGEST_SHAPE: usize = 600;
const DEEPEST: usize = 512;

/// An outline follows brackets and strings, and leaves it to `expand` to check the rest of the
/// grammar.
#[derive(Default)]
pub struct Outline {
    open: Vec<Container>,
    shape: Vec<u8>,
    /// This is the way to the longest array's first item, with that array's length; failing that, a
    /// key.
    example: Option<(u64, String)>,
    bytes: u64,
    mark_bytes: usize,
    string: Option<Vec<u8>>,
    is_escaped: bool,
    has_ended: bool,
    is_broken: bool,
}

struct Container {
    is_array: bool,
    items: u64,
    awaits_item: bool,
    is_shown: bool,
    /// The container's own text starts here in the shape.
    start: usize,
    /// Only a few keys, and no index, lead to the container.
    is_near_top: bool,
    /// This is the container's latest key as a step of a path, if it is near the top and the key
    /// was read whole.
    step: Option<String>,
}

impl Container {
    fn shows_item(&self) -> bool {
        self.is_shown && self.items <= if self.is_array { 1 } else { MOST_KEYS as u64 }
    }
}

impl Outline {
    pub fn is_plausible(&self) -> bool {
        !self.is_broken
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        let mut rest = bytes;
        while self.bytes == self.mark_bytes as u64
            && !rest.is_empty()
            && rest.first() == BYTE_ORDER_MARK.get(self.mark_bytes)
        {
            self.mark_bytes += 1;
            self.bytes += 1;
            rest = &rest[1..];
        }
        self.bytes += rest.len() as u64;
        while let Some((&byte, later)) = rest.split_first().filter(|_| !self.is_broken) {
            rest = later;
            match &mut self.string {
                Some(_) if byte == b'"' && !self.is_escaped => self.end_string(),
                Some(text) => {
                    self.is_escaped = byte == b'\\' && !self.is_escaped;
                    self.is_broken = byte == b'\n';
                    if text.len() < LONGEST_KEY {
                        text.push(byte);
                    }
                }
                None if byte.is_ascii_whitespace() => {}
                None => self.token(byte),
            }
        }
    }

    fn token(&mut self, byte: u8) {
        let is_shown = self.open.len() < DEEPEST_SHOWN && self.shape.len() < LONGEST_SHAPE;
        if let Some(outer) = self
            .open
            .last_mut()
            .filter(|outer| outer.awaits_item && !matches!(byte, b']' | b'}'))
        {
            outer.items += 1;
            outer.awaits_item = !outer.is_array;
        }
        let shows_item = self.open.last().is_none_or(Container::shows_item);
        match byte {
            b'{' | b'[' if !self.has_ended && self.open.len() < DEEPEST => {
                if shows_item && self.open.last().is_some_and(|outer| !outer.is_array) {
                    self.shape.extend(b": ");
                }
                let is_near_top = self.open.len() < DEEPEST_SHOWN
                    && self.open.last().is_none_or(|outer| outer.step.is_some());
                let start = self.shape.len();
                self.shape.extend(shows_item.then_some(byte));
                self.open.push(Container {
                    is_array: byte == b'[',
                    items: 0,
                    awaits_item: true,
                    is_shown: shows_item && is_shown,
                    start,
                    is_near_top,
                    step: None,
                });
            }
            _ if self.open.is_empty() => self.is_broken = true,
            b'}' | b']' => self.close(byte),
            b',' => self
                .open
                .last_mut()
                .into_iter()
                .for_each(|outer| outer.awaits_item = true),
            b'"' => self.string = Some(Vec::new()),
            _ => self.is_broken = !b":0123456789+-.eEtrufalsn".contains(&byte),
        }
    }

    fn end_string(&mut self) {
        let text = self.string.take().unwrap_or_default();
        let is_full = self.shape.len() >= LONGEST_SHAPE;
        if let Some(outer) = self.open.last_mut().filter(|outer| outer.awaits_item) {
            outer.awaits_item = false;
            outer.is_shown &= !is_full;
            outer.step = outer.is_near_top.then(|| path_step(&text)).flatten();
            if outer.shows_item() {
                let key = String::from_utf8_lossy(&text).replace(char::is_control, "?");
                let comma = if outer.items > 1 { ", " } else { "" };
                let more = if text.len() < LONGEST_KEY { "" } else { "…" };
                self.shape.extend([comma, &key, more].concat().bytes());
            }
            if self.example.is_none() {
                self.example = self.open[0].step.clone().map(|step| (0, step));
            }
        }
    }

    fn close(&mut self, byte: u8) {
        let Some(closed) = self.open.pop() else {
            return;
        };
        self.is_broken = closed.is_array != (byte == b']');
        self.has_ended = self.open.is_empty();
        let longest = self.example.as_ref().map_or(0, |(items, _)| *items);
        if closed.is_array && closed.is_near_top && closed.items > longest {
            let steps = self.open.iter().filter_map(|outer| outer.step.as_deref());
            let path = steps.chain(["0"]).collect::<Vec<_>>().join(".");
            self.example = Some((closed.items, path));
        }
        if self.shape.len() == closed.start {
            return;
        }
        if closed.is_array {
            let what = match closed.items {
                _ if self.shape.len() > closed.start + 1 => "× ",
                1 => "item",
                _ => "items",
            };
            let length = format!("{} {what}", count(closed.items));
            self.shape
                .splice(closed.start + 1..closed.start + 1, length.bytes());
        } else if closed.items > 0 && !closed.shows_item() {
            self.shape.extend(" …".bytes());
        }
        self.shape.push(byte);
    }

    /// Returns the shape and how to select from it, if all that was fed is one value.
    pub fn describe(&self) -> Option<String> {
        let shape = String::from_utf8_lossy(&self.shape);
        let advice = match &self.example {
            _ if self.bytes > MOST_SELECTABLE_BYTES => "search".to_owned(),
            Some((_, path)) => format!("json_path={path}"),
            None => "json_path=$".to_owned(),
        };
        (self.has_ended && !self.is_broken)
            .then(|| format!("JSON of shape {shape} · select with expand {advice}"))
    }
}

/// `key` is as it was printed, so quoting it keeps its escapes right.
fn path_step(key: &[u8]) -> Option<String> {
    let key = str::from_utf8(key).ok()?;
    let is_bare = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    (key.len() < LONGEST_KEY && !key.contains(char::is_control)).then(|| match is_bare {
        true => key.to_owned(),
        false => format!("\"{key}\""),
    })
}
