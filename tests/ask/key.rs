//! The key goes to the configured server, and nowhere else.

use crate::harness::{Running, run};
use crate::model::*;
use crate::support::{Kernel, Scratch};

const INHERITING: &str = "[environment]\ninherit = true\n[sandbox]\nmode = \"off\"\n";

fn bearer(model: &Model) -> Option<String> {
    let head = model.last().head;
    let mut lines = head.lines();
    lines.find_map(|line| Some(line.strip_prefix("authorization: Bearer ")?.to_owned()))
}

#[test]
fn the_environment_wins_over_the_file() {
    let (scratch, model) = (Scratch::new(), Model::new((0..4).map(|_| says("ok"))));
    let table = format!("[ask]\nbase_url = \"{}/\"\nmodel = \"m\"\n", model.url);
    let sent = |keys: &str, variables: &[(&str, &str)]| {
        scratch.configure(&format!("{table}{keys}"));
        let mut command = scratch.oarlock(&["ask", "go"]);
        Running::new(command.envs(variables.iter().copied()))
            .finish()
            .exits(0);
        bearer(&model)
    };
    assert_eq!(sent("", &[("OPENAI_API_KEY", KEY)]), None);
    holds(&model.last().head, "POST /v1/chat/completions ");
    let both = "api_key = \"written\"\napi_key_env = \"MINE\"";
    assert_eq!(sent(both, &[]).unwrap(), "written");
    assert_eq!(sent(both, &[("MINE", "named\r\n")]).unwrap(), "named");
    let all = [
        ("MINE", "named"),
        ("OARLOCK_API_KEY", "own"),
        ("OARLOCK_MODEL", "other"),
    ];
    assert_eq!(sent(both, &all).unwrap(), "own");
    assert_eq!(model.last().body["model"], "other");
}

#[test]
fn an_unconfined_command_finds_it_in_no_environment() {
    let scratch = trusting(INHERITING);
    let gate = scratch.gate("look");
    scratch.stand_in(
        "look",
        &format!("env >own; cat /proc/$PPID/environ >supervisor; echo >ready; {gate}"),
    );
    let model = Model::new([runs("look"), says("ok")]);
    let mut command = model.command(&scratch, &["--shell", "go"]);
    command
        .env("COPY", format!("Bearer {KEY}"))
        .env("OTHER", "kept");
    let running = Running::new(&mut command);
    scratch.await_file("ready");
    // Only root may read this at all.
    match std::fs::read_to_string(format!("/proc/{}/environ", running.process().id())) {
        Ok(ours) => assert!(ours.contains("OTHER=kept") && !ours.contains(KEY)),
        Err(error) => assert!(!cfg!(target_os = "linux") || !is_root(), "{error}"),
    }
    gate.open();
    running.finish().exits(0);
    holds(&scratch.read("own"), "OTHER=kept");
    assert!(!(scratch.read("own") + &scratch.read("supervisor")).contains(KEY));
    assert_eq!(bearer(&model).unwrap(), KEY);
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[test]
fn neither_a_pass_list_nor_the_login_shell_brings_it_back() {
    let scratch =
        trusting("[environment]\nlogin = true\npass = [\"OARLOCK_API_KEY\", \"COPY\", \"OTHER\"]");
    let profile = format!("export OARLOCK_API_KEY={KEY} COPY={KEY} OTHER=kept\n");
    scratch.write("../home/.profile", profile);
    let model = Model::new([runs("env >own"), says("ok")]);
    let mut command = model.command(&scratch, &["--shell", "go"]);
    Running::new(command.env("SHELL", "/bin/sh"))
        .finish()
        .exits(0);
    holds(&scratch.read("own"), "OTHER=kept");
    assert!(!scratch.read("own").contains(KEY));
}

#[test]
fn a_file_that_holds_it_is_hidden_or_nothing_runs() {
    for namespaces in [true, false] {
        let keys = format!("[ask]\napi_key = \"{KEY}\"\n[sandbox]\nnamespaces = {namespaces}");
        let scratch = trusting(&keys);
        let copy = format!("cat {} n.txt >got", scratch.config_file().display());
        scratch.stand_in("copy", &copy);
        let model = Model::new([runs("copy"), says("ok")]);
        for flags in [["--sandbox", "off"], ["--profile", "zo"]] {
            let ran = model.ask(&scratch, &[&flags[..], &["--shell", "go"]].concat());
            ran.exits(2).says("Move the key to OARLOCK_API_KEY");
        }
        let ran = model.ask(&scratch, &["--shell", "go"]);
        if ran.code == Some(2) && !Kernel::Sandbox.or_skips() {
            // This machine has no sandbox, so the refusal is right.
            ran.says("no sandbox hides");
            continue;
        }
        ran.exits(0);
        assert_eq!(scratch.read("got"), "1\n2\n3\n");
        run(&scratch, &["-c", "copy"]);
        assert_eq!(scratch.read("got"), "1\n2\n3\n");
    }
}

#[test]
fn it_is_masked_where_it_turns_up() {
    let scratch = trusting("");
    scratch.write("notes", format!("key {KEY}\n"));
    let refusal = Response::plain(401, &[], &format!("bad key {KEY}"));
    let model = Model::new([runs("cat notes"), refusal]);
    let ran = model.ask(&scratch, &["--shell", "--verbose", "go"]);
    ran.exits(125).says("bad key [masked]");
    assert!(!ran.stderr.contains(KEY), "{ran:?}");
    assert_eq!(model.results(), ["key [masked]\n"]);
}

#[test]
fn no_redirect_is_followed() {
    let (scratch, elsewhere) = (Scratch::new(), Model::new([]));
    let location = format!("Location: {}/chat/completions", elsewhere.url);
    for status in [301, 302, 307, 308] {
        let ran = Model::new([Response::plain(status, &[&location], "")]).ask(&scratch, &["go"]);
        ran.exits(125).says("redirects to").says(&elsewhere.url);
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_server_on_loopback_is_not_reached_through_a_proxy() {
    let (scratch, proxy, model) = (Scratch::new(), Model::new([]), Model::new([says("ok")]));
    let mut command = model.command(&scratch, &["go"]);
    command.env("HTTP_PROXY", proxy.url.trim_end_matches("/v1"));
    Running::new(&mut command).finish().exits(0);
    assert!(proxy.requests().is_empty());
}
