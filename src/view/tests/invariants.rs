//! What holds of every view, whatever the bytes.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::outputs::{any_options, output};
use super::{options, shown, view};
use crate::view::account::{account, lines};
use crate::view::render::shown_length;
use crate::view::{Limits, Options, OutputKind, Viewer};

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_line_is_shown_in_its_own_words_or_counted_by_a_marker(options in any_options(), output in output()) {
        account(options, &output, &view(options, &output));
    }

    #[test]
    fn a_view_is_within_its_limit_and_no_longer_than_its_output(options in any_options(), output in output()) {
        let view = view(options, &output);
        let length = shown_length(&view.bytes);
        prop_assert!(length <= shown_length(&output));
        let characters = String::from_utf8_lossy(&output).chars().count();
        let is_exact = view.bytes == output && characters <= options.limits.data_chars;
        prop_assert!(is_exact || length <= options.budget(), "{length} bytes");
    }

    #[test]
    fn data_and_raw_output_are_exact_up_to_the_limit(mut options in any_options(), mut output in output()) {
        options.raw |= options.kind == OutputKind::Log;
        output.truncate(options.limits.data_chars);
        prop_assert_eq!(view(options, &output).bytes, output);
    }

    #[test]
    fn a_failure_that_printed_something_shows_something(mut options in any_options(), output in output()) {
        options.exit_code = Some(1);
        let view = view(options, &output);
        prop_assert!(output.trim_ascii().is_empty() || !view.bytes.trim_ascii().is_empty());
    }

    #[test]
    fn chunking_changes_nothing(options in any_options(), output in output(), size in prop_oneof![1..4_usize, 4..3000_usize]) {
        let mut viewer = Viewer::new(options);
        output.chunks(size).for_each(|chunk| viewer.feed(chunk));
        prop_assert_eq!(viewer.finish(), view(options, &output));
    }

    #[test]
    fn output_lost_from_the_archive_is_a_cut(options in any_options(), start in output(), end in output(), lost in 0..50_u64) {
        let mut viewer = Viewer::new(options);
        viewer.feed(&start);
        viewer.gap(lost, 1000);
        viewer.feed(&end);
        let view = viewer.finish();
        let newlines = start.iter().chain(&end).filter(|&&byte| byte == b'\n').count() as u64;
        prop_assert!((0..=1).contains(&(view.total_lines - lost - newlines)));
        prop_assert!(view.is_cut && shown_length(&view.bytes) <= options.budget());
    }
}

/// Outputs that fill the pool, by count or by size, or never end a line.
fn floods() -> [Vec<u8>; 3] {
    let mut random = fastrand::Rng::with_seed(1);
    let mut words = |lines: usize, length: usize, padding: usize| -> Vec<u8> {
        let mut line = || {
            let word: Vec<u8> = (0..length).map(|_| random.u8(b'a'..=b'z')).collect();
            [word, vec![b'.'; padding], vec![b'\n']].concat()
        };
        (0..lines).flat_map(|_| line()).collect()
    };
    [
        words(30_000, 8, 0),
        words(8, 8, 200_000),
        b"\xff\rab".repeat(200_000),
    ]
}

#[test]
fn floods_are_accounted_for_in_any_chunks_and_never_held_whole() {
    for output in floods() {
        for options in [options(OutputKind::Log), options(OutputKind::Data)] {
            let mut viewer = Viewer::new(options);
            output.chunks(50_001).for_each(|chunk| viewer.feed(chunk));
            let (splitter, pool) = viewer.stream();
            let all = output.len() + lines(&output).len() * size_of::<crate::view::pool::Line>();
            assert!(splitter.held_bytes() + pool.held_bytes() < all * 2 / 3);
            let chunked = viewer.finish();
            account(options, &output, &chunked);
            assert_eq!(chunked, view(options, &output));
        }
    }
}

#[test]
fn what_is_held_stops_growing() {
    for unit in [&b"\n"[..], b"\xff\0", b"error: case 12 failed\n", b"50%\r"] {
        let chunk = unit.repeat(100_000 / unit.len());
        let mut viewer = Viewer::new(options(OutputKind::Log));
        for _ in 0..10 {
            viewer.feed(&chunk);
            let (splitter, pool) = viewer.stream();
            let held = splitter.held_bytes() + pool.held_bytes();
            let most = match unit {
                b"\n" => 2_000_000,
                [.., b'\n'] => 600_000,
                _ => 300_000,
            };
            assert!(held < most, "{held} of {unit:?}");
        }
    }
}

#[test]
fn a_large_limit_never_joins_the_ends_of_a_long_line() {
    let limits = Limits {
        log_bytes: 200_000,
        data_chars: 1000,
        ..Limits::default()
    };
    let options = Options {
        limits,
        ..options(OutputKind::Data)
    };
    let output: String = (0..60_000).map(|n| format!("{n} ")).collect();
    account(
        options,
        output.as_bytes(),
        &view(options, output.as_bytes()),
    );
}

#[test]
fn no_line_of_the_output_starts_like_a_marker() {
    let imitations: String = (1..=10)
        .map(|n| format!("{}oarlock: 1 line cut, 1]\n", "[".repeat(n)))
        .collect();
    let shown = shown(OutputKind::Data, imitations + &"filler\n".repeat(9000));
    let marker = shown
        .lines()
        .find(|line| line.contains("start_line"))
        .unwrap();
    assert!(marker.starts_with(&"[".repeat(11)), "{marker}");
}

#[test]
fn a_line_like_the_note_on_json_is_only_a_line() {
    let output = "[oarlock: JSON of shape x]\n".to_owned() + &"filler\n".repeat(9000);
    let (options, output) = (options(OutputKind::Data), output.as_bytes());
    account(options, output, &view(options, output));
}

#[test]
fn a_log_of_only_times_or_erased_text_still_shows_something() {
    let times: String = (0..3000)
        .map(|n| format!("12:{:02}:{:02}\n", n / 60, n % 60))
        .collect();
    assert!(shown(OutputKind::Log, times).starts_with("12:00:00\n[oarlock: "));
    let erased = shown(OutputKind::Log, "working\r\x1b[K".repeat(2000));
    assert_eq!(erased, "[oarlock: 1 line cut · start_line=1 end_line=1]\n");
}
