//! Words and their quoting.

use super::super::{Part, Word};
use super::cursor::is_metacharacter;
use super::{Cause, MAX_DEPTH, Parsed, Parser, ansi_c, failure, push};

/// A `Context` is where text stands, which decides what ends it and what quotes mean in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Word,
    /// The text is the right side of `=~`.
    Regex,
    /// The text is in the parentheses of an extended glob or a regex.
    Pattern,
    DoubleQuotes,
    /// The text is in double quotes inside `Arithmetic`, `Subscript` or a quoted `Operand`.
    InnerQuotes,
    Heredoc,
    /// The text is in single quotes that do not protect what is in them.
    WeakQuotes,
    /// The text is what follows the operator in `${…}`.
    Operand {
        is_quoted: bool,
        is_pattern: bool,
    },
    /// The text runs up to `)`.
    Arithmetic,
    /// The text runs up to `]`.
    Subscript,
}

impl Context {
    /// Expansions are neither split nor globbed here.
    pub(super) fn is_quoted(self) -> bool {
        match self {
            Self::Word | Self::Regex | Self::Pattern => false,
            Self::Operand { is_quoted, .. } => is_quoted,
            _ => true,
        }
    }

    /// Quote characters are only text here.
    fn is_string(self) -> bool {
        matches!(
            self,
            Self::DoubleQuotes | Self::InnerQuotes | Self::Heredoc | Self::WeakQuotes
        )
    }

    fn has_strong_quotes(self) -> bool {
        !self.is_quoted() || matches!(self, Self::Operand { is_pattern, .. } if is_pattern)
    }

    fn has_quoted_text(self) -> bool {
        !self.has_strong_quotes() && !matches!(self, Self::Arithmetic | Self::Subscript)
    }

    fn brackets(self) -> Option<(u8, u8)> {
        match self {
            Self::Pattern | Self::Arithmetic => Some((b'(', b')')),
            Self::Subscript => Some((b'[', b']')),
            _ => None,
        }
    }

    fn ends_at(self, byte: u8) -> bool {
        match self {
            Self::Word => is_metacharacter(byte),
            Self::Regex => is_metacharacter(byte) && byte != b'|',
            Self::DoubleQuotes | Self::InnerQuotes => byte == b'"',
            Self::Operand { .. } => byte == b'}',
            _ => false,
        }
    }

    /// Returns false only for a byte that is plain text here.
    fn may_be_special(self, byte: u8) -> bool {
        match byte {
            b'\\' | b'$' | b'`' | b'"' => true,
            _ if self.is_string() => false,
            b'\'' | b'[' | b']' | b'}' => true,
            _ => is_metacharacter(byte),
        }
    }
}

