//! Real runs with dozens of failures, or with printed values that the caller wanted.

use std::collections::BTreeSet;

use regex::Regex;

use crate::table::capture;

/// A capture, its command and exit status, a pattern, and how many different texts match it.
#[rustfmt::skip]
const RUNS: &[(&str, &str, i32, &str, usize)] = &[
    ("vitest-many", "vitest run", 1, r"test/\w+\.test\.js:\d+", 32),
    ("vitest-many", "vitest run", 1, r"FAIL  .*\nAssertionError: .*", 32),
    ("ruff-fixes", "ruff check store.py", 1, r"[A-Z]\d+ .*\n +--> store\.py:\d+:\d+", 44),
    ("cargo-backtraces", "cargo test", 101, r"at src/lib\.rs:\d+:\d+:\n.*\n +left: .*\n +right: .*", 24),
    ("jest-many", "jest -i", 1, r"test/\w+\.test\.js:\d+", 32),
    ("jest-many", "jest -i", 1, r"Expected: .*\n +Received: .*", 12),
    ("pytest-many", "pytest", 1, r"(?m)^test_\w+\.py:\d+", 36),
    ("unittest-many", "python -m unittest", 1, r"test_cart\.py., line \d+", 30),
    ("javac-many", "javac Cart.java", 1, r"Cart\.java:\d+: error: .*", 72),
    ("clippy-many", "cargo clippy", 0, r"warning: .*\n +--> src/lib\.rs:\d+", 36),
    ("prove-many", "prove -v", 1, r"t/a\.t line \d+", 72),
    ("pytest-captured", "pytest -q", 1, r"DEBUG in -?\d.*", 18),
    ("pytest-captured-long", "pytest", 1, r"DEBUG row \d.*", 90),
    ("pytest-collect", "pytest --collect-only -q", 0, r"test_names\.py::\w+", 32),
];

#[test]
fn every_place_and_printed_value_is_kept_and_markers_take_a_tenth() {
    let colour = Regex::new(r"\x1b\[[\d;]*m").unwrap();
    for &(name, command, exit_code, pattern, count) in RUNS {
        let pattern = Regex::new(pattern).unwrap();
        let facts = |text: &str| -> BTreeSet<String> {
            let text = colour.replace_all(text, "");
            pattern
                .find_iter(&text)
                .map(|it| it.as_str().into())
                .collect()
        };
        let output = String::from_utf8(capture(name)).unwrap();
        assert_eq!(facts(&output).len(), count, "{name}");
        for command in [command, "./check.sh"] {
            let view = crate::view(command, exit_code, &output);
            assert!(
                facts(&view).is_superset(&facts(&output)),
                "{name} as `{command}`:\n{view}"
            );
            let markers = view
                .split_inclusive('\n')
                .filter(|line| line.starts_with("[oarlock"));
            assert!(
                markers.map(str::len).sum::<usize>() * 10 <= view.len(),
                "{name}:\n{view}"
            );
        }
    }
}
