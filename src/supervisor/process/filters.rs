//! Keeps what a command's closing filters read, so that nobody runs it again for another part.
//!
//! The command's text stays as it is. A shell function of the filter's name starts a copy of this
//! program, which runs the real filter, feeds it, and sends the supervisor what it fed.

use std::collections::{BTreeMap, VecDeque};
use std::io::Write;
use std::path::Path;

use crate::syntax::{self, ClosingFilter, Form, shell_line};
use crate::view::count;

/// The argument that makes this program feed a filter.
const FEED: &str = "--feed-v1";
/// So much is kept in all: the start, and the end.
pub const MOST_KEPT_BYTES: u64 = 16 << 20;
const START_BYTES: usize = 8 << 20;
const END_BYTES: usize = START_BYTES - (64 << 10);
/// With this status nothing was read, and the shell runs the filter itself.
const NOT_FED: i32 = 127;
const MOST_FILTERS: usize = 32;

/// The filters of one script.
pub struct Filters(Vec<ClosingFilter>);

impl Filters {
    /// Finds none in a script that could tell a function from the program.
    pub fn of(script: &str) -> Option<Self> {
        let is_possible = ["head", "tail", "grep"]
            .iter()
            .any(|it| script.contains(it));
        // The function cannot be called with its standard error closed.
        (cfg!(unix) && is_possible && !script.contains("&-")).then_some(())?;
        let tree = syntax::parse(script).ok()?;
        let mut filters = tree.closing_filters();
        filters.truncate(MOST_FILTERS);
        let closing = Vec::from_iter(filters.iter().map(|it| it.span.clone()));
        tree.for_each_command(&mut |command| {
            let Form::Simple { words, .. } = &command.form else {
                return;
            };
            let known = Vec::from_iter(words.iter().map(|it| it.literal()));
            let is_open = |it: &ClosingFilter| it.arguments.contains(&None);
            match Vec::from_iter(known.iter().map(|it| it.as_deref().unwrap_or_default()))[..] {
                ["set" | "declare" | "typeset"] | ["compgen", ..] => filters.clear(),
                ["declare" | "typeset", option, ..] if option.contains(['f', 'F']) => {
                    filters.clear()
                }
                ["type" | "command" | "hash" | "export", ref names @ ..] => {
                    filters.retain(|it| !names.contains(&it.name.as_str()));
                }
                // Feeding any other call of the program would take input that it leaves to a loop.
                ["source" | "." | "eval", ..] => filters.retain(|it| !is_open(it)),
                [name, ref arguments @ ..]
                    if !closing.iter().any(|it| it.contains(&command.span.start)) =>
                {
                    let could_pass_for = |it: &ClosingFilter| {
                        let own = Vec::from_iter(it.arguments.iter().flatten().map(String::as_str));
                        is_open(it) || known.contains(&None) || own.join(" ") == arguments.join(" ")
                    };
                    filters.retain(|it| it.name != name || !could_pass_for(it));
                }
                _ => {}
            }
        });
        (!filters.is_empty()).then_some(Self(filters))
    }

    /// At most this many stages close a pipeline.
    pub fn stages(&self) -> usize {
        self.0
            .iter()
            .map(|it| it.later.len() + 1)
            .max()
            .unwrap_or(0)
    }

