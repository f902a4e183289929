//! Answering, and not answering by accident.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::harness::{Console, DOWN, PAGE_DOWN, TOO_SOON, UP, ask, asking, pending, run};
use crate::support::{Client, Era, Kernel, Scratch};

#[test]
fn one_key_approves_once_and_one_declines() {
    let scratch = asking();
    let console = Console::open(&scratch);
    console.shows("No jobs yet");
    ask(&scratch, "deploy one");
    console.is_on("deploy one");
    console.shows("It needs approval:");
    console.press("approve");
    console.shows("Approved once: deploy one");
    console.lacks("Waiting for you");
    assert_eq!(run(&scratch, "deploy one"), Some(0));

    ask(&scratch, "deploy one");
    console.press("decline");
    console.shows("Declined: deploy one");
    assert_eq!(pending(&scratch), "");
    ask(&scratch, "deploy one");
    assert_eq!(scratch.read("deployed"), "one\n");
}

#[test]
fn always_saves_what_it_showed() {
    let scratch = asking();
    ask(&scratch, "deploy one");
    let console = Console::open(&scratch);
    console.shows("Always would save:");
    console.press("always");
    console.shows("Approved always");
    assert_eq!(run(&scratch, "deploy one"), Some(0));
    assert_eq!(run(&scratch, "deploy one"), Some(0));
}

#[test]
fn an_answer_settles_the_prompt_of_a_host() {
    let scratch = asking();
    let asks = json!({"elicitation": {}});
    let mut client = Client::start_declaring(scratch.oarlock(&["serve"]), Era::LEGACY, asks);
    let console = Console::open(&scratch);
    let call = client.send_call("cmd", json!({"command": "deploy one"}));
    client.incoming("elicitation/create");
    console.press("approve");
    client.incoming("notifications/cancelled");
    client.reply(call).exited(0);
    assert_eq!(scratch.read("deployed"), "one\n");
}

/// The name leads to a proxy of the test's own, and is declined before anything connects.
#[test]
fn a_running_job_hears_the_answer_and_its_hosts_are_shown() {
    if !Kernel::Sandbox.or_skips() {
        return;
    }
    let scratch = Scratch::new();
    scratch.configure("[sandbox]\nnetwork = 'listed'");
    scratch.write("get", "exec 3<>/dev/tcp/a.test/80");
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut server = scratch.oarlock(&["serve"]);
    let address = format!("http://{}", proxy.local_addr().unwrap());
    server
        .env("HTTP_PROXY", &address)
        .env("HTTPS_PROXY", &address);
    let mut client = Client::start_declaring(server, Era::LEGACY, json!({"elicitation": {}}));
    let console = Console::open(&scratch);
    let call = client.send_call("cmd", json!({"command": "bash get"}));
    console.shows("connect to a.test, port 80");
    console.shows("waiting for approval of host:a.test");
    console.press("decline");
    client
        .reply(call)
        .has_status("the user declined host:a.test");
    console.shows("was refused a.test");
}

#[test]
fn the_cursor_stays_on_its_question_as_others_come_and_go() {
    let scratch = asking();
    ask(&scratch, "deploy one");
    ask(&scratch, "deploy two");
    let console = Console::open(&scratch);
    console.is_on("deploy one");
    console.send(DOWN);
    console.is_on("deploy two");
    ask(&scratch, "deploy three");
    let first = pending(&scratch)[..12].to_owned();
    let declined = scratch.oarlock(&["approve", "--decline", &first]).output();
    assert!(declined.unwrap().status.success());
    console.shows("1 of 2");
    console.press("approve");
    console.shows("Approved once: deploy two");
    assert!(pending(&scratch).contains("deploy three"));
}

#[test]
fn a_held_key_answers_one_question() {
    let scratch = asking();
    ask(&scratch, "deploy one");
    ask(&scratch, "deploy two");
    let console = Console::open(&scratch);
    console.press("approve");
    for _ in 0..50 {
        std::thread::sleep(Duration::from_millis(30));
        console.send("y");
    }
    console.is_on("deploy two");
    console.offers("approve");
    assert_eq!(pending(&scratch).lines().count(), 1);
}

