//! Lists of steps: order, width, failure, refusal and the reply.

use serde_json::{Value, json};

use crate::support::{Reply, Scratch};

/// A step that ends only once `count` steps of its group have started: proof that they overlap.
fn meet(group: &str, name: &str, count: usize) -> String {
    let arrived = format!("$(ls {group}.* | wc -l)");
    format!(
        "touch {group}.{name}; while [ {arrived} -lt {count} -a -e n.txt ]; do sleep 0.02; done"
    )
}

/// The lines under a step's header.
#[track_caller]
fn section(reply: &Reply, step: &str) -> Vec<String> {
    let header = format!("--- {step}: ");
    let output = reply.has(&header).output();
    let lines = output.lines().skip_while(|line| !line.starts_with(&header));
    let body = lines.skip(1).take_while(|line| !line.starts_with("--- "));
    body.map(str::to_owned).collect()
}

#[test]
fn a_list_runs_in_order_as_one_job() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let commands = ["sleep 0.2; echo a >>order", "echo b >>order", "cat order"];
    let reply = client.cmd(json!({"commands": commands}));
    assert_eq!(reply.steps(), ["1:exited:0", "2:exited:0", "3:exited:0"]);
    assert_eq!(section(reply.exited(0), "3"), ["a", "b"]);
    assert_eq!(client.ps(json!({})).text().matches("cmd_").count(), 1);
}

#[test]
fn named_steps_without_any_after_run_in_order() {
    let scratch = Scratch::new();
    let commands = json!([
        {"id": "write", "run": "sleep 0.2; echo a >made"},
        {"id": "read", "run": "cat made"},
    ]);
    let reply = scratch.serve().cmd(json!({"commands": commands}));
    assert_eq!(reply.steps(), ["write:exited:0", "read:exited:0"]);
}

#[test]
fn at_least_four_parallel_steps_overlap_by_default() {
    let scratch = Scratch::new();
    let commands = ["a", "b", "c", "d"].map(|name| meet("all", name, 4));
    let arguments = json!({"commands": commands, "parallel": true});
    scratch.serve().cmd(arguments).exited(0);
}

#[test]
fn the_manuals_setting_lets_more_steps_wait_for_each_other() {
    let mut blocks = include_str!("../../docs/tools.md").split("```");
    let setting = blocks.find(|block| block.starts_with("toml\n[jobs]\nwidth"));
    let scratch = Scratch::new();
    scratch.configure(&setting.unwrap()["toml".len()..]);
    let commands = Vec::from_iter((0..16).map(|n| meet("all", &n.to_string(), 16)));
    let arguments = json!({"commands": commands, "parallel": true});
    scratch.serve().cmd(arguments).exited(0);
}

#[test]
fn commands_in_calls_of_their_own_are_not_limited_by_width() {
    let scratch = Scratch::new();
    scratch.configure("[jobs]\nwidth = 4\n");
    let mut client = scratch.serve();
    let start = |name| client.cmd(json!({"command": meet("all", name, 5), "wait": 0}));
    for reply in ["a", "b", "c", "d", "e"].map(start) {
        client.finish(&reply.id()).exited(0);
    }
}

#[test]
fn width_limits_how_many_steps_run_at_once() {
    let scratch = Scratch::new();
    scratch.configure("[jobs]\nwidth = 2\n");
    let gate = scratch.gate("work");
    let mut client = scratch.serve();
    let commands = [1, 2, 3].map(|n| format!("echo >started.{n}; {gate}"));
    let reply = client.cmd(json!({"commands": commands, "parallel": true, "wait": 0}));
    scratch.await_file("started.1");
    scratch.await_file("started.2");
    let waiting = client.ps(json!({"id": reply.id(), "wait": 0.2}));
    assert_eq!(waiting.steps(), ["1:running", "2:running", "3:pending"]);
    assert!(!scratch.exists("started.3"));
    gate.open();
    client.finish(&reply.id()).exited(0);
    assert!(scratch.exists("started.3"));
}

