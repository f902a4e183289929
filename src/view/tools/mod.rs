//! Knowledge of single tools, as data that steers the ranker. `docs/views.md` describes the files.

mod own;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::signal::Signal;

const BUNDLED: &str = concat!(include_str!("bundled.toml"), include_str!("js_jvm.toml"));
/// Patterns see only this much of a line.
const MATCHED_BYTES: usize = 1024;
const MOST_CACHED: usize = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    tool: Vec<Tool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Tool {
    name: String,
    /// The tool applies to every log.
    always: bool,
    /// These words of a command mean this tool.
    commands: Vec<String>,
    /// These texts in a log mean this tool.
    signs: Vec<String>,
    failure: Vec<String>,
    summary: Vec<String>,
    warning: Vec<String>,
    noise: Vec<String>,
    aside: Vec<String>,
}

/// `Knowledge` holds the user's tools and the bundled ones. Nothing is compiled until a log needs
/// it.
#[derive(Debug, Default)]
pub struct Knowledge {
    own: Vec<Tool>,
    index: OnceLock<Index>,
    compiled: Mutex<HashMap<Vec<bool>, Arc<Patterns>>>,
}

#[derive(Debug)]
struct Index {
    tools: Vec<Tool>,
    signs: Option<AhoCorasick>,
    tool_of_sign: Vec<usize>,
}

/// The first pattern that matches decides, and the user's come first.
type Patterns = Vec<(Signal, Regex)>;

impl Tool {
    fn patterns(&self) -> [(Signal, &[String]); 5] {
        [
            (Signal::Failure, &self.failure),
            (Signal::Summary, &self.summary),
            (Signal::Warning, &self.warning),
            (Signal::Noise, &self.noise),
            (Signal::Aside, &self.aside),
        ]
    }
}

impl Knowledge {
    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let bundled = toml::from_str::<File>(BUNDLED)
                .map(|file| file.tool)
                .unwrap_or_default();
            let tools = [self.own.clone(), bundled].concat();
            let signs = tools
                .iter()
                .enumerate()
                .flat_map(|(index, tool)| tool.signs.iter().map(move |sign| (sign, index)));
            let (signs, tool_of_sign): (Vec<_>, _) = signs.unzip();
            Index {
                signs: AhoCorasick::new(signs).ok(),
                tool_of_sign,
                tools,
            }
        })
    }

    fn patterns(&self, is_active: &[bool]) -> Arc<Patterns> {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if compiled.len() > MOST_CACHED {
            compiled.clear();
        }
        let build = || {
            let tools = &self.index().tools;
            let mut patterns = Patterns::new();
            for group in [0..self.own.len(), self.own.len()..tools.len()] {
                for (place, (signal, _)) in Tool::default().patterns().into_iter().enumerate() {
                    let active = group.clone().filter(|&index| is_active[index]);
                    let all = active.flat_map(|index| tools[index].patterns()[place].1);
                    let all: Vec<String> = all.map(|pattern| format!("(?:{pattern})")).collect();
                    patterns.extend(
                        (!all.is_empty())
                            .then(|| compile(&all.join("|")).ok())
                            .flatten()
                            .map(|regex| (signal, regex)),
                    );
                }
            }
            Arc::new(patterns)
        };
        Arc::clone(compiled.entry(is_active.to_vec()).or_insert_with(build))
    }
}

fn ends_word(c: char) -> bool {
    !c.is_alphanumeric() && !"+-_.".contains(c)
}

/// A pattern matches from the start of a line, which keeps a line that does not match cheap.
fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(&format!("^(?:{pattern})"))
        .unicode(false)
        .build()
}

/// A recognizer tracks the tools that one log has shown itself to hold.
pub struct Recognizer<'a> {
    knowledge: &'a Knowledge,
    is_active: Vec<bool>,
    patterns: Arc<Patterns>,
}

impl<'a> Recognizer<'a> {
    pub fn new(knowledge: &'a Knowledge, command: &str) -> Self {
        let texts = super::programs::words_of(command);
        let words: HashSet<&str> = texts.iter().flat_map(|it| it.split(ends_word)).collect();
        let is_named = |tool: &Tool| {
            tool.always
                || tool
                    .commands
                    .iter()
                    .any(|name| words.contains(name.as_str()))
        };
        Self {
            knowledge,
            is_active: knowledge.index().tools.iter().map(is_named).collect(),
            patterns: Arc::default(),
        }
    }

    pub fn look_at<'l>(&mut self, lines: impl Iterator<Item = &'l [u8]>) {
        let index = self.knowledge.index();
        for line in lines {
            for found in index
                .signs
                .iter()
                .flat_map(|signs| signs.find_overlapping_iter(&line[..line.len().min(100)]))
            {
                self.is_active[index.tool_of_sign[found.pattern().as_usize()]] = true;
            }
        }
        self.patterns = self.knowledge.patterns(&self.is_active);
    }

    /// Tells whether the log is that of a tool whose routine lines are known.
    pub fn knows_tool(&self) -> bool {
        let tools = self.knowledge.index().tools.iter().enumerate();
        tools
            .filter(|&(index, _)| self.is_active[index])
            .any(|(index, tool)| {
                let is_own = index < self.knowledge.own.len();
                is_own || !(tool.always || (tool.noise.is_empty() && tool.summary.is_empty()))
            })
    }

    pub fn is_failure(&self, line: &[u8]) -> bool {
        let line = &line[..line.len().min(MATCHED_BYTES)];
        self.patterns
            .iter()
            .any(|(signal, regex)| *signal == Signal::Failure && regex.is_match(line))
    }

    pub fn signal(&self, line: &[u8]) -> Option<Signal> {
        let line = &line[..line.len().min(MATCHED_BYTES)];
        self.patterns
            .iter()
            .find(|(_, regex)| regex.is_match(line))
            .map(|&(signal, _)| signal)
    }
}
