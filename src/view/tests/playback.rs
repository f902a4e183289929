//! A log's lines are shown as a terminal would leave them.

use super::shown;
use crate::view::OutputKind;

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
