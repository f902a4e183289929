//! Selects lines by number.

use std::io;
use std::ops::ControlFlow;

use super::text::Piece;
use super::{Expansion, Lost, Source, first_chars};
use crate::view::Encoding;

/// Reads lines `start` to `end`, or the first of them that fit. The text never spans a gap.
/// It leaves out `skipped` bytes of the first line.
pub(super) fn range(
    source: Source<'_>,
    start: u64,
    skipped: u64,
    end: Option<u64>,
) -> io::Result<Expansion> {
    let Source {
        reader,
        limit_chars,
        ..
    } = source;
    if let Some(remark) = source.past_the_end(start) {
        return Ok(Expansion::new(String::new(), &[remark]));
    }
    let last = end.unwrap_or(u64::MAX);
    let mut at = reader.seek_line(start)?;
    let mut first = start;
    let mut kept = Vec::new();
    let mut remarks = Vec::new();
    let mut gap_after_text = None;
    let mut to_skip = usize::try_from(skipped).unwrap_or(usize::MAX);
    source.scan(at, &mut |piece| {
        match piece {
            Piece::Text { bytes, .. } => {
                let wanted = usize::try_from(last - at.line - 1).unwrap_or(usize::MAX);
                let last_newline = memchr::memchr_iter(b'\n', bytes).nth(wanted);
                let bytes = last_newline.map_or(bytes, |newline| &bytes[..=newline]);
                let passed = &bytes[..bytes.len().min(to_skip)];
                let line_end = memchr::memchr(b'\n', passed);
                to_skip = line_end.map_or(to_skip - passed.len(), |_| 0);
                if let Some(line_end) = line_end {
                    remarks.push(format!("line {first} ends before that byte"));
                    kept.extend_from_slice(&bytes[line_end..]);
                } else {
                    kept.extend_from_slice(&bytes[passed.len()..]);
                }
                at.advance(bytes);
            }
            Piece::Gap { lines, end_offset } => {
                let lost = Lost::new(reader, at.line + 1, lines, end_offset);
                at.line += lines;
                if !kept.is_empty() {
                    gap_after_text = Some(lost);
                    return ControlFlow::Break(());
                }
                first = at.line + 1;
                to_skip = if lines > 0 { 0 } else { to_skip };
                remarks.push(lost.remark());
                if first <= last && reader.resumes_inside_line(end_offset) {
                    remarks.push(format!("only the end of line {first} is shown"));
                }
            }
        }
        if at.line >= last || kept.len() >= source.limit_bytes() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    })?;

    let all = String::from_utf8_lossy(&kept);
    let mut text = first_chars(&all, limit_chars);
    let next;
    if text.len() == all.len() {
        remarks.extend(gap_after_text.map(Lost::remark));
        next = gap_after_text.map(|lost| lost.last + 1);
    } else if let Some(newline) = text.rfind('\n') {
        text = &text[..=newline];
        let unshown = first + text.lines().count() as u64;
        remarks.push(format!(
            "cut after line {} of {}",
            unshown - 1,
            reader.line_count()
        ));
        next = Some(unshown);
    } else {
        let before = if first == start { skipped } else { 0 };
        let byte = before.saturating_add(length_of(&kept, limit_chars) as u64 + 1);
        remarks.push(format!("line {first} is cut short"));
        let from_byte = source.door.argument("start_byte", byte);
        remarks.push(format!("{} {from_byte}", source.call_for(first, end)));
        next = None;
    }
    let shown = &kept[..length_of(&kept, text.chars().count())];
    remarks.splice(..0, Encoding::of_part(shown).remark().map(String::from));
    if let Some(next) = next.filter(|&next| next <= last.min(reader.line_count())) {
        remarks.push(source.call_for(next, end));
    }
    Ok(Expansion::of_lines(source, text, first, &remarks))
}

/// Reads the last `count` lines, or the last of them that fit. The text never spans a gap.
pub(super) fn tail(source: Source<'_>, count: u64) -> io::Result<Expansion> {
    let Source {
        reader,
        limit_chars,
        ..
    } = source;
    if let Some(remark) = source.past_the_end(1) {
        return Ok(Expansion::new(String::new(), &[remark]));
    }
    let total = reader.line_count();
    let start = total.saturating_sub(count) + 1;
    // A line takes a character at least, so no earlier one can be shown.
    let mut at = reader.seek_line(start.max(total.saturating_sub(limit_chars as u64)))?;
    let mut kept = Vec::new();
    let mut lost = None;
    let mut lacks_line_start = false;
    source.scan(at, &mut |piece| {
        match piece {
            Piece::Text { bytes, .. } => {
                kept.extend_from_slice(bytes);
                kept.drain(..kept.len().saturating_sub(source.limit_bytes()));
                at.advance(bytes);
            }
            Piece::Gap { lines, end_offset } => {
                lost = Some(Lost::new(reader, at.line + 1, lines, end_offset));
                at.line += lines;
                lacks_line_start = reader.resumes_inside_line(end_offset);
                kept.clear();
            }
        }
        ControlFlow::Continue(())
    })?;

    let all = String::from_utf8_lossy(&kept);
    let fits_from = all
        .char_indices()
        .nth_back(limit_chars - 1)
        .map_or(0, |(at, _)| at);
    let line_start = (fits_from..all.len()).find(|&at| at == 0 || all.as_bytes()[at - 1] == b'\n');
    let text = &all[line_start.unwrap_or(fits_from)..];
    // A last line that has no newline may have no text either.
    let newlines = memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
    let first = (at.line + 1).saturating_sub(newlines);
    let is_cut = text.len() < all.len();

    let mut remarks = Vec::from_iter(lost.map(Lost::remark));
    let shown = &kept[length_of(&kept, all[..all.len() - text.len()].chars().count())..];
    remarks.extend(Encoding::of_part(shown).remark().map(String::from));
    if (is_cut && line_start.is_none()) || (!is_cut && lacks_line_start) {
        remarks.push(format!(
            "only the end of line {first} is shown; start_line reads it from its start"
        ));
    }
    if first > start && (is_cut || lost.is_some_and(|lost| lost.first > start)) {
        remarks.push(format!("cut before line {first} of {total}"));
        remarks.push(source.call_for(start, Some(first - 1)));
    }
    Ok(Expansion::of_lines(source, text, first, &remarks))
}

/// Says how many of `bytes` make the first `chars` characters that are shown of them.
fn length_of(bytes: &[u8], chars: usize) -> usize {
    let lengths = bytes.utf8_chunks().flat_map(|chunk| {
        let invalid = Some(chunk.invalid().len()).filter(|&length| length > 0);
        chunk.valid().chars().map(char::len_utf8).chain(invalid)
    });
    lengths.take(chars).sum()
}
