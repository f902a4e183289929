//! Finds the place in a source file that a line names, however its tool writes one.

/// Only this much of a line is read.
const READ_BYTES: usize = 400;
/// One of these stands between a file's name and its line number.
const JOINTS: [&str; 7] = [":", ":[", "(", "\", line ", " line ", " on line ", ":line "];
/// These end the name of a host, whose port looks like a line number.
const DOMAINS: [&str; 6] = ["com", "org", "net", "io", "dev", "local"];
/// A path with one of these is not the project's own code.
const LIBRARIES: [&str; 13] = [
    "node_modules/",
    "node_modules\\",
    "site-packages",
    "dist-packages",
    "lib/python",
    "/usr/lib/",
    "/usr/include/",
    "/usr/local/",
    "/rustc/",
    "/.cargo/",
    "/.rustup/",
    "/pkg/mod/",
    "/gems/",
];

#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// This is empty where the file is named in a heading above.
    pub file: &'a [u8],
    /// This is the line number, with the column if there is one.
    pub position: &'a [u8],
    pub before: &'a [u8],
    pub after: &'a [u8],
}

impl Place<'_> {
    pub fn is_in_library(&self) -> bool {
        LIBRARIES.iter().any(|part| contains(self.file, part))
    }
}

/// Both texts are short, so a searcher would take longer to build than to use.
pub fn contains(text: &[u8], part: &str) -> bool {
    let part = part.as_bytes();
    let last = part.len() - 1;
    text.windows(part.len())
        .any(|it| it[0] == part[0] && it[last] == part[last] && it == part)
}

pub fn find(text: &[u8]) -> Option<Place<'_>> {
    let text = &text[..text.len().min(READ_BYTES)];
    under_heading(text).or_else(|| memchr::memchr_iter(b'.', text).find_map(|dot| at(text, dot)))
}

/// Reads the place whose file has its extension at this dot.
fn at(text: &[u8], dot: usize) -> Option<Place<'_>> {
    let letters = text[dot + 1..].iter();
    let end = dot + 1 + letters.take_while(|it| it.is_ascii_alphanumeric()).count();
    let extension = &text[dot + 1..end];
    if !extension.first()?.is_ascii_alphabetic()
        || extension.len() > 7
        || DOMAINS.iter().any(|it| it.as_bytes() == extension)
    {
        return None;
    }
    let (position, after) = JOINTS.iter().find_map(|&joint| {
        let (position, after) = split_position(text[end..].strip_prefix(joint.as_bytes())?)?;
        // `a.ts(3,14): ` is a place, and `list.get(3)` is a call.
        let is_closed = match joint {
            "(" => after.starts_with(b"):"),
            ":[" => after.starts_with(b"]"),
            _ => true,
        };
        is_closed.then_some((position, after))
    })?;
    let ends_path = |byte: &u8| byte.is_ascii_whitespace() || b"(\"'<=`".contains(byte);
    let start = text[..dot]
        .iter()
        .rposition(ends_path)
        .map_or(0, |at| at + 1);
    let file = &text[start..end];
    let is_address = contains(file, "://") && !file.starts_with(b"file:");
    (!is_address).then(|| Place {
        file: file.strip_prefix(b"./").unwrap_or(file),
        position,
        before: &text[..start],
        after,
    })
}

/// Reads `  12:5  message`, as linters list a file's problems under its name.
fn under_heading(text: &[u8]) -> Option<Place<'_>> {
    let (position, after) = split_position(text.strip_prefix(b" ")?.trim_ascii_start())?;
    (position.contains(&b':') && after.starts_with(b"  ")).then_some(Place {
        file: b"",
        position,
        before: b"",
        after,
    })
}

fn split_position(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let digits = |text: &[u8]| text.iter().take_while(|it| it.is_ascii_digit()).count();
    let line = digits(text);
    let column = match &text[line..] {
        [b':' | b',', rest @ ..] if digits(rest) > 0 => 1 + digits(rest),
        _ => 0,
    };
    (line > 0).then(|| text.split_at(line + column))
}