#[test]
fn a_parallel_block_starts_after_what_precedes_it_and_holds_back_what_follows() {
    let scratch = Scratch::new();
    let member = |name| {
        format!(
            "{}; sleep 0.1; echo {name} >dir/{name}",
            meet("block", name, 2)
        )
    };
    let commands = json!([
        "sleep 0.3; mkdir dir",
        {"parallel": [member("a"), member("b")]},
        "cat dir/a dir/b",
    ]);
    let reply = scratch.serve().cmd(json!({"commands": commands}));
    assert_eq!(section(reply.exited(0), "4"), ["a", "b"]);
}

#[test]
fn with_after_named_steps_wait_only_for_what_they_name() {
    let scratch = Scratch::new();
    let commands = json!([
        {"id": "join", "run": "cat left right", "after": ["left", "right"]},
        {"id": "left", "run": format!("{}; echo L >left", meet("pair", "l", 2))},
        {"id": "right", "run": format!("{}; echo R >right", meet("pair", "r", 2))},
    ]);
    let reply = scratch.serve().cmd(json!({"commands": commands}));
    assert_eq!(section(reply.exited(0), "join"), ["L", "R"]);
}

#[test]
fn a_failure_skips_the_steps_that_come_after_it_and_the_rest_go_on() {
    let scratch = Scratch::new();
    let commands = json!([
        {"id": "build", "run": "echo broken; exit 2"},
        {"id": "test", "run": "touch tested", "after": ["build"]},
        {"id": "ship", "run": "touch shipped", "after": ["test", "lint"]},
        {"id": "lint", "run": "sleep 0.2; echo tidy"},
    ]);
    let reply = scratch.serve().cmd(json!({"commands": commands}));
    reply
        .exited(2)
        .has_status("exit 2")
        .has("--- test: skipped");
    let expected = [
        "build:exited:2",
        "test:skipped",
        "ship:skipped",
        "lint:exited:0",
    ];
    assert_eq!(reply.steps(), expected);
    assert!(!scratch.exists("tested") && !scratch.exists("shipped"));
}

#[test]
fn a_plain_list_goes_on_after_a_failure() {
    let scratch = Scratch::new();
    let arguments = json!({"commands": ["exit 3", "no-such-program", "echo still"]});
    let reply = scratch.serve().cmd(arguments);
    reply.exited(3).has_line("still");
    assert_eq!(reply.steps(), ["1:exited:3", "2:exited:127", "3:exited:0"]);
}

#[test]
fn a_search_without_matches_does_not_cancel_its_siblings() {
    let scratch = Scratch::new();
    let commands = ["grep absent n.txt", "sleep 0.3; echo kept"];
    let reply = scratch
        .serve()
        .cmd(json!({"commands": commands, "parallel": true}));
    assert_eq!(section(reply.exited(1), "2"), ["kept"]);
}

#[test]
fn strict_skips_everything_after_the_first_failure() {
    let scratch = Scratch::new();
    let arguments = json!({"commands": ["true", "exit 3", "touch mark"], "strict": true});
    let reply = scratch.serve().cmd(arguments);
    assert_eq!(
        reply.exited(3).steps(),
        ["1:exited:0", "2:exited:3", "3:skipped"]
    );
    assert!(!scratch.exists("mark"));
}

#[test]
fn strict_stops_steps_that_are_running_and_reports_the_failure_that_caused_it() {
    let scratch = Scratch::new();
    let commands = [
        format!("echo $$ >pid; {}", scratch.gate("work")),
        "while [ ! -s pid -a -e n.txt ]; do sleep 0.02; done; exit 3".into(),
    ];
    let arguments = json!({"commands": commands, "parallel": true, "strict": true});
    let reply = scratch.serve().cmd(arguments);
    assert_eq!(reply.exited(3).meta()["steps"][0]["state"], "killed");
    assert!(!scratch.await_process("pid").exists());
}

#[test]
fn the_exit_code_is_that_of_the_first_failure_in_list_order() {
    let scratch = Scratch::new();
    let commands = json!([
        {"id": "later", "run": "sleep 0.2; exit 5", "after": []},
        {"id": "sooner", "run": "exit 6"},
    ]);
    let arguments = json!({"commands": commands, "parallel": true});
    scratch.serve().cmd(arguments).exited(5);
}

