//! A log's lines are shown as a terminal would leave them.

use super::{options, shown, view};
use crate::view::{Encoding, Options, OutputKind, Screen, Viewer};

#[test]
fn controls_are_played() {
    for (printed, left) in [
        ("\x1b[1;31merror\x1b[0m: é", "error: é"),
        ("\x1b[01m\x1b[Ka.c:1:\x1b[m\x1b[K bad", "a.c:1: bad"),
        ("10%\r50%\rdone", "done"),
        ("kept\r\r", "kept"),
        ("kept\r\x1b[0m", "kept"),
        ("kept\r\x08", "kept"),
        ("kept\x08\x08", "kept"),
        ("kept\x1b[?25h", "kept"),
        ("fetching\r\x1b[Kok", "ok"),
        ("fetching\x1b[2K\x1b[1Gok", "ok"),
        ("fetching\x1b[999Dok", "ok"),
        ("copy 10%\x1b[3D99%", "copy 99%"),
        ("copy 10%\x08\x08\x08\x1b[K", "copy "),
        ("N\x08N漢\x08漢", "N漢"),
        ("a\x1b[5Cb", "a b"),
        ("\x1b]0;title\x07text", "text"),
        (
            "\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\ after",
            "link after",
        ),
        ("\x1b(B\x1b[mplain", "plain"),
        ("a \x1b]error: never closed", "a ]error: never closed"),
    ] {
        let played = shown(OutputKind::Log, format!("{printed}\nnext\n"));
        assert_eq!(played, format!("{left}\nnext\n"), "{printed:?}");
    }
}

#[test]
fn a_progress_bar_of_any_length_leaves_its_last_drawing() {
    let bar: String = (0..=40_000).map(|n| format!("\rgot {n}")).collect();
    assert_eq!(
        shown(OutputKind::Log, bar + "\nerror: full\n"),
        "got 40000\nerror: full\n"
    );
}

#[test]
fn crlf_gives_the_same_view_as_lf() {
    let log = format!("{0}error: no table\n{0}bye\n", "step done\n".repeat(2000));
    assert_eq!(
        shown(OutputKind::Log, log.replace('\n', "\r\n")),
        shown(OutputKind::Log, log)
    );
}

#[test]
fn overwritten_text_stays_unless_it_is_progress() {
    for kept in [
        "copying 2/3error: no b.txt",
        "copying 2/3note: skipped b.txt",
        "fetchingfatal: no remote",
        "50% cp: cannot stat 'b.txt'",
        "warning: the disk is 91% full",
        "the key is in vault.txt",
        "1,Ann Lee,50%\r2,Bob Lee,50%",
        "1,2\r1,2\r3,4",
        "a\t1\ra\t2",
        "2024-01-01 10:00,5\r2024-01-01 10:01,6",
        "ann\rbob",
    ] {
        let played = shown(OutputKind::Log, format!("\r{kept}\r\x1b[Kdone\n"));
        assert_eq!(played, format!("{}\ndone\n", kept.replace('\r', "\n")));
    }
    for progress in [
        "Receiving objects:  45% (450/1000), 1.20 MiB | 2.00 MiB/s",
        "    Building [=====>     ] 3/10: error-chain, diff",
        " 45%|████▌     | 45/100 [00:01<00:02, 30.1it/s]",
        "   ━━━━━╺━━━━━━ 1.2/4.0 MB 3.1 MB/s eta 0:00:01",
        "  1,234,567  45%  1.20MB/s    0:00:01",
        "  0     0    0     0    0     0      0      0 --:--:-- --:--:-- --:--:--     0",
        "⠋ resolve",
        "|\r/\r-\r\\",
        "Reading package lists...",
    ] {
        let played = shown(OutputKind::Log, format!("{progress}\r\x1b[Kdone\n"));
        assert_eq!(played, "done\n", "{progress}");
    }
}

