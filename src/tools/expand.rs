//! `expand`: reads lines from a job's archive, so that nothing has to be run again.

use super::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use super::{Call, CallError, Description, JsonObject, Reply, Tool, own_cli};
use crate::config::Config;
use crate::engine::Step;
use crate::reply::{FrontDoor, Selector};

const INSTRUCTIONS: &str = "Long output is cut in the reply but archived, so do not pipe \
it through head, tail or grep, and never run a command again to see more: use `expand` with the job id.";

const DEFAULT_CONTEXT_LINES: usize = 2;

const ID: Parameter = Parameter {
    name: "id",
    kind: ValueType::Text,
    help: "Job id; ID.3 is the third step of a list",
    guesses: &["job_id", "job", "archive_id", "archive"],
};
const SEARCH: Parameter = Parameter {
    name: "search",
    kind: ValueType::Text,
    help: "Regex: show the matching lines, from start_line on",
    guesses: &["pattern", "grep", "query", "regex"],
};
const CONTEXT: Parameter = Parameter {
    name: "context",
    kind: ValueType::Count,
    help: "Lines around each match (default 2)",
    guesses: &["context_lines", "around"],
};
pub(super) const START_LINE: Parameter = Parameter {
    name: "start_line",
    kind: ValueType::Count,
    help: "First line to show, from 1",
    guesses: &["start", "from", "from_line", "offset", "line"],
};
pub(super) const START_BYTE: Parameter = Parameter {
    name: "start_byte",
    kind: ValueType::Count,
    help: "In start_line",
    guesses: &["byte", "column", "start_char"],
};
pub(super) const END_LINE: Parameter = Parameter {
    name: "end_line",
    kind: ValueType::Count,
    help: "Last line to show",
    guesses: &["end", "to", "to_line"],
};
pub(super) const HEAD: Parameter = Parameter {
    name: "head",
    kind: ValueType::Count,
    help: "Show this many first lines",
    guesses: &["first", "limit"],
};
pub(super) const TAIL: Parameter = Parameter {
    name: "tail",
    kind: ValueType::Count,
    help: "Show this many last lines",
    guesses: &["last", "n", "lines"],
};
pub(super) const JSON_PATH: Parameter = Parameter {
    name: "json_path",
    kind: ValueType::Text,
    help: "Part of JSON output, such as items[0].name",
    guesses: &["path", "jq", "json"],
};

const PARAMETERS: &[&Parameter] = &[
    &ID,
    &SEARCH,
    &CONTEXT,
    &START_LINE,
    &START_BYTE,
    &END_LINE,
    &HEAD,
    &TAIL,
    &JSON_PATH,
];

pub(super) struct Expand;

impl Tool for Expand {
    fn name(&self) -> &str {
        "expand"
    }

    fn describe(&self, _: &Config) -> Description {
        Description {
            summary: "Read a job's full output instead of running it again. Give id and one of \
                      search, start_line/end_line, head, tail or json_path. A long reply says how \
                      to go on."
                .to_owned(),
            input_schema: arguments::schema(PARAMETERS, &[&ID]),
            output_schema: None,
            is_read_only: true,
        }
    }

    fn instructions(&self) -> Option<&'static str> {
        Some(INSTRUCTIONS)
    }

    fn offers(&self) -> FrontDoor {
        FrontDoor {
            expand: FrontDoor::TOOLS.expand,
            ..FrontDoor::default()
        }
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        let (id, selector) = read_selection(arguments)?;
        let expansion = call.expand(&id, &selector, std::time::Instant::now())?;
        let mut text = expansion.text;
        if let Some(note) = expansion.note {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text.push_str(&note);
        }
        Ok(Reply::text(text))
    }

    fn as_step(&self, config: &Config, input: JsonObject) -> Result<Step, ArgumentError> {
        let (id, selector) = read_selection(input)?;
        step(config, id, selector)
    }
}

pub(super) fn step(config: &Config, id: String, selector: Selector) -> Result<Step, ArgumentError> {
    let mut words = vec![Expand.name().to_owned()];
    match selector {
        Selector::Search {
            pattern,
            context,
            from_line,
        } => words.extend([
            format!("--search={pattern}"),
            format!("--context={context}"),
            format!("--start-line={from_line}"),
        ]),
        Selector::Lines { start, end } => {
            words.push(format!("--start-line={start}"));
            words.extend(end.map(|end| format!("--end-line={end}")));
        }
        Selector::FromByte { start, byte, end } => {
            words.push(format!("--start-line={start}"));
            words.push(format!("--start-byte={}", byte.max(1)));
            words.extend(end.map(|end| format!("--end-line={end}")));
        }
        Selector::Head(lines) => words.push(format!("--head={lines}")),
        Selector::Tail(lines) => words.push(format!("--tail={lines}")),
        Selector::JsonPath(path) => words.push(format!("--json-path={path}")),
    }
    own_cli::step(config, words, Some(id))
}

pub(super) fn read_selection(arguments: JsonObject) -> Result<(String, Selector), ArgumentError> {
    let mut arguments = Arguments::new(arguments, PARAMETERS)?;
    let id = arguments.required_text(&ID)?;
    let context = arguments
        .count(&CONTEXT)?
        .map_or(DEFAULT_CONTEXT_LINES, |lines| {
            usize::try_from(lines).unwrap_or(usize::MAX)
        });
    let search = arguments.text(&SEARCH)?;
    let (start, end) = (arguments.count(&START_LINE)?, arguments.count(&END_LINE)?);
    let from_line = start.unwrap_or(1).max(1);
    let byte = arguments.count(&START_BYTE)?;
    let lines = || Selector::lines(from_line, byte, end);
    // `start_line` also says where a search begins, so it selects lines only when it stands alone.
    let start_alone = start.filter(|_| search.is_none() && end.is_none());
    let choices = [
        (
            SEARCH.name,
            search.map(|pattern| Selector::Search {
                pattern,
                context,
                from_line,
            }),
        ),
        (START_LINE.name, start_alone.map(|_| lines())),
        (END_LINE.name, end.map(|_| lines())),
        (
            START_BYTE.name,
            byte.filter(|_| start_alone.or(end).is_none())
                .map(|_| lines()),
        ),
        (HEAD.name, arguments.count(&HEAD)?.map(Selector::Head)),
        (TAIL.name, arguments.count(&TAIL)?.map(Selector::Tail)),
        (
            JSON_PATH.name,
            arguments.text(&JSON_PATH)?.map(Selector::JsonPath),
        ),
    ];
    let mut given = choices
        .into_iter()
        .filter_map(|(name, selector)| Some((name, selector?)));
    match (given.next(), given.next()) {
        (Some((first, _)), Some((second, _))) => Err(ArgumentError::Conflict(first, second)),
        (Some((_, selector)), None) => Ok((id, selector)),
        (None, _) => Ok((id, lines())),
    }
}