    /// Writes the functions. What the filters read goes to the shell's descriptor `copy`.
    pub fn functions(&self, own_program: &Path, copy: impl std::fmt::Display) -> String {
        // A function tells the stages apart by their arguments, and passes the later ones by.
        let mut arms: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for filter in &self.0 {
            let tapped = arms.entry(&filter.name).or_default();
            tapped.push(pattern(&filter.arguments));
        }
        let later = |name: &str, tapped: &[String]| -> String {
            let later = self.0.iter().flat_map(|it| &it.later);
            let same = later.filter(|it| it[0].as_deref() == Some(name) && !it.contains(&None));
            let patterns = same.map(|words| pattern(&words[1..]));
            let passed = patterns.filter(|it| !tapped.contains(it));
            passed.map(|it| it + ") ;; ").collect()
        };
        let feed = shell_line(&[&own_program.to_string_lossy(), FEED]);
        // Only a standard descriptor loses its close-on-exec mark, so the copy goes by standard error.
        // With 126 or 127 nothing was read, and the shell words the failure. `set -x` shows none of it.
        let function = |(name, patterns): (&&str, &Vec<String>)| {
            format!(
                r#"{name}() {{ {{ case "$*" in {}{}) if [[ -p /dev/stdin ]]; then {feed} {name} "$@" 2>&{copy} && return; case $? in 126|127) ;; *) return;; esac; fi;; esac; command {name} "$@" 2>&9 9>&-; }} 9>&2 2>/dev/null; }}; "#,
                later(name, patterns),
                patterns.join("|")
            )
        };
        arms.iter().map(function).collect()
    }
}

/// Writes a pattern that `"$*"` matches if these are the arguments.
fn pattern(arguments: &[Option<String>]) -> String {
    let quoted = |it: &String| format!("'{}'", it.replace('\'', r"'\''"));
    let words = arguments
        .iter()
        .map(|it| it.as_ref().map_or("*".into(), quoted));
    format!("''{}", Vec::from_iter(words).join("' '"))
}

/// If this process was started to feed a filter, does so and gives the status to exit with.
pub fn feed_if_asked() -> Option<i32> {
    let mut arguments = std::env::args_os().skip(1);
    (arguments.next()? == FEED).then_some(())?;
    let words = Vec::from_iter(arguments);
    // The shell hands the pipe for the copy over in place of standard error.
    let Ok(out) = crate::os::standard_error() else {
        return Some(NOT_FED);
    };
    let mut copy = Copy::to(out);
    let fed = crate::os::feed_filter(&words, &mut |bytes| copy.add(bytes));
    let (status, has_read_all) = fed.unwrap_or((NOT_FED, true));
    if !has_read_all {
        copy.add_line("[oarlock: the filter stopped reading here, so what followed is not known]");
    }
    copy.finish();
    Some(status)
}

/// Passes on the start at once, and the end when it is known. A failure to copy stops nothing.
struct Copy<W> {
    out: W,
    sent: usize,
    has_whole_line: bool,
    end: VecDeque<u8>,
    dropped: u64,
}

impl<W: Write> Copy<W> {
    fn to(out: W) -> Self {
        Self {
            out,
            sent: 0,
            has_whole_line: true,
            end: VecDeque::new(),
            dropped: 0,
        }
    }

    fn add(&mut self, bytes: &[u8]) {
        let (now, later) = bytes.split_at(bytes.len().min(START_BYTES - self.sent));
        if let Some(&last) = now.last() {
            let _ = self.out.write_all(now);
            (self.sent, self.has_whole_line) = (self.sent + now.len(), last == b'\n');
        }
        let excess = (self.end.len() + later.len()).saturating_sub(END_BYTES);
        self.end.drain(..excess.min(self.end.len()));
        self.dropped += excess as u64;
        self.end.extend(later);
    }

    fn add_line(&mut self, line: &str) {
        if !self
            .end
            .back()
            .map_or(self.has_whole_line, |&last| last == b'\n')
        {
            self.add(b"\n");
        }
        self.add(format!("{line}\n").as_bytes());
    }

    fn finish(mut self) {
        let mut end = &*self.end.make_contiguous();
        if self.dropped > 0 {
            // The rest of a line could be the rest of a secret, which masking would not know.
            let partial = memchr::memchr(b'\n', end).map_or(0, |at| at + 1);
            end = &end[partial..];
            let line_end = if self.has_whole_line { "" } else { "\n" };
            let bytes = count(self.dropped + partial as u64);
            let _ = writeln!(self.out, "{line_end}[oarlock: {bytes} bytes were not kept]");
        }
        let _ = self.out.write_all(end);
    }
}
