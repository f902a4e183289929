//! Finds the lines of a log that add nothing to their neighbours: repeats, and the bodies of asides.

use super::pool::Line;
use super::shape::Counts;
use super::signal::Signal;

/// This many lines alike, one after the other, are folded to the first and last.
const SHORTEST_RUN: usize = 16;
const SHORTEST_EXACT_RUN: usize = 3;
/// This many warnings of one kind are shown where the rest could be.
const MOST_LIKE_WARNINGS: f32 = 3.0;

pub fn indent(line: &Line) -> usize {
    line.words().len() - line.words().trim_ascii_start().len()
}

/// Recognises source as a compiler quotes it under a diagnostic: `12 | code`, or `| ^^^` below
/// that.
pub fn is_quoted_source(line: &Line) -> bool {
    let text = line.words().trim_ascii_start();
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match digits {
        0 => text.starts_with(b"|") && indent(line) > 0,
        _ => matches!(text[digits..], [b' ', b'|' | b'+' | b'-' | b'~', ..]),
    }
}

/// What is quoted or indented under an aside belongs to it, as a library frame's source line does.
/// So does what is quoted under noise.
pub fn extend_asides(lines: &mut [Line]) {
    let (mut aside_at, mut follows_noise) = (None, false);
    for line in lines {
        if follows_noise && line.signal <= Signal::Trouble && is_quoted_source(line) {
            line.signal = Signal::Noise;
        }
        follows_noise = line.signal == Signal::Noise;
        let is_under = |aside| (aside > 0 && indent(line) > aside) || is_quoted_source(line);
        if aside_at.is_some_and(is_under) && matches!(line.signal, Signal::Plain | Signal::Trouble)
        {
            line.signal = Signal::Aside;
        } else {
            aside_at = (line.signal == Signal::Aside).then(|| indent(line));
        }
    }
}

/// Drops the later warnings of a kind, each with its heading and what stands under it.
pub fn fold_warnings(lines: &mut [Line]) {
    let (mut kinds, mut folded_at) = (Counts::default(), None);
    for at in 0..lines.len() {
        let line = &lines[at];
        let shape = line.shape.unwrap_or_default();
        if line.signal == Signal::Warning && shape.plain_words > 2 {
            folded_at = (kinds.add(shape.coarse) >= MOST_LIKE_WARNINGS).then(|| indent(line));
            if let Some(before) = lines[..at].last_mut()
                && folded_at.is_some()
                && before.signal == Signal::Plain
                && before.words().ends_with(b":")
            {
                before.score = 0.0;
            }
        } else {
            let is_advice =
                line.words().starts_with(b"help: ") || line.words().starts_with(b"note: ");
            let is_under = |folded| indent(line) > folded || is_quoted_source(line) || is_advice;
            folded_at.take_if(|folded| !is_under(*folded) || line.signal >= Signal::Summary);
        }
        if folded_at.is_some() {
            lines[at].score = 0.0;
        }
    }
}

pub fn fold_runs(lines: &mut [Line]) {
    let fine = |line: &Line| line.shape.unwrap_or_default().fine;
    for run in lines.chunk_by_mut(|a, b| fine(a) == fine(b) && a.signal == b.signal) {
        if run.len() >= SHORTEST_RUN && run[0].signal < Signal::Warning {
            let last = run.len() - 1;
            run[1..last].iter_mut().for_each(|line| line.score = 0.0);
        }
        for copies in run
            .chunk_by_mut(|a, b| a.words() == b.words())
            .filter(|copies| copies.len() >= SHORTEST_EXACT_RUN)
        {
            copies[0].score = copies.iter().map(|line| line.score).fold(0.0, f32::max);
            copies[1..].iter_mut().for_each(|line| line.score = 0.0);
        }
    }
}
