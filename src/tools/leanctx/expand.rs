//! `ctx_expand`: reads a job's archive, lists the archives, or searches them all.

use std::time::Instant;

use super::result;
use crate::config::Config;
use crate::engine::Step;
use crate::reply::{Expansion, FrontDoor, Selector, Show};
use crate::tools::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use crate::tools::expand::{END_LINE, HEAD, JSON_PATH, START_LINE, TAIL};
use crate::tools::{Call, CallError, Description, JsonObject, Reply, Tool, expand};

const INSTRUCTIONS: &str = "Long output is cut in the reply but archived. Never run a command again \
to see more: use `ctx_expand` with its id, where a search for the failure is often enough.";

const MOST_HITS: usize = 10;

const ACTION: Parameter = Parameter {
    name: "action",
    kind: ValueType::Text,
    help: "retrieve (default), list or search_all",
    guesses: &["mode"],
};
const ID: Parameter = Parameter {
    name: "id",
    kind: ValueType::Text,
    help: "For retrieve: an archiveId or a job id",
    guesses: &["archive_id", "job_id"],
};
const JSON_KEYS: Parameter = Parameter {
    name: "json_keys",
    kind: ValueType::Flag,
    help: "Show JSON output, or its keys if it is large",
    guesses: &["keys"],
};
const SEARCH: Parameter = Parameter {
    name: "search",
    kind: ValueType::Text,
    help: "Show the lines that hold this text, in any letter case",
    guesses: &["pattern", "grep"],
};
const QUERY: Parameter = Parameter {
    name: "query",
    kind: ValueType::Text,
    help: "For search_all: the text to find in the latest jobs",
    guesses: &[],
};
const SESSION_ID: Parameter = Parameter {
    name: "session_id",
    kind: ValueType::Text,
    help: "Changes nothing: list shows the workspace's jobs",
    guesses: &[],
};

const PARAMETERS: &[&Parameter] = &[
    &ACTION,
    &ID,
    &HEAD,
    &TAIL,
    &JSON_KEYS,
    &JSON_PATH,
    &SEARCH,
    &START_LINE,
    &expand::START_BYTE,
    &END_LINE,
    &QUERY,
    &SESSION_ID,
];

pub(in crate::tools) struct CtxExpand;

impl Tool for CtxExpand {
    fn name(&self) -> &str {
        "ctx_expand"
    }

    fn describe(&self, _: &Config) -> Description {
        Description {
            summary: "Read a job's exact output instead of running it again. Give id and one of \
                      head, tail, json_path, search or start_line/end_line."
                .to_owned(),
            input_schema: arguments::schema(PARAMETERS, &[]),
            output_schema: None,
            is_read_only: true,
        }
    }

    fn instructions(&self) -> Option<&'static str> {
        Some(INSTRUCTIONS)
    }

    fn offers(&self) -> FrontDoor {
        FrontDoor {
            expand: Some("ctx_expand id="),
            list: Some("`ctx_expand` with action=list"),
            ..FrontDoor::default()
        }
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        let mut arguments = Arguments::new(arguments, PARAMETERS)?;
        match arguments.text(&ACTION)?.as_deref() {
            None | Some("retrieve") => {
                let id = arguments.required_text(&ID)?;
                retrieve(call, &id, &read_selector(&mut arguments)?)
            }
            Some("list") => Ok(Reply::text(crate::reply::list(call.engine)?.join("\n"))),
            Some("search_all") => Ok(search_all(call, &arguments.required_text(&QUERY)?)),
            Some(_) => Err(ACTION.invalid("is retrieve, list or search_all").into()),
        }
    }

    fn as_step(&self, config: &Config, input: JsonObject) -> Result<Step, ArgumentError> {
        let mut input = Arguments::new(input, PARAMETERS)?;
        if input.text(&ACTION)?.is_some_and(|it| it != "retrieve") {
            return Err(ACTION.invalid("can only be retrieve inside a step"));
        }
        let id = input.required_text(&ID)?;
        expand::step(config, id, read_selector(&mut input)?)
    }
}

/// The first selector that is given wins.
fn read_selector(arguments: &mut Arguments) -> Result<Selector, ArgumentError> {
    let start = arguments.count(&START_LINE)?.unwrap_or(1).max(1);
    let whole_value = arguments.flag(&JSON_KEYS)?.then(|| "$".to_owned());
    let choices = [
        arguments.count(&HEAD)?.map(Selector::Head),
        arguments.count(&TAIL)?.map(Selector::Tail),
        (arguments.text(&JSON_PATH)?.or(whole_value)).map(Selector::JsonPath),
        arguments.text(&SEARCH)?.map(|text| search(&text, start)),
    ];
    let end = arguments.count(&END_LINE)?;
    let first = choices.into_iter().flatten().next();
    let byte = arguments.count(&expand::START_BYTE)?;
    Ok(first.unwrap_or(Selector::lines(start, byte, end)))
}

fn search(text: &str, from_line: u64) -> Selector {
    Selector::Search {
        pattern: format!("(?i){}", regex::escape(text)),
        context: 0,
        from_line,
    }
}

fn retrieve(call: &Call<'_>, id: &str, selector: &Selector) -> Result<Reply, CallError> {
    let outcome = call.engine.job(id)?.outcome(Show::Status, &call.door)?;
    let expansion = call.expand(id, selector, Instant::now())?;
    let mut text = numbered(&expansion);
    if let Some(note) = &expansion.note {
        result::push_line(&mut text, note);
    }
    Ok(Reply {
        result: Reply::from(&outcome).result,
        ..Reply::text(text)
    })
}

fn numbered(expansion: &Expansion) -> String {
    let Some(first) = expansion.first_line else {
        return expansion.text.clone();
    };
    let lines = expansion.text.split_inclusive('\n').zip(first..);
    lines.map(|(line, at)| format!("{at:>6}|{line}")).collect()
}

/// A job that has expired since it was listed has no hits.
fn search_all(call: &Call<'_>, query: &str) -> Reply {
    let (jobs, selector) = match call.engine.recent_jobs() {
        Ok(jobs) => (jobs, search(query, 1)),
        Err(error) => return call.failure(error),
    };
    let began = Instant::now();
    let hits_in = |id: &str| -> Vec<String> {
        let found = call.expand(id, &selector, began).unwrap_or_default();
        let late = found.note.as_deref().filter(|_| found.is_unfinished);
        let lines = found.text.lines().filter(|line| *line != "--").chain(late);
        lines.map(|line| format!("{id} {line}")).collect()
    };
    let all = jobs.iter().flat_map(|job| hits_in(&job.whole.id));
    let mut hits: Vec<String> = all.take(MOST_HITS + 1).collect();
    if let Some(beyond) = hits.get_mut(MOST_HITS) {
        *beyond = format!("[only the first {MOST_HITS} hits; search one id for all of its own]");
    }
    if hits.is_empty() {
        hits.push(format!("[no match in the latest {} job(s)]", jobs.len()));
    }
    Reply::text(hits.join("\n"))
}
