//! Rules that load, yet do not say what their author most likely meant.
//!
//! People write rules as they would for a shell or for another tool, or paste them from a web page. Each
//! pass here undoes one such habit. A rule that comes out changed is worth a warning.

use std::sync::LazyLock;

use regex::Regex;

use super::Rule;
use super::pattern::Pattern;
use super::tokens::{self, Token};

const ANY: &str = "**";
const TOP_DIRECTORIES: &str = "Applications Library System Users Volumes bin boot data dev etc home lib \
    media mnt opt private proc root run sbin srv sys tmp usr var";
const QUOTES: [(char, char); 5] = [('\'', '\''), ('‘', '’'), ('’', '’'), ('“', '”'), ('”', '”')];

/// What a line probably should be.
#[derive(Clone, Debug)]
pub struct Intent {
    /// Each is a clause that says how the line is read as it stands.
    pub causes: Vec<&'static str>,
    pub line: String,
}

/// A pass changes the words after a rule's action, and says whether it did.
struct Pass {
    change: fn(&mut Vec<Token>) -> bool,
    /// An allow rule that is too narrow only costs a prompt, and those that "always" saves are exact.
    is_for_allows: bool,
    cause: &'static str,
}

#[rustfmt::skip]
const PASSES: [Pass; 10] = [
    Pass { change: drop_invisible, is_for_allows: true, cause: "it holds an invisible character" },
    Pass { change: join_quoted, is_for_allows: true, cause: "only straight double quotes are quotes" },
    Pass { change: mend_dashes, is_for_allows: true, cause: "it holds a dash that is not a hyphen" },
    Pass { change: read_directories, is_for_allows: false, cause: "a word between slashes is a regex" },
    Pass { change: split_command, is_for_allows: true, cause: "words in quotes are read as one" },
    Pass { change: read_prefix_form, is_for_allows: true, cause: "`:*`, `...` and `Bash(…)` are plain text here" },
    Pass { change: cut_at_operator, is_for_allows: false, cause: "a rule sees one command of a pipeline or list at a time" },
    Pass { change: widen_star, is_for_allows: false, cause: "`*` stands for at most one argument" },
    Pass { change: open_the_end, is_for_allows: false, cause: "a rule must cover every argument, so one more gets past it" },
    Pass { change: globs_to_regexes, is_for_allows: false, cause: "a `*` inside a word is plain text" },
];

/// Gives nothing for a line that is no valid rule, or that seems to be as it was meant.
pub fn of_rule(line: &str) -> Option<Intent> {
    let (mut words, _) = tokens::split(line).ok()?;
    let action = text(words.first()?)?.to_owned();
    words.remove(0);
    let mut causes = Vec::new();
    let had_wildcards = words.iter().any(is_wildcard);
    for pass in PASSES
        .iter()
        .filter(|it| it.is_for_allows || action != "allow")
    {
        if !words.is_empty() && (pass.change)(&mut words) {
            causes.push(pass.cause);
        }
    }
    if action != "allow" && !had_wildcards && words.iter().any(is_wildcard) {
        free_the_options(&mut words);
    }
    words.dedup_by(|one, other| text(one) == Some(ANY) && text(other) == Some(ANY));
    let words = words.iter().map(|it| match it {
        Token::Word(word) => format!(" {}", tokens::quote(word)),
        Token::Regex(source) => format!(" /{}/", source.replace('/', "\\/")),
    });
    let line = action + &String::from_iter(words);
    let is_advice = !causes.is_empty() && Rule::parse(&line, String::new()).is_ok();
    is_advice.then_some(Intent { causes, line })
}

/// Gives the test that a comment such as `# TEST deny curl` was meant to be.
pub fn of_comment(line: &str) -> Option<Intent> {
    let (mark, rest) = line
        .trim_start_matches(['#', ' ', '\t'])
        .split_at_checked(4)?;
    let test = rest.strip_prefix([':', ' ', '\t'])?.trim();
    let expected = test.split_once(char::is_whitespace)?.0;
    let is_test = mark.eq_ignore_ascii_case("test")
        && ["allow", "ask", "deny", "default"].contains(&expected);
    is_test.then(|| Intent {
        causes: vec!["only `#TEST`, in capitals and with no space, starts one"],
        line: format!("#TEST {test}"),
    })
}

fn text(token: &Token) -> Option<&str> {
    match token {
        Token::Word(word) => Some(word),
        Token::Regex(_) => None,
    }
}

fn word(text: &str) -> Token {
    Token::Word(text.to_owned())
}

/// Replaces each word for which `change` gives something, which also gets the word's position.
fn replace(words: &mut Vec<Token>, change: impl Fn(usize, &str) -> Option<Vec<Token>>) -> bool {
    let mut is_changed = false;
    for (index, token) in std::mem::take(words).into_iter().enumerate() {
        let new = text(&token).and_then(|it| change(index, it));
        is_changed |= new.is_some();
        words.extend(new.unwrap_or(vec![token]));
    }
    is_changed
}

fn drop_invisible(words: &mut Vec<Token>) -> bool {
    static INVISIBLE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\p{Cf}").ok());
    replace(words, |_, it| {
        let invisible = (!it.is_ascii())
            .then(|| INVISIBLE.as_ref())?
            .filter(|all| all.is_match(it))?;
        let seen = invisible.replace_all(it, "");
        Some(Vec::from_iter((!seen.is_empty()).then(|| word(&seen))))
    })
}