#[test]
fn the_timeout_applies_to_each_step() {
    let scratch = Scratch::new();
    let commands = ["echo slow; sleep 200", "echo next"];
    let reply = scratch
        .serve()
        .cmd(json!({"commands": commands, "timeout": 2}));
    assert_eq!(reply.meta()["steps"][0]["state"], "timed_out", "{reply:?}");
    assert_eq!(reply.steps()[1], "2:exited:0");
    assert_eq!(section(&reply, "1"), ["slow"]);
    assert_ne!(reply.exit_code(), Some(0));
    reply.has("--- 1: timed out");
}

#[test]
fn a_steps_timeout_stops_its_own_tree_and_no_other() {
    let scratch = Scratch::new();
    let gate = scratch.gate("work");
    let commands = [
        format!("({gate}) & echo $! >server.pid"),
        format!("( ({gate}) & echo $! >helper.pid); sleep 200"),
    ];
    let reply = scratch
        .serve()
        .cmd(json!({"commands": commands, "timeout": 2}));
    scratch.await_process("helper.pid").await_end();
    assert!(scratch.await_process("server.pid").is_alive());
    reply.has_status("left running");
}

#[test]
fn a_kill_stops_running_steps_and_starts_no_more() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let waiting = format!("echo $$ >pid; echo READY; {}", scratch.gate("work"));
    let arguments = json!({"commands": ["true", waiting, "touch mark"], "wait_for": "READY"});
    let reply = client.cmd(arguments);
    assert_eq!(reply.steps(), ["1:exited:0", "2:running", "3:pending"]);
    let reply = client.ps(json!({"kill": reply.id()}));
    assert_eq!(reply.is_in("killed").meta()["steps"][1]["state"], "killed");
    assert_eq!(reply.steps()[2], "3:skipped");
    assert!(!scratch.await_process("pid").exists() && !scratch.exists("mark"));
}

#[test]
fn a_later_wait_shows_only_a_graphs_new_output() {
    let scratch = Scratch::new();
    let gate = scratch.gate("work");
    let mut client = scratch.serve();
    scratch.stand_in("first", "echo old news");
    scratch.stand_in("second", &format!("echo READY; {gate}; echo fresh"));
    let reply = client.cmd(json!({"commands": ["first", "second"], "wait_for": "READY"}));
    reply.has_line("old news");
    gate.open();
    let reply = client.finish(&reply.id());
    reply
        .exited(0)
        .has_line("fresh")
        .lacks("old news")
        .lacks("READY");
    let logs = client.ps(json!({"logs": reply.id()}));
    logs.has("old news").has("fresh");
}

#[test]
fn cwd_env_and_shell_apply_to_every_step() {
    let scratch = Scratch::new();
    let step = "echo $(basename $PWD) $SHADE $(basename $0)";
    let reply = scratch.serve().cmd(json!({
        "commands": [step, {"parallel": [{"id": "inner", "run": step}]}],
        "cwd": "sub", "env": {"SHADE": "teal"}, "shell": "sh",
    }));
    assert_eq!(section(&reply, "1"), ["sub teal sh"]);
    assert_eq!(section(&reply, "inner"), ["sub teal sh"]);
}

#[test]
fn interleaved_output_is_grouped_by_step() {
    let scratch = Scratch::new();
    let step = |name| {
        format!(
            "printf {name}1; {}; printf '\\n{name}2'",
            meet("both", name, 2)
        )
    };
    let arguments = json!({"commands": [step("a"), step("b")], "parallel": true});
    let reply = scratch.serve().cmd(arguments);
    assert_eq!(section(&reply, "1"), ["a1", "a2"]);
    assert_eq!(section(&reply, "2"), ["b1", "b2"]);
}

#[test]
fn a_failure_gets_the_most_room_and_each_step_has_its_own_archive() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let commands = [
        "seq -f a%g 9000",
        "seq -f b%g 9000; exit 1",
        "seq -f c%g 9000",
    ];
    let reply = client.cmd(json!({"commands": commands}));
    assert!(reply.text().len() < 25_000, "{} bytes", reply.text().len());
    let [first, failed, last] = ["1", "2", "3"].map(|step| section(&reply, step).len());
    assert!(failed > first && failed > last, "{first}, {failed}, {last}");
    reply.has_line("b9000").has("expand id=");
    let step = format!("{}.3", reply.id());
    let line = client.expand(json!({"id": step, "start_line": 4500, "end_line": 4500}));
    line.shows("c4500");
}

