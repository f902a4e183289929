//! Logs with many failures, and the markers between them.

use regex::Regex;

use super::{options, view};
use crate::view::account::account;
use crate::view::{OutputKind, place};

fn checked(output: &str) -> String {
    let options = options(OutputKind::Log);
    let view = view(options, output.as_bytes());
    account(options, output.as_bytes(), &view);
    let shown = String::from_utf8(view.bytes).unwrap();
    let markers = shown
        .split_inclusive('\n')
        .filter(|line| line.starts_with("[oarlock"));
    assert!(
        markers.map(str::len).sum::<usize>() * 10 <= shown.len(),
        "{shown}"
    );
    assert!(shown.len() <= 8000);
    shown
}

/// A failure in the words of no real tool.
fn failure(n: usize) -> String {
    let source: String = (0..8)
        .map(|row| format!("    {row} | let part{row} = weigh(crate, {n});\n"))
        .collect();
    format!(
        "✗ crate {n}\n  WeightError: too heavy by {n}\n  wanted: {n} kg\n  got: {n}0 kg\n{source}  \
         at lift (/usr/lib/crane/lift.cr:9:1)\n  at check (spec/load.cr:{n}:3)\n\n"
    )
}

#[test]
fn the_first_failures_are_whole_and_the_others_keep_place_message_and_values() {
    let shown = checked(&(1..=45).map(failure).collect::<String>());
    for n in 1..=3 {
        assert_eq!(
            shown.matches(&format!("weigh(crate, {n});")).count(),
            8,
            "{shown}"
        );
    }
    for n in 1..=45 {
        let gist = format!("too heavy by {n}\n  wanted: {n} kg\n  got: {n}0 kg\n");
        assert!(shown.contains(&gist), "{n}: {shown}");
        assert!(shown.contains(&format!("load.cr:{n}:3")), "{n}: {shown}");
    }
    // Only the last lines of the log bring a library's frame.
    assert_eq!(shown.matches("lift.cr").count(), 1, "{shown}");
}

#[test]
fn places_come_before_messages_and_no_value_stands_alone() {
    let shown = checked(&(1..=130).map(failure).collect::<String>());
    assert_eq!(shown.matches("spec/load.cr:").count(), 130, "{shown}");
    assert_eq!(
        shown.matches("wanted: ").count(),
        shown.matches("got: ").count()
    );
}

#[test]
fn failures_whose_places_do_not_fit_are_counted_by_kind_and_file() {
    let error = |n: usize| {
        let message = ["name 'x' is not defined", "missing a return statement"][n % 2];
        format!(
            "src/{}.py:{n}: error: {message}\n",
            ["cart", "stock", "tax"][n % 3]
        )
    };
    let shown = checked(&(1..=900).map(error).collect::<String>());
    let (tally, rest) = shown.split_once('\n').unwrap();
    let count = |pattern: &str| -> usize {
        let found = Regex::new(&format!(r"(\d+) {pattern}"))
            .unwrap()
            .captures(tally);
        found.expect(tally)[1].parse().unwrap()
    };
    assert_eq!(
        count("failures not shown") + rest.matches("error").count(),
        900
    );
    assert_eq!(
        count("like \"error: missing") + rest.matches("missing").count(),
        450
    );
    assert_eq!(count("in src/tax.py") + rest.matches("tax.py").count(), 300);
}

#[test]
fn the_first_step_that_failed_keeps_its_last_lines() {
    let word = |n: usize| char::from(b'g' + (n % 20) as u8);
    let line = |n| {
        format!(
            "copied the part {}{}{} to its place\n",
            word(n),
            word(n / 20),
            word(n / 400)
        )
    };
    let steps = |from: usize| (from..from + 900).map(line).collect::<String>();
    let cause: String = (0..12)
        .map(|n| format!("link {} has moved\n", word(n)))
        .collect();
    let output = format!(
        "{}{cause}\"links\" exited with 1.\n{}",
        steps(0),
        steps(900)
    );
    assert!(checked(&output).contains(&cause));
}

#[test]
fn places_are_read_as_tools_write_them() {
    let read = |text: &str| {
        let place = place::find(text.as_bytes())?;
        String::from_utf8([place.file, b" ", place.position].concat()).ok()
    };
    for (text, place) in [
        (" --> ./src/a.rs:3:14", "src/a.rs 3:14"),
        (
            "    at Object.run (test/a.test.js:3:14)",
            "test/a.test.js 3:14",
        ),
        ("  File \"a.py\", line 3, in run", "a.py 3"),
        ("src/a.ts(3,14): error TS1: no", "src/a.ts 3,14"),
        ("[ERROR] /src/A.java:[3,14] no", "/src/A.java 3,14"),
        ("#   at t/a.t line 3.", "t/a.t 3"),
        ("   at A.Run() in C:\\src\\A.cs:line 3", "C:\\src\\A.cs 3"),
        ("  3:14  error  no", " 3:14"),
    ] {
        assert_eq!(read(text).as_deref(), Some(place));
    }
    for text in [
        "list.get(3)",
        "example.com:443",
        "http://a.test:80/",
        "10.0.0.1:80",
        "a.",
    ] {
        assert_eq!(read(text), None, "{text}");
    }
}