#[test]
fn a_key_does_not_land_on_a_question_that_has_just_arrived() {
    let scratch = asking();
    let console = Console::open(&scratch);
    console.shows("No jobs yet");
    // By then the keys are armed, so only the question can disarm them.
    std::thread::sleep(Duration::from_secs(1));
    // A loaded machine may press the key late, and then it rightly answers.
    let mut round = 0;
    crate::support::eventually("a key comes in time to be refused", || {
        round += 1;
        let (command, before) = (format!("deploy {round}"), Instant::now());
        ask(&scratch, &command);
        console.is_on(&command);
        console.send("y");
        let approved = format!("Approved once: {command}");
        let text = console.until("the key has done something", |it| {
            it.text().contains(TOO_SOON) || it.text().contains(&approved)
        });
        let is_refused = text.contains(TOO_SOON);
        assert!(is_refused || before.elapsed() >= Duration::from_millis(750));
        assert_eq!(pending(&scratch).contains(&command), is_refused);
        is_refused
    });
}

/// The remote is a port of the test's own, and nothing connects to it.
#[test]
fn a_question_about_a_fetch_offers_to_allow_a_push_too() {
    let scratch = Scratch::new();
    if !Kernel::Landlock(1).or_skips() || !scratch.has_or_skips("ssh") {
        return;
    }
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let remote = format!("ssh://git@{}/shop.git", server.local_addr().unwrap());
    let mut git = scratch.command("git");
    assert!(
        git.args(["-C", "sub", "remote", "add", "origin", &remote])
            .status()
            .unwrap()
            .success()
    );
    run(&scratch, "git -C sub fetch");
    let console = Console::open(&scratch);
    console.offers("also push");
    console.shows("n  decline");
    console.press("always, also push");
    console.shows("Approved always, with push");
    let access = scratch.oarlock(&["access"]).output().unwrap().stdout;
    assert!(String::from_utf8(access).unwrap().contains("push:"));
}

#[test]
fn a_question_does_not_take_the_cursor_from_a_chosen_job() {
    let scratch = asking();
    run(&scratch, "echo chosen");
    let console = Console::open(&scratch);
    console.is_on("echo chosen");
    console.send(UP);
    console.shows("Esc follow");
    ask(&scratch, "deploy one");
    console.shows("Waiting for you");
    console.is_on("echo chosen");
    console.send("y");
    console.shows("Nothing was answered yet");
    console.is_on("deploy one");
    assert!(pending(&scratch).contains("deploy one"));
}

#[test]
fn pasted_text_answers_nothing() {
    let scratch = asking();
    ask(&scratch, "deploy one");
    let console = Console::open(&scratch);
    for paste in [
        "\x1b[200~y\x1b[201~",
        "yes\r",
        "\x1b[200~\x1b[201~y\x1b[201~",
    ] {
        console.offers("approve");
        console.send(paste);
        console.shows("Pasted text does nothing");
        console.send(UP);
        console.lacks("Pasted");
    }
    assert!(pending(&scratch).contains("deploy one"));
}

#[test]
fn a_long_question_says_what_is_not_shown_and_scrolls_to_its_end() {
    let scratch = asking();
    let lines = String::from_iter((0..30).map(|number| format!("echo line{number}\n")));
    ask(&scratch, &format!("{lines}deploy last"));
    let console = Console::open(&scratch);
    assert!(!console.shows("more lines are NOT shown").contains("line29"));
    console.send(&PAGE_DOWN.repeat(20));
    console.shows("The end");
    console.shows("line29");
    console.shows("It needs approval:");
}

#[test]
fn an_always_that_is_not_saved_says_so() {
    let scratch = asking();
    let policy = scratch.config_file().with_file_name("policies/default");
    std::fs::write(policy, "ask deploy **\n#TEST ask deploy one\n").unwrap();
    ask(&scratch, "deploy one");
    let console = Console::open(&scratch);
    console.press("always");
    console.shows("not saved");
    assert_eq!(run(&scratch, "deploy one"), Some(0));
}
