//! The text of one policy: rules, then `#TEST` lines.

use std::sync::Arc;

use super::intent::{self, Intent};
use super::pattern::{Pattern, WholeRegex};
use super::tokens::{self, Token};
use super::{Rule, base_name};
use crate::policy::Decision;

/// A message quotes this much of a user's text.
const QUOTED_CHARS: usize = 80;

#[derive(Clone, Debug, Default)]
pub struct PolicyFile {
    pub rules: Vec<Rule>,
    pub tests: Vec<Test>,
    /// These comments, each with its line, look like tests.
    pub would_be_tests: Vec<(usize, Intent)>,
    /// This is the line of the last rule, or 0.
    pub last_rule_line: usize,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub line: usize,
    /// This is `None` for `default`, which means that no rule of the file decides.
    pub expected: Option<Decision>,
    pub command: String,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{line}: {problem}")]
pub struct Mistake {
    /// Lines are counted from 1.
    pub line: usize,
    pub problem: Problem,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Problem {
    #[error("the text is not UTF-8. Save the file as UTF-8")]
    Encoding,
    #[error("a carriage return stands inside the line. Save the file with LF or CRLF line ends")]
    CarriageReturn,
    #[error("unknown action {0:?}. A rule starts with allow, ask or deny, in lower case")]
    Action(String),
    #[error("the rule names no program. Write ACTION PROGRAM PATTERN..., as in `allow git status`")]
    NoProgram,
    #[error(
        "the program must be a literal name, not a wildcard or a regex. Write a rule for each program"
    )]
    ProgramIsPattern,
    #[error("a quote is not closed. End it with \", and write \\\" for one inside it")]
    UnclosedQuote,
    #[error("text follows a closing quote. Put the whole argument inside the quotes")]
    TextAfterQuote,
    #[error("a regex is not closed. End it with /, or quote an absolute path: \"/tmp\"")]
    UnclosedRegex,
    #[error(
        "text follows a regex's closing /. Write \\/ for a slash in it, or quote an absolute path: \"/etc/hosts\""
    )]
    TextAfterRegex,
    #[error("a regex is empty. Write + for any argument, or \"\" for an empty one")]
    EmptyRegex,
    #[error("the regex /{text}/ is not valid: {cause}")]
    Regex { text: String, cause: String },
    #[error("a rule cannot come after a #TEST line. Move it above line {0}")]
    RuleAfterTest(usize),
    #[error("#TEST expects allow, ask, deny or default, in lower case, not {0:?}")]
    Expectation(String),
    #[error("#TEST has no command. Write it as in `#TEST allow git status`")]
    NoCommand,
    #[error(
        "#TEST failed: expected {expected} for `{command}`, but {found}. Change the rules or the test"
    )]
    TestFailed {
        expected: String,
        command: String,
        found: String,
    },
}

impl PolicyFile {
    /// `name` is what its rules' places call the file.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Mistake> {
        let mut file = Self::default();
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        for (text, line) in bytes.split(|&byte| byte == b'\n').zip(1..) {
            let read = file.read_line(name, line, text);
            read.map_err(|problem| Mistake { line, problem })?;
        }
        Ok(file)
    }

    fn read_line(&mut self, name: &str, line: usize, bytes: &[u8]) -> Result<(), Problem> {
        let text = str::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains('\0'));
        let text = text.ok_or(Problem::Encoding)?.trim();
        if text.contains('\r') {
            return Err(Problem::CarriageReturn);
        }
        if let Some(rest) = after_test_mark(text) {
            self.tests.push(test(line, rest)?);
        } else if text.starts_with('#') {
            self.would_be_tests
                .extend(intent::of_comment(text).map(|it| (line, it)));
        } else if !text.is_empty() {
            if let Some(first) = self.tests.first() {
                return Err(Problem::RuleAfterTest(first.line));
            }
            self.rules
                .push(Rule::parse(text, format!("{name}:{line}"))?);
            self.last_rule_line = line;
        }
        Ok(())
    }
}

impl Rule {
    pub fn parse(line: &str, place: String) -> Result<Self, Problem> {
        let (tokens, text) = tokens::split(line)?;
        let mut tokens = tokens.into_iter();
        let decision = match tokens.next() {
            Some(Token::Word(word)) => decision(&word).ok_or(Problem::Action(shorten(&word)))?,
            _ => return Err(Problem::Action(shorten(text))),
        };
        let program = match tokens.next().ok_or(Problem::NoProgram)? {
            Token::Word(word) if Pattern::wildcard(&word).is_none() => {
                base_name(&word).into_owned()
            }
            _ => return Err(Problem::ProgramIsPattern),
        };
        if program.is_empty() {
            return Err(Problem::NoProgram);
        }
        let patterns = tokens.map(|token| pattern(token, decision));
        Ok(Self {
            decision,
            text: text.to_owned(),
            place,
            order: 0,
            program,
            patterns: patterns.collect::<Result<_, _>>()?,
        })
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }
}

fn pattern(token: Token, decision: Decision) -> Result<Pattern, Problem> {
    match token {
        Token::Word(word) => Ok(Pattern::wildcard(&word).unwrap_or(Pattern::Exact(word))),
        // A newline in an argument must not be a way around `deny psql -c /.*DROP.*/`.
        Token::Regex(source) => match WholeRegex::new(&source, decision != Decision::Allow) {
            Ok(regex) => Ok(Pattern::Regex(Arc::new(regex))),
            Err(cause) => Err(Problem::Regex {
                text: shorten(&source),
                cause,
            }),
        },
    }
}

/// `#TESTING` is only a comment.
fn after_test_mark(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("#TEST")?;
    let is_apart = rest.chars().next().is_none_or(char::is_whitespace);
    rest.strip_prefix(':').or(is_apart.then_some(rest))
}

fn test(line: usize, text: &str) -> Result<Test, Problem> {
    let text = text.trim();
    let (word, command) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let expected = decision(word);
    if expected.is_none() && word != "default" {
        return Err(Problem::Expectation(shorten(word)));
    }
    if command.is_empty() {
        return Err(Problem::NoCommand);
    }
    let command = command.trim().to_owned();
    Ok(Test {
        line,
        expected,
        command,
    })
}

fn decision(word: &str) -> Option<Decision> {
    match word {
        "allow" => Some(Decision::Allow),
        "ask" => Some(Decision::Ask),
        "deny" => Some(Decision::Deny),
        _ => None,
    }
}

pub fn shorten(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