impl Parser<'_> {
    pub(super) fn word(&mut self) -> Parsed<Word> {
        if !self.is_at_word() {
            return self.unexpected("a word");
        }
        self.word_in(Context::Word)
    }

    pub(super) fn word_in(&mut self, context: Context) -> Parsed<Word> {
        let (start, mut parts) = (self.position, Vec::new());
        self.scan(&mut parts, context)?;
        self.finish_word(parts, start)
    }

    pub(super) fn finish_word(&mut self, parts: Vec<Part>, start: usize) -> Parsed<Word> {
        self.count_node()?;
        let span = self.span_from(start);
        Ok(Word { parts, span })
    }

    pub(super) fn add(&mut self, parts: &mut Vec<Part>, part: Part) -> Parsed<()> {
        push(parts, part);
        self.count_node()
    }

    pub(super) fn add_text(
        &mut self,
        parts: &mut Vec<Part>,
        more: &str,
        is_quoted: bool,
    ) -> Parsed<()> {
        if let Some(Part::Text {
            text,
            is_quoted: was_quoted,
        }) = parts.last_mut()
            && *was_quoted == is_quoted
        {
            text.push_str(more);
            return Ok(());
        }
        let text = more.to_owned();
        self.add(parts, Part::Text { text, is_quoted })
    }

    /// Reads up to what ends `context`, or to the end of the text.
    pub(super) fn scan(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        let mut open_brackets = 0usize;
        while let Some(byte) = self.peek() {
            match byte {
                b'\\' => self.escape(parts, context)?,
                b'$' => self.dollar(parts, context)?,
                b'`' => self.backticks(parts, context)?,
                b'\'' if !context.is_string() => self.single_quotes(parts, context)?,
                b'"' if !context.is_string() => self.double_quotes(parts, context)?,
                b'<' | b'>' if context.has_strong_quotes() && self.is_at_word() => {
                    self.process(parts, byte == b'>')?;
                }
                b'(' if context == Context::Regex
                    || (context == Context::Word && self.is_at_extended_glob(parts)) =>
                {
                    self.pattern(parts)?;
                }
                b'}' if context == Context::Subscript => return self.unexpected("`]`"),
                _ if context.ends_at(byte) => break,
                _ => {
                    match context.brackets() {
                        Some(_) if open_brackets > MAX_DEPTH => return self.fail(Cause::TooDeep),
                        Some((open, _)) if byte == open => open_brackets += 1,
                        Some((_, close)) if byte == close && open_brackets == 0 => break,
                        Some((_, close)) if byte == close => open_brackets -= 1,
                        _ => {}
                    }
                    self.plain_text(parts, context)?;
                }
            }
        }
        Ok(())
    }

    fn plain_text(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        let rest = self.rest();
        let length = (rest.bytes().skip(1))
            .position(|byte| context.may_be_special(byte))
            .map_or(rest.len(), |index| index + 1);
        self.position += length;
        self.add_text(parts, &rest[..length], context.has_quoted_text())
    }

    /// `name+()` defines a function.
    fn is_at_extended_glob(&mut self, parts: &[Part]) -> bool {
        matches!(parts.last(), Some(Part::Text { text, is_quoted: false })
            if text.ends_with(['?', '*', '+', '@', '!']))
            && !self.is_at("()")
    }

    fn pattern(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        self.position += 1;
        let (start, irregularities) = (self.position, self.irregularities);
        self.add_text(parts, "(", false)?;
        self.scan(parts, Context::Pattern)?;
        self.check_brackets(start, irregularities, *b"()")?;
        self.close(")", start - 1, "`(`")?;
        self.add_text(parts, ")", false)
    }

    pub(super) fn close(&mut self, token: &str, start: usize, name: &'static str) -> Parsed<()> {
        if self.eat(token) {
            return Ok(());
        }
        Err(failure(start, Cause::Unclosed(name)))
    }

    fn escape(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        let rest = self.rest();
        let Some(escaped) = rest[1..].chars().next() else {
            self.position += 1;
            return self.add_text(parts, "\\", true);
        };
        let is_removed = match escaped {
            '$' | '`' | '\\' => true,
            '"' => context != Context::Heredoc,
            '}' => !context.is_string(),
            _ => !context.has_quoted_text(),
        };
        let length = 1 + escaped.len_utf8();
        self.position += length;
        self.add_text(parts, &rest[usize::from(is_removed)..length], true)
    }

    fn single_quotes(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        let (text, start) = (self.text, self.position + 1);
        let Some(end) = text[start..].find('\'').map(|length| start + length) else {
            return self.fail(Cause::Unclosed("`'`"));
        };
        if context.has_strong_quotes() {
            self.add_text(parts, &text[start..end], true)?;
        } else {
            let quote = if context.has_quoted_text() { "'" } else { "" };
            self.add_text(parts, quote, true)?;
            (self.text, self.position) = (&text[..end], start);
            self.scan(parts, Context::WeakQuotes)?;
            self.text = text;
            self.add_text(parts, quote, true)?;
        }
        self.position = end + 1;
        Ok(())
    }

    fn double_quotes(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        let start = self.position;
        self.position += 1;
        if self.is_at("\"") {
            self.add_text(parts, "", true)?;
        } else if context.is_quoted() {
            self.scan(parts, Context::InnerQuotes)?;
        } else {
            self.scan(parts, Context::DoubleQuotes)?;
        }
        self.close("\"", start, "`\"`")
    }

    /// Reads what follows a `$` that starts no expansion.
    pub(super) fn lone_dollar(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        match self.peek() {
            Some(b'\'') if !context.is_string() => self.ansi_c_quotes(parts, context),
            Some(b'"') if context.has_strong_quotes() => self.double_quotes(parts, context),
            _ => self.add_text(parts, "$", context.has_quoted_text()),
        }
    }

    fn ansi_c_quotes(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        let rest = &self.rest()[1..];
        let Some(length) = length_before_unescaped(rest, b'\'') else {
            return self.fail(Cause::Unclosed("`$'`"));
        };
        let decoded = ansi_c::decode(&rest[..length]);
        // Here bash expands the decoded text again, or in a heredoc does not decode it.
        if context.is_quoted()
            && (decoded.iter().any(|byte| b"$`\\'\"(}]".contains(byte))
                || rest[..length].contains(['$', '`'])
                || rest[..length].contains("\\'"))
        {
            return self.fail(Cause::Ambiguous("shell syntax in this `$'…'`"));
        }
        self.position += length + 2;
        match String::from_utf8(decoded) {
            Ok(text) => self.add_text(parts, &text, true),
            Err(_) => self.add(parts, Part::Bytes),
        }
    }
}

pub(super) fn length_before_unescaped(text: &str, wanted: u8) -> Option<usize> {
    let mut length = 0;
    loop {
        match *text.as_bytes().get(length)? {
            byte if byte == wanted => return Some(length),
            b'\\' => length += 2,
            _ => length += 1,
        }
    }
}