#[test]
fn an_early_pipeline_failure_in_a_step_is_reported() {
    let scratch = Scratch::new();
    let reply = scratch
        .serve()
        .cmd(json!({"commands": ["false | cat", "true"]}));
    reply.exited(0).has("pipeline");
}

#[test]
fn quiet_keeps_each_steps_state() {
    let scratch = Scratch::new();
    scratch.stand_in("talk", "echo chatter");
    let reply = scratch
        .serve()
        .cmd(json!({"commands": ["talk", "exit 4"], "quiet": true}));
    reply
        .exited(4)
        .has("--- 1: ")
        .has("--- 2: ")
        .lacks("chatter");
}

#[test]
fn a_thousand_steps_run_and_their_reply_is_bounded() {
    let scratch = Scratch::new();
    let mut commands = vec!["cat n.txt"; 1000];
    commands[700] = "cat absent.txt";
    let arguments = json!({"commands": commands, "parallel": true, "wait": 600});
    let reply = scratch.serve().cmd(arguments);
    assert_eq!(reply.exited(1).steps().len(), 1000);
    assert!(reply.text().len() < 25_000, "{} bytes", reply.text().len());
    assert!(section(&reply, "701").concat().contains("absent.txt"));
}

#[test]
fn a_faulty_graph_is_refused_by_name_before_anything_runs() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let step = |id, after: &[&str]| json!({"id": id, "run": "true", "after": after});
    let cases: [(Vec<Value>, &[&str]); 8] = [
        (
            vec![step("hen", &["egg"]), step("egg", &["hen"])],
            &["cycle", "hen", "egg"],
        ),
        (vec![step("selfish", &["selfish"])], &["selfish"]),
        (vec![step("test", &["biuld"])], &["biuld"]),
        (
            vec![step("twin", &[]), json!({"parallel": [step("twin", &[])]})],
            &["twin"],
        ),
        (
            vec![json!({"tool": "teleport", "input": {}})],
            &["teleport"],
        ),
        (vec![json!({"tool": "search", "input": {}})], &["pattern"]),
        (vec![json!({"id": "x", "rnu": "true"})], &["rnu", "run"]),
        (vec![json!("true"); 1000], &["1,000"]),
    ];
    for (mut commands, names) in cases {
        commands.insert(0, json!("touch mark"));
        let reply = client.cmd(json!({"commands": commands}));
        for name in names {
            reply.is_rejected().has(name);
        }
    }
    assert!(!scratch.exists("mark"));
}

#[test]
fn a_tool_step_runs_an_enabled_tool() {
    let scratch = Scratch::new();
    let input = json!({"command": "basename $PWD", "cwd": "sub"});
    let arguments = json!({"commands": [{"tool": "cmd", "input": input}, "true"]});
    let reply = scratch.serve().cmd(arguments);
    assert_eq!(section(reply.exited(0), "1"), ["sub"]);
}

#[test]
fn a_search_pattern_is_never_read_as_shell_or_as_an_option() {
    let scratch = Scratch::new();
    scratch.write("my notes/a.txt", "--count; touch mark\n");
    scratch.write("other.txt", "--count; touch mark elsewhere\n");
    let input = json!({"pattern": "--count; touch mark", "path": "my notes"});
    let arguments = json!({"commands": [{"tool": "search", "input": input}]});
    let reply = scratch.serve().cmd(arguments);
    reply.exited(0).has("a.txt").lacks("elsewhere");
    assert!(!scratch.exists("mark"));
}

#[test]
fn search_uses_rg_where_there_is_one_and_else_grep() {
    let scratch = Scratch::new();
    let only_stand_ins = scratch.root().join("bin");
    let path = [("PATH", only_stand_ins.to_str().unwrap())];
    let arguments = json!({"commands": [{"tool": "search", "input": {"pattern": "x"}}]});
    for program in ["grep", "rg"] {
        scratch.stand_in(program, &format!("echo this is {program}"));
        let reply = scratch.serve_with_env(&path).cmd(arguments.clone());
        reply.has_line(&format!("this is {program}"));
    }
}
