//! Generates outputs, from tidy logs to arbitrary bytes, and the options to view them with.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::view::{Limits, Options, OutputKind};

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "\x08",
    " ",
    "    ",
    "\t",
    "\0",
    "é漢🦀",
    "\u{feff}",
    "\x1b[31m",
    "\x1b[K",
    "\x1b[2K",
    "\x1b[3D",
    "\x1b[2A",
    "\x1b[5;3H",
    "\x1b[2J",
    "\x1b[?1049h",
    "\x1b[?1049l",
    "\x1b]0;title\x07",
    "\x1b]",
    "\x1b",
    "\x18",
    "error: no such table\n",
    "warning: unused name here\n",
    "test a::b ... ok\n",
    "FAILED ",
    "Traceback (most recent call last):\n",
    "src/a.rs:1:2: ",
    "FAIL a\n",
    "  at f (b.js:3:4)\n",
    "Expected: 1\n",
    "Received:\n",
    "--- Captured stdout ---\n",
    "2024-01-02T03:04:05Z ",
    "12:00:00\n",
    "[oarlock: 2 lines cut, 3-4]\n",
    "[[oarlock: 1 line cut, 9]\n",
    "[",
    "]",
    "{\"a\":",
    "}",
];

pub fn output() -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        6 => select(PIECES).prop_map(|piece| piece.as_bytes().to_vec()),
        2 => "[a-z0-9 ]{1,30}\n?".prop_map(String::into_bytes),
        1 => "([a-c]\\.py:[1-9]{1,2}: error: no [a-z]{1,3} here\n(  [a-z]{0,30}\n){0,3}){1,9}".prop_map(String::into_bytes),
        1 => vec(any::<u8>(), 1..20),
    ];
    let times = prop_oneof![4 => Just(1), 2 => 2..20_usize, 1 => 20..200_usize];
    let run = (vec(piece, 1..4), times).prop_map(|(pieces, times)| pieces.concat().repeat(times));
    prop_oneof![
        4 => vec(run.clone(), 0..30).prop_map(|runs| runs.concat()),
        2 => run,
        1 => vec(any::<u8>(), 0..4000),
    ]
}

/// Mostly small limits, so that short outputs reach every path.
pub fn any_options() -> impl Strategy<Value = Options<'static>> {
    let small = (256..2000_usize, 256..2000_usize).prop_map(|(log_bytes, data_chars)| Limits {
        log_bytes,
        data_chars,
        ..Limits::default()
    });
    (
        select(
            &[
                OutputKind::Data,
                OutputKind::Mixed,
                OutputKind::Log,
                OutputKind::Log,
            ][..],
        ),
        select(&[None, Some(0), Some(1)][..]),
        prop::bool::weighted(0.15),
        prop_oneof![4 => small, 1 => Just(Limits::default())],
        prop_oneof![Just(1), 2..5_000_000_u64],
    )
        .prop_map(|(kind, exit_code, raw, limits, first_line)| Options {
            exit_code,
            raw,
            limits,
            first_line,
            ..super::options(kind)
        })
}

impl std::fmt::Debug for Options<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (
            self.kind,
            self.exit_code,
            self.raw,
            self.limits,
            self.first_line,
        )
            .fmt(out)
    }
}
