//! Telling where the errors are that a failed command's closing filters hid.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::FrontDoor;
use super::phrases::plural;
use crate::engine::{Job, TimeLimit};
use crate::store::UNFILTERED;
use crate::view::{self, View};

/// So much of each archive is read.
const MOST_BYTES: usize = 16 << 20;

impl Job<'_> {
    pub(super) fn hidden_errors(&self, shown: &View, door: &FrontDoor) -> Option<String> {
        let status = self.status();
        let mut parts = status.steps.iter().chain([&status.whole]);
        parts.any(|it| it.has_filtered_failure).then_some(())?;
        let read = self
            .beginning(&self.unfiltered_reader()?, MOST_BYTES)
            .ok()?;
        let printed = self.beginning(&self.reader().ok()?, MOST_BYTES).ok()?;
        (read.bytes != printed.bytes).then_some(())?;
        let seen: HashSet<&[u8]> = lines(&printed.bytes)
            .flat_map(|it| [it, bare(it)])
            .collect();
        let (mut first, mut hidden, mut has_any) = (None, 0, false);
        let limit = TimeLimit {
            deadline: self.reply_by,
            interrupt: None,
        };
        let _ = (1..)
            .zip(lines(&read.bytes))
            .try_for_each(|(number, line)| {
                if view::reports_failure(line) {
                    has_any = true;
                    if !seen.contains(line) {
                        first.get_or_insert(number);
                        hidden += 1;
                    }
                }
                match number % 4096 == 0 && limit.is_up() {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            });
        let how = door.how_to_expand(&format!("{}.{UNFILTERED}", self.id()));
        match first {
            Some(first) => Some(format!(
                "the filter hid {} with errors, from line {first}: {how}",
                plural(hidden, "line")
            )),
            // The reader has seen no cause either, so it may be in words that we do not know.
            None if !has_any && !lines(&shown.bytes).any(view::reports_failure) => {
                Some(format!("all that the filter read: {how}"))
            }
            None => None,
        }
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == b'\n')
}

/// Leaves out the number that `grep -n` puts before a line.
fn bare(line: &[u8]) -> &[u8] {
    let digits = line.iter().take_while(|it| it.is_ascii_digit()).count();
    match line.get(digits) {
        Some(b':' | b'-') if digits > 0 => &line[digits + 1..],
        _ => line,
    }
}
