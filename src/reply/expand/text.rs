//! Reads an archive as the text that its views show.

use std::io;
use std::ops::ControlFlow;

use super::Source;
use crate::store::archive::{Chunk, Position};
use crate::view::PlainText;

/// No more than this is read for one piece, so that a slow search can look at the time.
const STRIDE_BYTES: usize = 32 * 1024;

pub(super) enum Piece<'a> {
    /// The archive has been read up to `end_offset`.
    Text {
        bytes: &'a [u8],
        end_offset: u64,
    },
    Gap {
        lines: u64,
        end_offset: u64,
    },
}

impl Source<'_> {
    pub(super) fn scan(
        &self,
        from: Position,
        each: &mut dyn FnMut(Piece<'_>) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let mut plain = PlainText::default();
        let (mut end_offset, mut flow) = (from.offset, ControlFlow::Continue(()));
        self.reader.scan(from, &mut |chunk| {
            flow = match chunk {
                Chunk::Bytes(bytes) => bytes.chunks(STRIDE_BYTES).try_for_each(|bytes| {
                    end_offset += bytes.len() as u64;
                    let bytes = if self.plays { plain.feed(bytes) } else { bytes };
                    each(Piece::Text { bytes, end_offset })
                }),
                Chunk::Gap { lines, bytes: lost } => {
                    let bytes = plain.flush();
                    let flow = each(Piece::Text { bytes, end_offset });
                    end_offset += lost;
                    match flow {
                        ControlFlow::Continue(()) => each(Piece::Gap { lines, end_offset }),
                        stop => stop,
                    }
                }
            };
            flow
        })?;
        if flow.is_continue() {
            let bytes = plain.flush();
            let _ = each(Piece::Text { bytes, end_offset });
        }
        Ok(())
    }
}
