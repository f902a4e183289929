//! Parameters, arithmetic and substitutions.

use std::mem;

use super::super::{List, Parameter, Part, Word};
use super::cursor::is_name_byte;
use super::word::{Context, length_before_unescaped};
use super::{Cause, Parsed, Parser};

const SPECIAL_PARAMETERS: [&str; 7] = ["@", "*", "#", "?", "-", "$", "!"];

/// Longer operators come before their prefixes.
const OPERATORS: [&str; 24] = [
    ":-", ":=", ":?", ":+", ":", "-", "=", "?", "+", "##", "#", "%%", "%", "//", "/#", "/%", "/",
    "^^", "^", ",,", ",", "~~", "~", "@",
];

impl Parser<'_> {
    pub(super) fn dollar(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        let (start, is_quoted) = (self.position, context.is_quoted());
        self.position += 1;
        let part = if self.eat("(") {
            self.nested(|parser| parser.after_dollar_parenthesis(is_quoted))?
        } else if self.eat("{") {
            self.nested(|parser| parser.after_dollar_brace(start, is_quoted))?
        } else if self.eat("[") {
            Part::Arithmetic(self.nested(Self::subscript)?)
        } else {
            let name = match self.peek() {
                Some(digit @ b'0'..=b'9') => {
                    self.position += 1;
                    char::from(digit).to_string()
                }
                _ => self.parameter_name(),
            };
            if name.is_empty() {
                return self.lone_dollar(parts, context);
            }
            // Bash's expander finds the end of a string as if the second `$` began an expansion.
            if name == "$" && is_quoted && matches!(self.peek(), Some(b'(' | b'{')) {
                return self.fail(Cause::Ambiguous("a bracket after a quoted `$$`"));
            }
            let parameter = Parameter {
                name,
                ..Parameter::default()
            };
            Part::Parameter {
                parameter,
                is_quoted,
            }
        };
        self.add(parts, part)
    }

    fn parameter_name(&mut self) -> String {
        match self.eat_any(&SPECIAL_PARAMETERS) {
            Some(special) => special.to_owned(),
            None => self.eat_while(is_name_byte),
        }
    }

    fn after_dollar_parenthesis(&mut self, is_quoted: bool) -> Parsed<Part> {
        if let Some(expression) = self.arithmetic()? {
            return Ok(Part::Arithmetic(expression));
        }
        let list = self.parenthesized_substitution()?;
        Ok(Part::Command { list, is_quoted })
    }

    pub(super) fn process(&mut self, parts: &mut Vec<Part>, is_output: bool) -> Parsed<()> {
        self.position += 1;
        self.eat("(");
        let list = self.nested(Self::parenthesized_substitution)?;
        self.add(parts, Part::Process { list, is_output })
    }

    fn parenthesized_substitution(&mut self) -> Parsed<List> {
        let is_doubled = self.is_at("(");
        let (start, irregularities) = (self.position, self.irregularities);
        let list = self.substitution()?;
        if is_doubled {
            self.check_brackets(start, irregularities, *b"()")?;
        }
        self.expect_closing_parenthesis()?;
        Ok(list)
    }

    /// The newlines in a substitution do not start the heredocs from outside it.
    fn substitution(&mut self) -> Parsed<List> {
        let outer_pending = mem::take(&mut self.pending);
        let was_in_substitution = mem::replace(&mut self.is_in_substitution, true);
        let list = self.list()?;
        if !self.pending.is_empty() {
            return self.fail(Cause::Ambiguous("a heredoc that outlasts its substitution"));
        }
        self.pending = outer_pending;
        self.is_in_substitution = was_in_substitution;
        Ok(list)
    }

    /// After one `(`, reads `(…))`. Reads nothing if the inner `)` has no second one beside it.
    pub(super) fn arithmetic(&mut self) -> Parsed<Option<Word>> {
        let (start, heredocs) = (self.position, self.bodies.len());
        if !self.eat("(") {
            return Ok(None);
        }
        let (inside, irregularities) = (self.position, self.irregularities);
        let expression = self.word_in(Context::Arithmetic)?;
        if self.is_at("))") {
            self.check_brackets(inside, irregularities, *b"()")?;
            self.eat("))");
            return Ok(Some(expression));
        }
        self.rewind(start, heredocs)?;
        Ok(None)
    }

    /// After a `[`, reads `…]`.
    pub(super) fn subscript(&mut self) -> Parsed<Word> {
        let (start, irregularities) = (self.position, self.irregularities);
        let subscript = self.word_in(Context::Subscript)?;
        self.check_brackets(start, irregularities, *b"[]")?;
        self.close("]", start - 1, "`[`")?;
        Ok(subscript)
    }

    /// Bash finds the end of some forms by counting brackets. That must agree with the grammar.
    pub(super) fn check_brackets(
        &mut self,
        start: usize,
        irregularities: usize,
        brackets: [u8; 2],
    ) -> Parsed<()> {
        if self.peek().is_none() {
            return Ok(());
        }
        self.reread(self.position - start)?;
        if irregularities != self.irregularities
            || is_balanced(&self.text[start..self.position], brackets) != Some(true)
        {
            return self.fail(Cause::Ambiguous("the text in these brackets"));
        }
        Ok(())
    }

    fn after_dollar_brace(&mut self, start: usize, is_quoted: bool) -> Parsed<Part> {
        let part = if self.eat_any(&[" ", "\t", "\n", "|"]).is_some() {
            let list = self.substitution()?;
            Part::Command { list, is_quoted }
        } else {
            Part::Parameter {
                parameter: self.parameter(is_quoted)?,
                is_quoted,
            }
        };
        self.close("}", start, "`${`")?;
        Ok(part)
    }

    fn parameter(&mut self, is_quoted: bool) -> Parsed<Parameter> {
        let prefix = self.parameter_prefix();
        // In `${$(x)}` and its kin, the `$` belongs to what follows.
        let has_no_name = ["$(", "${", "$[", "$'"]
            .iter()
            .any(|token| self.is_at(token));
        let name = if has_no_name {
            String::new()
        } else {
            self.parameter_name()
        };
        let subscript = self.eat("[").then(|| self.subscript()).transpose()?;
        let operation = if self.is_at("}") {
            None
        } else {
            let operator = self.eat_any(&OPERATORS).unwrap_or("");
            Some((operator.to_owned(), self.operand_of(operator, is_quoted)?))
        };
        Ok(Parameter {
            name,
            prefix,
            subscript,
            operation,
        })
    }

    /// `#` and `!` are also names, as in `${#}` and `${!:-x}`.
    fn parameter_prefix(&mut self) -> Option<char> {
        let start = self.position;
        let prefix = self.eat_any(&["#", "!"])?;
        let after = self.position;
        let is_prefix = self.peek().is_some_and(is_name_byte)
            || (self.eat_any(&SPECIAL_PARAMETERS))
                .is_some_and(|name| self.is_at("}") || (prefix == "!" && "@*#".contains(name)));
        self.position = if is_prefix { after } else { start };
        prefix.chars().next().filter(|_| is_prefix)
    }

    fn operand_of(&mut self, operator: &str, is_quoted: bool) -> Parsed<Word> {
        // Offsets are arithmetic, which is expanded as if in double quotes.
        let is_quoted = is_quoted || matches!(operator, ":" | "");
        let is_pattern = operator.starts_with(['#', '%', '/', '^', ',', '~']);
        let start = self.position;
        let operand = self.word_in(Context::Operand {
            is_quoted,
            is_pattern,
        })?;
        if is_quoted && !is_pattern {
            self.reread(self.position - start)?;
            let is_process_like = |part: &Part| matches!(part, Part::Text { text, .. } if text.contains("<(") || text.contains(">("));
            if has_split_expansion(&self.text[start..self.position])
                || operand.parts.iter().any(is_process_like)
            {
                return self.fail(Cause::Ambiguous("the quoting in this `${…}`"));
            }
        }
        Ok(operand)
    }

    pub(super) fn backticks(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        let (start, rest) = (self.position, &self.rest()[1..]);
        let Some(length) = length_before_unescaped(rest, b'`') else {
            return self.fail(Cause::Unclosed("backtick"));
        };
        let (inside, is_quoted) = (&rest[..length], context.is_quoted());
        let is_clear = !is_quoted || matches!(context, Context::DoubleQuotes | Context::Heredoc);
        if !is_clear && inside.contains("\\\"") {
            return self.fail(Cause::Ambiguous("`\\\"` in these backticks"));
        }
        let script = unescape_backticks(inside, context == Context::DoubleQuotes);
        self.position += length + 2;
        let source = start..self.position;
        let list =
            self.nested(|parser| parser.rewritten(&script, source, |inner| inner.script()))?;
        self.add(parts, Part::Command { list, is_quoted })
    }
}

