//! Piped input, as the model gets it.

use std::io::{self, Read};

use super::Endpoint;
use crate::engine::Engine;
use crate::store::mask::Masker;
use crate::view::{Options, OutputKind, View, Viewer};

const CHUNK_BYTES: usize = 64 * 1024;

/// Masks secrets, and keeps the rest whole if it fits. Otherwise it is ranked as a log.
pub(crate) fn view_of(
    mut input: impl Read,
    engine: &Engine,
    endpoint: &Endpoint,
) -> io::Result<View> {
    let config = engine.config();
    let mut viewer = Viewer::new(Options {
        kind: OutputKind::Mixed,
        command: "",
        exit_code: None,
        raw: false,
        limits: config.view,
        first_line: 1,
        knowledge: &config.knowledge,
    });
    let (secrets, mut masker) = (engine.secrets().with(endpoint.secrets()), Masker::default());
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        match input.read(&mut chunk) {
            Ok(0) => break,
            Ok(length) => masker.feed(&secrets, &chunk[..length], &mut |it| viewer.feed(it)),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    masker.finish(&secrets, &mut |it| viewer.feed(it));
    Ok(viewer.finish())
}
