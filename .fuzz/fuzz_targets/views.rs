//! A view keeps to its limit, accounts for every line, and does not depend on how output arrives.
//! The input's first four bytes choose the options, and the rest is the output.
//!
//! Run it with `cargo fuzz run --fuzz-dir .fuzz views -- -dict=.fuzz/views.dict`.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../src/catalog/mod.rs"]
mod catalog;

#[allow(dead_code, unused_imports)]
#[path = "../../src/syntax/mod.rs"]
mod syntax;

#[allow(dead_code, unused_imports)]
#[path = "../../src/view/mod.rs"]
mod view;

/// A view needs nothing else of the system.
mod os {
    use std::num::NonZeroU16;

    pub const TERMINAL_COLUMNS: NonZeroU16 = NonZeroU16::new(160).unwrap();
    pub const TERMINAL_ROWS: NonZeroU16 = NonZeroU16::new(40).unwrap();
}

use std::sync::LazyLock;

use view::{OutputKind, Knowledge, Limits, Options, Viewer};

static KNOWLEDGE: LazyLock<Knowledge> = LazyLock::new(Knowledge::default);
const COMMANDS: [&str; 4] = ["./build", "cargo test", "pytest", "npm test"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choices, output)) = input.split_first_chunk() else {
        return;
    };
    let [flags, size, chunk, times] = choices.map(usize::from);
    // Small limits and repetition let a short input reach every cut.
    let output = output.repeat(1 + times % 16);
    let limit = 256 + size * 4;
    let options = Options {
        kind: [OutputKind::Data, OutputKind::Mixed, OutputKind::Log, OutputKind::Log][flags & 3],
        command: COMMANDS[flags >> 2 & 3],
        exit_code: [None, Some(0), Some(1), Some(1)][flags >> 4 & 3],
        raw: flags >> 6 == 3,
        limits: Limits {
            log_bytes: limit,
            data_chars: limit,
            ..Limits::default()
        },
        first_line: 1 + (times as u64 / 16).pow(6),
        knowledge: &KNOWLEDGE,
    };
    let in_chunks = |size: usize| {
        let mut viewer = Viewer::new(options);
        output.chunks(size).for_each(|chunk| viewer.feed(chunk));
        viewer.finish()
    };
    let view = in_chunks(usize::MAX);
    assert_eq!(in_chunks(chunk + 1), view);
    view::account::account(options, &output, &view);

    let (shown, printed) = (
        String::from_utf8_lossy(&view.bytes),
        String::from_utf8_lossy(&output),
    );
    let fits = printed.chars().count() <= limit;
    assert!(shown.len() <= printed.len());
    assert!(shown.len() <= limit || (fits && view.bytes == output));
    assert!(view.bytes == output || !fits || (options.kind == OutputKind::Log && !options.raw));
    assert!(output.trim_ascii().is_empty() || !view.bytes.trim_ascii().is_empty());
});
