//! Reading arguments: every accepted form, and the message for each kind of mistake.

use std::time::Duration;

use serde_json::{Value, json};

use super::ps::{Attend, Query};
use super::*;
use crate::config::Flags;
use crate::engine::{Action, Input, Item, Work};
use crate::reply::Selector;

/// The defaults, whatever the user who runs the tests has configured.
fn config() -> Config {
    let empty = tempfile::NamedTempFile::new().unwrap();
    let flags = Flags {
        config: Some(empty.path().to_owned()),
        ..Flags::default()
    };
    Config::resolve(&flags).unwrap()
}

fn read(arguments: Value) -> Result<Request, String> {
    read_graph(&Engine::new(config()), arguments).map_err(|error| error.to_string())
}

fn object(value: Value) -> JsonObject {
    serde_json::from_value(value).unwrap()
}

fn items(arguments: Value) -> Vec<Item> {
    match read(arguments).unwrap().work {
        Work::Graph(graph) => graph.items,
        Work::Single(_) => panic!("not a graph"),
    }
}

/// The items on one line, with concurrent ones in parentheses.
fn outline(items: &[Item]) -> String {
    let describe = |item: &Item| match item {
        Item::Parallel(items) => format!("({})", outline(items)),
        Item::Step(step) => match &step.action {
            Action::Script(script) => script.clone(),
            Action::Program(words)
            | Action::Declared(crate::engine::Declared { argv: words, .. }) => words[1..].join(" "),
        },
    };
    items.iter().map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn every_list_form_is_read() {
    for (arguments, expected) in [
        (json!(["a", "b"]), "a, b"),
        (
            json!(["a", {"parallel": ["b", {"run": "c"}]}, "d"]),
            "a, (b, c), d",
        ),
        (json!(["a", ["b", ["c", "d"]]]), "a, (b, (c, d))"),
        (json!([{"tool": "cmd", "input": {"command": "a"}}]), "a"),
        (json!({"command": ["a", "b"]}), "a, b"),
        (json!({"commands": r#"["a", {"run": "b"}]"#}), "a, b"),
        (json!({"commands": "[[ -f a ]]"}), "[[ -f a ]]"),
        (json!({"command": "", "commands": ["a"]}), "a"),
    ] {
        assert_eq!(outline(&items(arguments)), expected);
    }
}

#[test]
fn a_step_keeps_its_name_order_and_settings() {
    let items = items(json!([{
        "id": "test", "after": ["build", 2], "cwd": "outer", "timeout": 1.5,
        "tool": "cmd", "input": {"command": "a", "cwd": "inner", "env": {"PORT": 80}},
    }]));
    let [Item::Step(step)] = items.as_slice() else {
        panic!("not one step")
    };
    assert_eq!(step.id.as_deref(), Some("test"));
    assert_eq!(step.after, Some(vec!["build".to_owned(), "2".to_owned()]));
    assert_eq!(step.cwd.as_deref(), Some("inner"));
    assert_eq!(step.timeout, Some(Duration::from_millis(1500)));
    assert_eq!(step.env, [("PORT".to_owned(), "80".to_owned())]);
}

#[test]
fn tool_steps_keep_the_callers_text_out_of_the_options() {
    for (tool, input, start, end) in [
        (
            "search",
            json!({"pattern": "-x", "path": "-y"}),
            "-",
            "-e -x -- -y",
        ),
        ("ps", json!({"logs": "-j", "n": 5}), "logs -n 5 ", "-- -j"),
        ("ps", json!({"kill": "j"}), "kill --sig=15 ", "-- j"),
        (
            "expand",
            json!({"id": "j", "search": "-x"}),
            "expand --search=-x ",
            "-- j",
        ),
    ] {
        let words = outline(&items(json!([{"tool": tool, "input": input}])));
        assert!(words.starts_with(start) && words.ends_with(end), "{words}");
    }
}

#[test]
fn nulls_blanks_and_the_hosts_own_argument_are_ignored() {
    let request = read(json!({
        "command": "a", "commands": [], "cwd": "", "env": null, "timeout": 0, "wait_for_previous": true,
    }))
    .unwrap();
    assert!(matches!(request.work, Work::Single(Action::Script(script)) if script == "a"));
    assert!(matches!(request.input, Input::Closed));
    assert_eq!(
        (request.cwd, request.timeout, request.wait),
        (None, None, None)
    );
}

#[test]
fn an_enormous_time_fits_a_clock() {
    let wait = read(json!({"command": "a", "wait": 1e300}))
        .unwrap()
        .wait
        .unwrap();
    assert!(std::time::Instant::now().checked_add(wait).is_some());
}

#[test]
fn a_mistake_is_named_with_the_way_out() {
    for (arguments, expected) in [
        (json!({"cmd": "a"}), "`cmd`. Did you mean `command`?"),
        (json!({"comand": "a"}), "Did you mean `command`?"),
        (json!({"workdir": "a"}), "Did you mean `cwd`?"),
        (json!({"cdw": "a"}), "Did you mean `cwd`?"),
        (json!({"timeoutMs": 5}), "Did you mean `timeout`? Seconds"),
        (json!({"waitFor": "a"}), "Did you mean `wait_for`?"),
        (
            json!({"\u{1b}zzz": 1}),
            "`\\u{1b}zzz`. Use one of: command, commands,",
        ),
        (json!({}), "`command` is missing"),
        (json!({"command": 5}), "`command` must be a string, not 5"),
        (
            json!({"command": "a", "wait": -1}),
            "`wait` must be a number of seconds",
        ),
        (
            json!({"command": "a", "pty": "yes"}),
            "not the string `yes`",
        ),
        (json!({"command": "a", "env": {"A": []}}), "`A` is a list"),
        (
            json!({"command": "a", "commands": ["b"]}),
            "cannot be used together",
        ),
        (json!({"command": ["ls", "-l"]}), "as one string"),
        (json!({"commands": "[\"a\""}), "broken JSON"),
        (
            json!(["a", {"parallel": ["b", 7]}]),
            "commands[1].parallel[1]: a step is",
        ),
        (
            json!([{"run": "a", "needs": ["b"]}]),
            "Did you mean `after`?",
        ),
        (
            json!([{"parallel": ["a"], "id": "b"}]),
            "`id` belongs on a step",
        ),
        (json!([{"tool": "serach"}]), "Did you mean `search`?"),
        (
            json!([{"tool": "ps", "input": {"id": "j", "wait": 1}}]),
            "`wait` cannot be used inside",
        ),
        (json!("a"), "a graph is a JSON list"),
    ] {
        let message = read(arguments).err().unwrap();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn ps_prefers_kill_then_logs_then_id() {
    let query = |arguments| ps::read_query(object(arguments)).map_err(|error| error.to_string());
    let look = |id: &str, last_lines| {
        Ok(Query::Look {
            id: id.into(),
            last_lines,
            attend: Attend::default(),
        })
    };
    let kill = Query::Kill {
        id: "k".into(),
        signal: 15,
    };
    assert_eq!(
        query(json!({"id": "i", "logs": "l", "kill": "k"})),
        Ok(kill)
    );
    assert_eq!(query(json!({"id": "i", "logs": "l"})), look("l", Some(100)));
    assert_eq!(query(json!({"logs": "l", "n": 5.0})), look("l", Some(5)));
    assert_eq!(query(json!({"id": "i"})), look("i", None));
    assert_eq!(query(json!({})), Ok(Query::List));
    for (arguments, expected) in [
        (json!({"wait": 1}), "`wait` also needs `id`"),
        (json!({"job_id": "j"}), "Did you mean `id`?"),
        (
            json!({"kill": "j", "sig": 4_294_967_305_u64}),
            "from 1 to 64",
        ),
        (
            json!({"id": "j", "input": "y\n", "wait_for": "("}),
            "not a valid regex",
        ),
    ] {
        let message = query(arguments).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn expand_takes_one_selection() {
    let select =
        |arguments| expand::read_selection(object(arguments)).map(|(_, selector)| selector);
    assert!(matches!(
        select(json!({"id": "j"})),
        Ok(Selector::Lines {
            start: 1,
            end: None
        })
    ));
    assert!(matches!(
        select(json!({"id": "j", "start_line": 3, "end_line": 4})),
        Ok(Selector::Lines {
            start: 3,
            end: Some(4)
        })
    ));
    assert!(matches!(
        select(json!({"id": "j", "search": "a", "start_line": 9, "context": 0})),
        Ok(Selector::Search {
            from_line: 9,
            context: 0,
            ..
        })
    ));
    assert!(matches!(
        select(json!({"id": "j", "head": 1, "tail": 1})),
        Err(ArgumentError::Conflict("head", "tail"))
    ));
    assert!(matches!(
        select(json!({"head": 1})),
        Err(ArgumentError::Missing("id"))
    ));
}

#[test]
fn the_configuration_chooses_the_tools() {
    let mut config = config();
    config.tools = ["expand", "cmd", "expand"].map(String::from).into();
    let tools = Registry::new(&config).unwrap();
    assert_eq!(
        tools.iter().map(Tool::name).collect::<Vec<_>>(),
        ["expand", "cmd"]
    );
    config.tools = vec!["expnad".to_owned()];
    let message = Registry::new(&config).err().unwrap().to_string();
    assert_eq!(message, "unknown tool `expnad`. Did you mean `expand`?");
}
