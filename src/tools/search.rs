//! The `search` step of a graph: ripgrep where it is installed, else grep.

use super::JsonObject;
use super::arguments::{ArgumentError, Arguments, Parameter, ValueType};
use crate::engine::{Action, Engine, Step};

pub(super) const NAME: &str = "search";

const PATTERN: Parameter = Parameter {
    name: "pattern",
    kind: ValueType::Text,
    help: "The regex to look for",
    guesses: &["query", "regex", "search", "text"],
};
const PATH: Parameter = Parameter {
    name: "path",
    kind: ValueType::Text,
    help: "The file or directory to look in",
    guesses: &["dir", "directory", "file"],
};

const RIPGREP: &[&str] = &["rg", "--line-number", "--with-filename", "--no-heading"];
const GREP: &[&str] = &["grep", "-rnHIE", "--exclude-dir=.git"];

pub(super) fn as_step(engine: &Engine, input: JsonObject) -> Result<Step, ArgumentError> {
    let mut input = Arguments::new(input, &[&PATTERN, &PATH])?;
    let pattern = input.required_text(&PATTERN)?;
    let path = input.text(&PATH)?;
    let program = if engine.has_program("rg") {
        RIPGREP
    } else {
        GREP
    };
    // `-e` and `--` keep a pattern or path that starts with a dash from being read as an option.
    let operands = ["-e", &pattern, "--", path.as_deref().unwrap_or(".")];
    let words = program.iter().copied().chain(operands).map(str::to_owned);
    Ok(Step::new(Action::Program(words.collect())))
}
