//! The console as a guest in someone's terminal.

use avt::ScreenKind;
use rustix::termios::{LocalModes, tcgetattr};

use crate::harness::{Console, TOO_SOON, ask, asking, pending, run, top};
use crate::support::{Scratch, Signal};

#[test]
fn with_no_terminal_it_names_what_to_use() {
    let output = top(&Scratch::new()).output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &[][..]));
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        said.contains("needs a terminal") && said.contains("oarlock ps"),
        "{said}"
    );
}

#[test]
fn every_way_out_restores_the_terminal() {
    let scratch = Scratch::new();
    let ways = [
        (Ok("q"), 0),
        (Ok("\x03"), 0),
        (Err(Signal::TERM), 143),
        (Err(Signal::HUP), 129),
    ];
    for (way, code) in ways {
        let mut console = Console::open(&scratch);
        let is_cooked = |console: &Console| {
            let modes = tcgetattr(&console.0.keyboard).unwrap().local_modes;
            modes.contains(LocalModes::ECHO | LocalModes::ICANON)
        };
        console.shows("No jobs yet");
        assert!(!is_cooked(&console));
        match way {
            Ok(key) => console.send(key),
            Err(signal) => console.process().signal(signal),
        }
        assert_eq!(console.exit_code(), Some(code));
        assert!(is_cooked(&console));
        console.until("the screen is as it was", |it| {
            it.terminal.active_screen_kind() == ScreenKind::Primary
                && !it.terminal.bracketed_paste_mode()
                && it.bytes.ends_with(b"\x1b[?25h")
        });
    }
}

#[test]
fn any_size_works_and_a_question_that_cannot_be_seen_cannot_be_answered() {
    let scratch = asking();
    run(&scratch, "seq 100");
    ask(&scratch, "deploy one");
    let mut console = Console::of(top(&scratch), 1, 1);
    for (columns, rows) in [(200, 60), (40, 14), (80, 24)] {
        console.0.resize(39, 13).unwrap();
        console.shows("Enlarge the window");
        console.0.resize(columns, rows).unwrap();
        let corner = |row: &str| row.ends_with('┓') && row.chars().count() == usize::from(columns);
        console.until("the box fits", |it| it.text().lines().any(corner));
        console.offers("approve");
    }
    console.0.resize(30, 5).unwrap();
    console.shows("Enlarge the window");
    console.send("y");
    console.0.resize(80, 24).unwrap();
    console.shows(TOO_SOON);
    assert!(pending(&scratch).contains("deploy one"));
    console.send("q");
    assert_eq!(console.exit_code(), Some(0));
}

#[test]
fn no_color_leaves_out_every_colour_and_keeps_the_cursor() {
    let scratch = asking();
    run(&scratch, "printf '\\033[31mred\\n'; false");
    ask(&scratch, "deploy one");
    for (setting, is_coloured) in [("1", false), ("", true)] {
        let mut command = top(&scratch);
        command.env("NO_COLOR", setting);
        let console = Console::of(command, 80, 40);
        console.shows("│ red");
        console.is_on("deploy one");
        console.offers("approve");
        let has_colour = console.0.look(|it| {
            let mut cells = (it.terminal.screen().visible_rows()).flat_map(|row| row.cells());
            cells.any(|it| it.pen().foreground().or(it.pen().background()).is_some())
        });
        assert_eq!(has_colour, is_coloured);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_thread_wakes_while_nothing_runs() {
    let scratch = asking();
    let mut command = top(&scratch);
    command.env("OARLOCK_LOG", "debug");
    let console = Console::of(command, 80, 24);
    let activity = || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", console.process().id()));
        let statuses = (threads.unwrap().flatten())
            .filter_map(|it| std::fs::read_to_string(it.path().join("status")).ok());
        let all = String::from_iter(statuses);
        let is_wanted = |it: &&str| it.starts_with("State") || it.contains("ctxt_switches");
        String::from_iter(all.lines().filter(is_wanted))
    };
    let rests = || {
        crate::support::eventually("no thread wakes for three seconds", || {
            let before = activity();
            std::thread::sleep(std::time::Duration::from_secs(3));
            before.contains("sleeping") && !before.contains("running") && activity() == before
        });
    };
    run(&scratch, "sleep 0.3; echo done");
    console.shows("│ done");
    rests();
    ask(&scratch, "deploy one");
    console.offers("approve");
    rests();
}
