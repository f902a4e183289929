//! A user's own tool file, checked so that no pattern is silently left without effect.

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::{Knowledge, Tool, compile};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolFile {
    /// The version is checked by whoever parses the file, before any other key.
    #[serde(rename = "version")]
    _version: Option<IgnoredAny>,
    #[serde(default)]
    tool: Vec<Spanned<Tool>>,
}

#[derive(Debug, thiserror::Error)]
#[error("tool {tool:?}: {problem}")]
pub struct KnowledgeError {
    /// The tool starts at this offset in the file.
    pub offset: usize,
    tool: String,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("nothing says when it applies. Give it `commands`, `signs` or `always = true`")]
    NeverApplies,
    #[error("an empty sign or pattern would match every line. Remove it")]
    Empty,
    #[error("`{0}` is not one word of a command. Name the program alone, with no directory")]
    NotAWord(String),
    #[error("`{pattern}` is not a valid regex: {cause}")]
    Pattern { pattern: String, cause: String },
    #[error("its patterns cannot be used together with the earlier ones: {0}")]
    Together(String),
}

impl Knowledge {
    /// Adds the tools of a user's file.
    pub fn add(&mut self, file: ToolFile) -> Result<(), KnowledgeError> {
        let mut last = None;
        for tool in file.tool {
            let (offset, tool) = (tool.span().start, tool.into_inner());
            let name = tool.name.clone();
            let error = move |problem| KnowledgeError {
                offset,
                tool: name.clone(),
                problem,
            };
            check(&tool).map_err(&error)?;
            self.own.push(tool);
            last = Some(error);
        }
        last.map_or(Ok(()), |error| check_together(&self.own).map_err(error))
    }
}

fn check(tool: &Tool) -> Result<(), Problem> {
    if !tool.always && tool.commands.is_empty() && tool.signs.is_empty() {
        return Err(Problem::NeverApplies);
    }
    let is_word = |name: &str| !name.is_empty() && !name.contains(super::ends_word);
    if let Some(name) = tool.commands.iter().find(|name| !is_word(name)) {
        return Err(Problem::NotAWord(name.clone()));
    }
    let mut patterns = tool.patterns().into_iter().flat_map(|(_, all)| all);
    if patterns.clone().chain(&tool.signs).any(String::is_empty) {
        return Err(Problem::Empty);
    }
    patterns.try_for_each(|pattern| {
        compile(pattern)
            .map(drop)
            .map_err(|error| Problem::Pattern {
                pattern: pattern.clone(),
                cause: cause(&error),
            })
    })
}

/// The patterns of one kind are joined for matching, which can fail where each alone is valid.
fn check_together(tools: &[Tool]) -> Result<(), Problem> {
    for place in 0..Tool::default().patterns().len() {
        let all = tools.iter().flat_map(|tool| tool.patterns()[place].1);
        let all: Vec<String> = all.map(|pattern| format!("(?:{pattern})")).collect();
        if all.len() > 1 {
            compile(&all.join("|")).map_err(|error| Problem::Together(cause(&error)))?;
        }
    }
    Ok(())
}

/// The lines before the last draw the pattern as we wrapped it, not as it was written.
fn cause(error: &regex::Error) -> String {
    let text = error.to_string();
    let last = text.lines().last().unwrap_or_default();
    last.trim_start_matches("error: ").to_owned()
}