fn join_quoted(words: &mut Vec<Token>) -> bool {
    let (mut is_changed, mut joined) = (false, Vec::new());
    let mut rest = std::mem::take(words).into_iter();
    let mut unclosed = Vec::new();
    while let Some(token) = rest.next() {
        let opening = QUOTES
            .iter()
            .filter(|it| !unclosed.contains(it))
            .find_map(|pair| Some((pair, text(&token)?.strip_prefix(pair.0)?)));
        let inside = opening.and_then(|(pair, first)| {
            let pieces = || {
                [first]
                    .into_iter()
                    .chain(rest.as_slice().iter().map_while(text))
            };
            let last = pieces().position(|it| it.ends_with(pair.1));
            unclosed.extend(last.is_none().then_some(pair));
            let mut inside = Vec::from_iter(pieces().take(last? + 1)).join(" ");
            inside.pop();
            Some((inside, last?))
        });
        is_changed |= inside.is_some();
        joined.push(inside.map_or(token, |(inside, more)| {
            rest.by_ref().take(more).for_each(drop);
            Token::Word(inside)
        }));
    }
    *words = joined;
    is_changed
}

fn mend_dashes(words: &mut Vec<Token>) -> bool {
    const DASHES: [char; 6] = ['‐', '‑', '‒', '–', '—', '−'];
    replace(words, |_, it| {
        (it.contains(DASHES) && !it.contains(' ')).then_some(())?;
        // A word processor makes one long dash of two hyphens.
        let name = it
            .strip_prefix(['–', '—'])
            .filter(|name| !name.starts_with(DASHES) && !name.starts_with('-'));
        let was_double = name.is_some_and(|name| it.starts_with('—') || name.len() > 3);
        let start = if was_double { "-" } else { "" };
        Some(vec![Token::Word(format!(
            "{start}{}",
            it.replace(DASHES, "-")
        ))])
    })
}

fn split_command(words: &mut Vec<Token>) -> bool {
    replace(words, |index, it| {
        let (first, rest) = it.split_once(' ')?;
        let is_several = match index {
            0 => !first.contains(['/', '\\']),
            1 => first.chars().all(char::is_alphabetic) && rest.starts_with(['-', '*']),
            _ => false,
        };
        is_several.then(|| it.split_whitespace().map(word).collect())
    })
}

fn read_prefix_form(words: &mut Vec<Token>) -> bool {
    let last = words.len() - 1;
    let is_wrapped = text(&words[0]).is_some_and(|it| it.starts_with("Bash("))
        && text(&words[last]).is_some_and(|it| it.ends_with(')'));
    replace(words, |index, whole| {
        let it = (whole.strip_prefix("Bash("))
            .filter(|_| is_wrapped && index == 0)
            .unwrap_or(whole);
        let it = it
            .strip_suffix(')')
            .filter(|_| is_wrapped && index == last)
            .unwrap_or(it);
        let of_program = it
            .strip_suffix('*')
            .filter(|it| index == 0 && it.ends_with(char::is_alphanumeric));
        match it
            .strip_suffix(":*")
            .filter(|it| !it.is_empty())
            .or(of_program)
        {
            Some(start) => Some(vec![word(start), word(ANY)]),
            None if index > 0 && matches!(it, "..." | "…") => Some(vec![word(ANY)]),
            None => (it != whole).then(|| vec![word(it)]),
        }
    })
}

fn cut_at_operator(words: &mut Vec<Token>) -> bool {
    let is_operator = |it: &Token| matches!(text(it), Some("|" | "&&" | "||"));
    let found = words.iter().position(is_operator).filter(|&at| at > 0);
    found.inspect(|&at| words.truncate(at)).is_some()
}

/// Whoever writes `+`, `++`, `**` or a regex knows the language, and is taken at their word.
fn knows_the_language(words: &[Token]) -> bool {
    (words.iter()).any(|it| text(it).is_none() || is_wildcard(it))
}

fn is_wildcard(token: &Token) -> bool {
    text(token).is_some_and(|it| it != "*" && Pattern::wildcard(it).is_some())
}

/// A regex with no special character is seldom meant, but a shell completes a directory to `/home/`.
fn read_directories(words: &mut Vec<Token>) -> bool {
    let mut is_changed = false;
    for token in words.iter_mut().skip(1) {
        if let Token::Regex(name) = token
            && TOP_DIRECTORIES.split(' ').any(|it| it == name)
        {
            (*token, is_changed) = (Token::Regex(format!("/{name}/?")), true);
        }
    }
    if is_changed {
        words.push(word(ANY));
    }
    is_changed
}

fn widen_star(words: &mut Vec<Token>) -> bool {
    let is_changed =
        !knows_the_language(words) && replace(words, |_, it| (it == "*").then(|| vec![word(ANY)]));
    if is_changed {
        words.push(word(ANY));
    }
    is_changed
}

fn open_the_end(words: &mut Vec<Token>) -> bool {
    if knows_the_language(words) {
        return false;
    }
    words.push(word(ANY));
    true
}

/// An option can stand anywhere among the arguments.
fn free_the_options(words: &mut Vec<Token>) {
    let option = words
        .iter()
        .position(|it| text(it).is_some_and(|it| it.starts_with('-')));
    option
        .into_iter()
        .filter(|&at| at > 0)
        .for_each(|at| words.insert(at, word(ANY)));
}

fn globs_to_regexes(words: &mut Vec<Token>) -> bool {
    replace(words, |index, it| {
        (index > 0 && it.contains('*') && Pattern::wildcard(it).is_none()).then_some(())?;
        let pieces = it
            .split('*')
            .map(|it| regex::escape(it).replace("\\-", "-"));
        let source = Vec::from_iter(pieces).join(".*").replace(".*.*", ".*");
        Some(vec![word(ANY), Token::Regex(source), word(ANY)])
    })
}
