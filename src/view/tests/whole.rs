//! Output that is small, or that the caller asked to see, is not cut.

use super::{options, view};
use crate::view::{Options, OutputKind};

fn shown(command: &str, exit_code: i32, output: &str) -> String {
    let options = Options {
        command,
        exit_code: Some(exit_code),
        ..options(OutputKind::of_script(command))
    };
    String::from_utf8(view(options, output.as_bytes()).bytes).unwrap()
}

fn table(rows: usize) -> String {
    let row = |n| format!("2025-03-01 10:{:02}:00 {n:5} {:7}\n", n % 60, n * n);
    (0..rows).map(row).collect()
}

#[test]
fn nothing_is_cut_up_to_two_thousand_bytes() {
    let routine = "   Compiling a v1.0\n".repeat(100);
    assert_eq!(routine.len(), 2000);
    assert_eq!(shown("cargo build", 0, &routine), routine);
    assert!(shown("cargo build", 0, &(routine + "x")).contains(" lines cut"));
}

#[test]
fn a_table_keeps_its_rows_and_dates_while_it_fits() {
    for command in ["./report", "python3 report.py", "make report", "cargo run"] {
        for table in [table(16), table(220)] {
            assert_eq!(shown(command, 0, &table), table, "{command}");
        }
    }
}

#[test]
fn an_unknown_program_has_no_routine_lines() {
    let output = "checking ... ok\n".repeat(400);
    assert_eq!(shown("./check", 0, &output), output);
}

#[test]
fn dates_that_are_cut_have_a_marker() {
    let shown = shown("./report", 1, &table(400));
    assert!(
        shown.starts_with("[oarlock: leading timestamps cut]\n"),
        "{shown}"
    );
}

#[test]
fn what_a_test_printed_is_not_folded_in_a_long_log() {
    let passes: String = (0..500)
        .map(|n| format!("a.py::test_{n} PASSED\n"))
        .collect();
    let prints: String = (0..80).map(|n| format!("DEBUG in {n} out 0\n")).collect();
    let output = format!(
        "{passes}____ test_a ____\nE   assert 0\n---- Captured stdout call ----\n{prints}== 1 failed in 1s ==\n"
    );
    let shown = shown("pytest -v", 1, &output);
    assert!(
        shown.contains(&prints) && !shown.contains("test_250"),
        "{shown}"
    );
}