#[test]
fn an_error_deep_in_a_progress_bar_stays() {
    let bar: String = (0..40_000).map(|n| format!("\rgot {n}/40000")).collect();
    let played = shown(OutputKind::Log, format!("{bar}\rerror: lost a part{bar}\n"));
    assert_eq!(played, "error: lost a part\ngot 39999/40000\n");
}

#[test]
fn a_long_table_with_cr_line_ends_is_cut_with_a_marker() {
    let table: String = (0..40_000).map(|n| format!("{n},ann\r")).collect();
    let played = shown(OutputKind::Log, table);
    assert!(played.starts_with("0,ann\n1,ann\n") && played.ends_with("\n39999,ann"));
    assert!(played.contains("bytes cut inside line 1]"));
}

fn passed(output: &str) -> String {
    let options = Options {
        exit_code: Some(0),
        ..options(OutputKind::Log)
    };
    String::from_utf8(view(options, output.as_bytes()).bytes).unwrap()
}

#[test]
fn rows_that_are_drawn_again_leave_their_last_drawing() {
    let redraw = |n| format!("\x1b[2A\x1b[2Ka: {n}\n\x1b[2Kb: {n}\n");
    let wide = "w".repeat(400);
    let output = format!(
        "{wide}\na: -\nb: -\n{}",
        (0..50).map(redraw).collect::<String>()
    );
    let screen = format!("[oarlock: the screen after lines 1-103]\n{wide}\na: 49\nb: 49\n");
    assert_eq!(passed(&output), screen);
}

#[test]
fn a_full_screen_program_that_has_ended_leaves_its_last_screen() {
    let output =
        "\x1b[?1049h\x1b[1;40r\x1b[2Jone\x1b[2;1Htwo\n\x08\x08\x08six\x1b[40;1H\x1b[?1049lbye\n";
    assert!(passed(output).ends_with("one\ntwo\nsix\nbye\n"));
}

#[test]
fn clearing_the_screen_does_not_hide_why_a_command_failed() {
    let played = shown(OutputKind::Log, "error: no table\n\x1b[H\x1b[2Jbye\n");
    assert_eq!(played, "error: no table\nbye\n");
}

#[test]
fn a_run_too_long_for_a_view_is_ranked_without_the_runs_before_it() {
    let run = |fault| format!("\x1bcerror: {fault}\n{}", "a case went well\n".repeat(1000));
    let played = shown(OutputKind::Log, run("old") + &run("new"));
    assert!(
        played.starts_with("[oarlock: 1,001 lines cut, 1-1001]\nerror: new\n"),
        "{played}"
    );
}

#[test]
fn a_screen_takes_any_sequence_in_any_chunks() {
    let open = format!("\x1b]0;{}", "t".repeat(100_000));
    let huge = "x\x1b[65535b\x1b[65535@\x1b[65535L\x1b[65535S\x1b[8;9999;9999t\x1b[65535;65535H";
    let output = format!("{}{open}\x1b[H\x1b[2Jé漢\x1b[3;2Hend", huge.repeat(20));
    for size in [1, 7, output.len()] {
        let mut screen = Screen::of_job();
        output
            .as_bytes()
            .chunks(size)
            .for_each(|chunk| screen.feed(chunk));
        assert_eq!(screen.rows().count(), 40);
        assert_eq!(screen.text(), "é漢\n\n end\n");
    }
    let mut screen = Screen::of_job();
    screen.feed(open.as_bytes());
    assert!(
        screen.text().starts_with("ttt"),
        "the sequence is still held"
    );
}

#[test]
fn a_character_that_is_split_between_replies_is_still_utf8() {
    let running = Options {
        exit_code: None,
        ..options(OutputKind::Log)
    };
    assert_eq!(view(running, b"caf\xc3").encoding, Encoding::Utf8);
    assert_eq!(
        view(options(OutputKind::Log), b"caf\xc3").encoding,
        Encoding::NotUtf8
    );
    let mut viewer = Viewer::new(running);
    viewer.start_here();
    viewer.feed(b"\xa9\n");
    assert_eq!(viewer.finish().encoding, Encoding::Utf8);
}
