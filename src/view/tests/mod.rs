//! What holds of every view, and the parts that decide what a view starts from.

mod invariants;
mod json;
mod kinds;
mod many;
mod outputs;
mod playback;
mod whole;

use std::sync::LazyLock;

use super::{Knowledge, Limits, Options, OutputKind, View, Viewer};

fn options(kind: OutputKind) -> Options<'static> {
    static KNOWLEDGE: LazyLock<Knowledge> = LazyLock::new(Knowledge::default);
    Options {
        kind,
        command: "./build",
        exit_code: Some(1),
        raw: false,
        limits: Limits::default(),
        first_line: 1,
        knowledge: &KNOWLEDGE,
    }
}

fn view(options: Options<'_>, output: &[u8]) -> View {
    let mut viewer = Viewer::new(options);
    viewer.feed(output);
    viewer.finish()
}

fn shown(kind: OutputKind, output: impl AsRef<[u8]>) -> String {
    String::from_utf8_lossy(&view(options(kind), output.as_ref()).bytes).into_owned()
}
