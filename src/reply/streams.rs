//! Views of a job's two streams, which share one size limit.

use super::{FrontDoor, Outcome, Show};
use crate::engine::{Error, Job};
use crate::store::archive::{Position, Reader};
use crate::view::{Limits, View};

/// A smaller view has no room for its markers, so it is just the stream's start.
const LEAST_MARKED_CHARS: usize = 256;

#[derive(Debug)]
pub struct StreamView {
    pub text: String,
    pub is_cut: bool,
}

impl Job<'_> {
    /// The outcome without its output, then standard output and standard error. Both are exact if
    /// together they have at most `chars` characters.
    pub fn outcome_by_stream(
        &mut self,
        chars: usize,
        door: &FrontDoor,
    ) -> Result<(Outcome, [StreamView; 2]), Error> {
        self.refresh()?;
        let (output, errors) = (Some(self.reader()?), self.errors_reader());
        let size = |view: &StreamView| view.text.chars().count();
        let mut stdout = self.stream_view(output.as_ref(), chars)?;
        // Each may take what the other leaves, and at least half.
        let for_errors = chars.saturating_sub(size(&stdout)).max(chars / 2);
        let stderr = self.stream_view(errors.as_ref(), for_errors)?;
        let left = chars.saturating_sub(size(&stderr));
        if size(&stdout) > left {
            stdout = self.stream_view(output.as_ref(), left)?;
        }
        let outcome = self.conclude(&View::default(), Show::Unseen, door);
        Ok((outcome, [stdout, stderr]))
    }

    fn stream_view(&self, reader: Option<&Reader>, chars: usize) -> Result<StreamView, Error> {
        let (bytes, is_cut) = match reader {
            None => (Vec::new(), false),
            Some(reader) if chars < LEAST_MARKED_CHARS => {
                let start = self.beginning(reader, chars * size_of::<char>())?;
                (start.bytes, start.is_truncated)
            }
            Some(reader) => {
                let limits = Limits {
                    log_bytes: chars,
                    data_chars: chars,
                    ..Limits::default()
                };

                let view = self.view(
                    reader,
                    Position::default(),
                    0,
                    true,
                    limits,
                    &FrontDoor::default(),
                )?;
                (view.bytes, view.is_cut)
            }
        };
        let all = String::from_utf8_lossy(&bytes);
        let text: String = all.chars().take(chars).collect();
        let is_cut = is_cut || text.len() < all.len();
        Ok(StreamView { text, is_cut })
    }
}
