//! Watching, stopping, undoing and joining jobs.

use serde_json::json;

use crate::harness::{Console, DOWN, PAGE_UP, run};
use crate::support::Scratch;

#[test]
fn jobs_of_every_workspace_are_listed_with_the_running_first() {
    let scratch = Scratch::new();
    let (mut client, gate) = (scratch.serve(), scratch.gate("go"));
    scratch.write("slow", format!("echo before; {gate}; echo after; exit 3"));
    client.background("sh slow");
    let mut elsewhere = scratch.oarlock(&["--workspace", "sub", "-c", "echo elsewhere"]);
    assert!(elsewhere.output().unwrap().status.success());
    let console = Console::open(&scratch);
    let text = console.shows("│ elsewhere");
    let rows = Vec::from_iter(text.lines().skip(2).take(2));
    assert!(
        ["running", "work", "sh slow"]
            .iter()
            .all(|it| rows[0].contains(it)),
        "{text}"
    );
    assert!(
        ["exit 0", "sub"].iter().all(|it| rows[1].contains(it)),
        "{text}"
    );

    console.send("k");
    assert!(!console.shows("│ before").contains("after"));
    gate.open();
    console.shows("│ after");
    console.is_on("exit 3");
}

#[test]
fn one_key_stops_a_job() {
    let scratch = Scratch::new();
    let console = Console::open(&scratch);
    let mut client = scratch.serve();
    let id = client.background("echo $$ >pid; sleep 600");
    let process = scratch.await_process("pid");
    console.press("stop");
    console.shows(&format!("Stopped {id}"));
    console.is_on("killed");
    process.await_end();
}

#[test]
fn changes_show_as_a_diff_and_are_undone_in_the_workspace_of_their_job() {
    let scratch = Scratch::new();
    run(&scratch, "echo 4 >>n.txt; echo new >new.txt");
    let console = Console::open(&scratch);
    console.is_on("2 changes");
    console.send("\t");
    for part in ["modified  n.txt", "created   new.txt", "│ +4"] {
        console.shows(part);
    }
    console.press("undo");
    console.shows("1 restored, 1 removed");
    assert_eq!(scratch.read("n.txt"), "1\n2\n3\n");
    assert!(!scratch.exists("new.txt"));
}

#[test]
fn an_undo_asks_about_changes_that_may_be_others_and_spares_later_work() {
    let scratch = Scratch::new();
    let (mut client, gate) = (scratch.serve(), scratch.gate("go"));
    let id = client.background(&format!("echo 4 >>n.txt; echo new >new.txt; {gate}"));
    scratch.await_file("new.txt");
    gate.open();
    client.finish(&id).exited(0);
    scratch.write("new.txt", "mine\n");
    let console = Console::open(&scratch);
    console.press("undo");
    console.shows("Nothing was undone");
    console.shows("modified  n.txt");
    assert_eq!(scratch.read("n.txt"), "1\n2\n3\n4\n");
    console.press("undo all");
    console.shows("left alone: new.txt");
    assert_eq!(scratch.read("n.txt"), "1\n2\n3\n");
    assert_eq!(scratch.read("new.txt"), "mine\n");
}

#[test]
fn attaching_types_into_a_job_and_comes_back() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    scratch.write(
        "greet",
        r#"printf 'Name: '; read it; echo "hello $it"; sleep 600"#,
    );
    let id = (client.cmd(json!({"command": "sh greet", "pty": true, "wait": 0}))).id();
    let console = Console::open(&scratch);
    console.shows("│ Name:");
    console.press("attach");
    console.shows("Ctrl-]");
    console.send("quay\r");
    console.shows("hello quay");
    console.send("\x1d");
    console.shows(&format!("Back from {id}"));
    console.shows("│ hello quay");
    console.press("stop");
    console.is_on("killed");
}

#[test]
fn long_output_scrolls_and_details_give_the_whole_command() {
    let scratch = Scratch::new();
    run(
        &scratch,
        &format!("seq 100000 # {} the-end", "word ".repeat(40)),
    );
    let console = Console::open(&scratch);
    console.shows("│ 100000");
    console.send(&PAGE_UP.repeat(100));
    console.shows("prints what came before");
    console.send("\x1b[Z");
    console.shows("the-end");
}

#[test]
fn a_job_whose_supervisor_died_shows_as_lost() {
    let scratch = Scratch::new();
    let (mut client, gate) = (scratch.serve(), scratch.gate("go"));
    client.background(&format!("echo $PPID >supervisor; {gate}"));
    let console = Console::open(&scratch);
    console.is_on("running");
    console.send(DOWN);
    (scratch.await_process("supervisor")).signal(crate::support::Signal::KILL);
    console.is_on("lost");
}

#[test]
fn new_jobs_show_after_the_state_directory_was_deleted() {
    let scratch = Scratch::new();
    scratch.configure("[history]\nenabled = false");
    run(&scratch, "echo first");
    let console = Console::open(&scratch);
    console.shows("│ first");
    crate::support::eventually("it is deleted", || {
        std::fs::remove_dir_all(scratch.state_dir()).is_ok()
    });
    run(&scratch, "echo second");
    console.shows("│ second");
}
