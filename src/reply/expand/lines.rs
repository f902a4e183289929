//! Selects lines by number.

use std::io;
use std::ops::ControlFlow;

use super::{Expansion, Lost, Source, first_chars};
use crate::store::archive::Chunk;

/// Reads lines `start` to `end`, or the first of them that fit. The text never spans a gap.
pub(super) fn range(source: Source<'_>, start: u64, end: Option<u64>) -> io::Result<Expansion> {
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
    reader.scan(at, &mut |chunk| {
        match chunk {
            Chunk::Bytes(bytes) => {
                let wanted = usize::try_from(last - at.line - 1).unwrap_or(usize::MAX);
                let last_newline = memchr::memchr_iter(b'\n', bytes).nth(wanted);
                let bytes = last_newline.map_or(bytes, |newline| &bytes[..=newline]);
                kept.extend_from_slice(bytes);
                at.advance(bytes);
            }
            Chunk::Gap { lines, bytes } => {
                let lost = Lost::new(reader, at.line + 1, lines, at.offset + bytes);
                at.offset += bytes;
                at.line += lines;
                if !kept.is_empty() {
                    gap_after_text = Some(lost);
                    return ControlFlow::Break(());
                }
                first = at.line + 1;
                remarks.push(lost.remark());
                if first <= last && reader.resumes_inside_line(at.offset) {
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
        remarks.push(format!("line {first} is cut short; search shows the text round a match in it, json_path a value"));
        next = Some(first + 1);
    }
    if let Some(next) = next.filter(|&next| next <= last.min(reader.line_count())) {
        remarks.push(source.call_for(next, end));
    }
    Ok(Expansion::of_lines(text, first, &remarks))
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
    reader.scan(at, &mut |chunk| {
        match chunk {
            Chunk::Bytes(bytes) => {
                kept.extend_from_slice(bytes);
                kept.drain(..kept.len().saturating_sub(source.limit_bytes()));
                at.advance(bytes);
            }
            Chunk::Gap { lines, bytes } => {
                lost = Some(Lost::new(reader, at.line + 1, lines, at.offset + bytes));
                at.offset += bytes;
                at.line += lines;
                lacks_line_start = reader.resumes_inside_line(at.offset);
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
    let first = (total + 1).saturating_sub(text.lines().count() as u64);
    let is_cut = text.len() < all.len();

    let mut remarks = Vec::from_iter(lost.map(Lost::remark));
    if (is_cut && line_start.is_none()) || (!is_cut && lacks_line_start) {
        remarks.push(format!(
            "only the end of line {first} is shown; search shows the text round a match in it"
        ));
    }
    if first > start && (is_cut || lost.is_some_and(|lost| lost.first > start)) {
        remarks.push(format!("cut before line {first} of {total}"));
        remarks.push(source.call_for(start, Some(first - 1)));
    }
    Ok(Expansion::of_lines(text, first, &remarks))
}
