//! Output that overwrites itself, draws a screen, or is not text.

use serde_json::json;

use crate::support::Scratch;

/// Draws five rows as curses does, and then changes one digit for each line that is typed.
const DASHBOARD: &str = r"stty -echo; printf '\033[?1049h\033[1;40r\033[H\033[2J'
for n in 1 2 3 4 5; do printf '\033[%d;1Hrow %d: 0' $n $n; done; printf '\033[7;1Hready'
while read -r n && [ $n != q ]; do printf '\033[3;8H%s\033[8;1Hgot%s' $n $n; done
printf '\033[?1049lbye\n'";

#[test]
fn an_error_under_a_progress_line_is_shown_and_found() {
    let scratch = Scratch::new();
    let script =
        r"printf '\rcopying 2/3'; printf 'error: no b.txt' >&2; printf '\r\033[Kdone\n'; exit 1";
    scratch.stand_in("copy", script);
    let mut client = scratch.serve();
    client.run(script).exited(1).has("error: no b.txt");
    let reply = client.run("copy");
    reply.exited(1).shows("copying 2/3error: no b.txt\ndone");
    let found = client.expand(json!({"id": reply.id(), "search": "no b"}));
    assert_eq!(found.text(), "1:copying 2/3error: no b.txt\n1:done\n");
}

#[test]
fn a_table_with_cr_line_ends_keeps_its_rows() {
    let scratch = Scratch::new();
    scratch.stand_in("report", r"printf 'id,share\r1,50%%\r2,50%%\r'");
    let reply = scratch.serve().run("report");
    reply
        .has_line("id,share")
        .has_line("1,50%")
        .has_line("2,50%");
}

#[test]
fn a_full_screen_program_is_shown_as_its_screen() {
    let scratch = Scratch::new();
    scratch.stand_in("dashboard", DASHBOARD);
    let mut client = scratch.serve();
    let first = client.cmd(json!({"command": "dashboard", "pty": true, "wait_for": "ready"}));
    first.has("row 1: 0\nrow 2: 0\nrow 3: 0\nrow 4: 0\nrow 5: 0\n\nready\n");
    let id = first.id();

    let changed = "row 1: 0\nrow 2: 0\nrow 3: 7\nrow 4: 0\nrow 5: 0\n\nready\ngot7\n";
    let typed = client.ps(json!({"id": id, "input": "7\n", "wait_for": "got7"}));
    typed.has(changed).has_status("the screen");
    client
        .ps(json!({"id": id, "screen": true}))
        .shows(changed.trim_end());
    let printed = scratch.oarlock(&["ps", &id, "--screen"]).output().unwrap();
    assert!(
        printed.stdout.starts_with(changed.as_bytes()),
        "{printed:?}"
    );
    client.ps(json!({"id": id, "wait": 0})).lacks("row 1");

    let last = client.ps(json!({"id": id, "input": "q\n", "wait_for": "bye"}));
    last.has_line("bye");
    client.ps(json!({"id": id, "screen": true})).shows("bye");
    client.ps(json!({"screen": true})).is_rejected();
}

#[test]
fn a_watcher_shows_its_last_run_and_expand_has_the_others() {
    let scratch = Scratch::new();
    let script =
        r"printf '\033[2J\033[3J\033[HFAIL a.test\n1 failed\n\033[2J\033[3J\033[HPASS a.test\n'";
    scratch.stand_in("watcher", script);
    let mut client = scratch.serve();
    let reply = client.run("watcher");
    reply.has_line("PASS a.test").lacks("FAIL");
    reply
        .has_status("the screen after 3 lines")
        .has_status("expand id=");
    let all = client.expand(json!({"id": reply.id()}));
    assert_eq!(all.text(), "FAIL a.test\n1 failed\nPASS a.test\n");
}

#[test]
fn expand_reads_the_text_of_a_view_and_logs_stay_exact() {
    let scratch = Scratch::new();
    let coloured = "\x1b[1;31merror\x1b[0m: no table\r\n";
    scratch.write("out", coloured);
    scratch.stand_in("build", "cat out");
    let mut client = scratch.serve();
    let search = |id: &str| json!({"id": id, "search": "^error: no table$"});

    let log = client.run("build").shows("error: no table").id();
    assert_eq!(client.expand(search(&log)).text(), "1:error: no table\n");
    assert_eq!(
        client.expand(json!({"id": log, "tail": 1})).text(),
        "error: no table\n"
    );
    let exact = scratch.oarlock(&["logs", &log]).output().unwrap();
    assert_eq!(exact.stdout, coloured.as_bytes());

    let data = client.run("cat out").id();
    assert_eq!(client.expand(json!({"id": data})).text(), coloured);
    assert_eq!(client.expand(search(&data)).text(), "1:error: no table\n");
}

#[test]
fn a_long_line_is_read_whole_by_following_the_notes() {
    let scratch = Scratch::new();
    let words = |form: fn(u32) -> String| (0..20_000).map(form).collect::<String>();
    scratch.write("out", words(|n| format!("\x1b[32m{n}é\x1b[0m ")));
    scratch.stand_in("build", "echo first; cat out");
    let mut client = scratch.serve();
    let id = client.run("build").id();
    let (mut read, mut byte) = (String::new(), 1);
    loop {
        let page = client.expand(json!({"id": id, "start_line": 2, "start_byte": byte}));
        let Some((text, note)) = page.text().split_once("\n[line 2 is cut short") else {
            read += page.text();
            break;
        };
        read += text;
        let next = note.split_once("start_line=2 start_byte=").unwrap().1;
        byte = next.trim_end_matches(']').parse().unwrap();
    }
    assert!(byte > 100_000 && read == words(|n| format!("{n}é ")));
}

#[test]
fn a_reply_says_when_output_is_not_text() {
    let scratch = Scratch::new();
    scratch.write("latin", b"caf\xe9\n");
    scratch.write("binary", b"\x7fELF\0\0\x01");
    scratch.write("text", "caf\u{e9} \u{fffd}\n");
    let mut client = scratch.serve();
    let latin = client.run("cat latin");
    latin.shows("caf\u{fffd}").has_status("not UTF-8");
    client.expand(json!({"id": latin.id()})).has("not UTF-8");
    client
        .expand(json!({"id": latin.id(), "search": "caf"}))
        .has("not UTF-8");
    client.run("cat binary").has_status("output is binary");
    client.run("cat text").is_only("caf\u{e9} \u{fffd}");
}

#[test]
fn the_screen_of_a_long_output_is_its_last() {
    let scratch = Scratch::new();
    let frames = (0..30_000).map(|n| format!("\x1b[H\x1b[2J{}\nframe {n}\n", "-".repeat(80)));
    scratch.write("out", frames.collect::<String>());
    let mut client = scratch.serve();
    let id = client.run("cat out").id();
    let screen = client.ps(json!({"id": id, "screen": true}));
    screen.shows(&format!("{}\nframe 29999", "-".repeat(80)));
}