/// Bash drops inner quotes before it expands a default value, so `"${x:-"$"(y)}"` runs `y`.
fn has_split_expansion(operand: &str) -> bool {
    operand.match_indices('$').any(|(index, _)| {
        let after = &operand[index + 1..];
        let joined = after.trim_start_matches(['"', '\\', '\n']);
        joined.len() < after.len() && joined.starts_with(['(', '{', '[', '$'])
    })
}

fn unescape_backticks(text: &str, is_in_double_quotes: bool) -> String {
    let mut script = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            script.push(character);
            continue;
        }
        match characters.next() {
            Some('\n') | None => {}
            Some(escaped @ ('$' | '`' | '\\')) => script.push(escaped),
            Some('"') if is_in_double_quotes => script.push('"'),
            Some(other) => script.extend(['\\', other]),
        }
    }
    script
}

/// Counts the brackets outside quotes. Returns `None` if a quote or bracket has no partner.
fn is_balanced(text: &str, [open, close]: [u8; 2]) -> Option<bool> {
    let (mut index, mut depth) = (0, 0usize);
    while let Some(&byte) = text.as_bytes().get(index) {
        index += 1;
        match byte {
            b'\\' => index += 1,
            b'\'' => index += text[index..].find('\'')? + 1,
            b'"' => index += length_before_unescaped(&text[index..], b'"')? + 1,
            _ if byte == open => depth += 1,
            _ if byte == close => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    Some(depth == 0)
}
