//! Scores data that is too long to show whole: its start, its end, error lines, and in a list of
//! paths one line of each directory.

use std::collections::HashSet;

use super::Options;
use super::pool::Line;
use super::render::Style;
use super::shape;
use super::signal::Signal;

const ERROR_SCORE: f32 = 0.9;
const LANDMARK_SCORE: f32 = 0.8;
const LONGEST_ERROR_LINE: usize = 400;

pub fn style(options: Options<'_>) -> Style {
    let budget = options.budget();
    Style {
        budget,
        longest_line: budget * 2 / 5,
        drops_stamps: false,
        is_terse: false,
    }
}

pub fn rank(lines: &mut [Line], options: Options<'_>) {
    let budget = options.budget();
    lines.iter_mut().for_each(|line| line.score = 0.0);
    score_edge(lines.iter_mut(), budget);
    score_edge(lines.iter_mut().rev(), budget);
    if options.raw {
        return;
    }
    let mut seen = HashSet::new();
    let mut room = [budget / 4, budget / 5];
    let mut add = |line: &mut Line, which: usize, key: u64, score: f32| {
        if room[which] > 0 && seen.insert(key) {
            room[which] = room[which].saturating_sub(line.text.len() + 50);
            line.score = line.score.max(score);
        }
    };
    for signal in [Signal::Failure, Signal::Trouble] {
        for line in lines
            .iter_mut()
            .filter(|line| line.signal == signal && is_message(&line.text))
        {
            add(line, 0, shape::shape(&line.text).coarse, ERROR_SCORE);
        }
    }
    for depth in 1..=2 {
        for line in lines.iter_mut() {
            if let Some(key) = directory(&line.text, depth).map(shape::layout) {
                add(line, 1, key, LANDMARK_SCORE);
            }
        }
    }
}

/// Scores fall with the distance from the edge, and end where lines were passed over.
fn score_edge<'a>(lines: impl Iterator<Item = &'a mut Line>, budget: usize) {
    let (mut bytes, mut previous) = (0, None);
    for line in lines {
        if bytes > budget
            || previous
                .replace(line.number)
                .is_some_and(|previous| previous.abs_diff(line.number) > 1)
        {
            break;
        }
        line.score = line.score.max(1.0 - bytes as f32 / (budget + 1) as f32);
        bytes += line.text.len() + 1;
    }
}

/// An indented line is more likely code that handles errors.
fn is_message(text: &[u8]) -> bool {
    text.len() <= LONGEST_ERROR_LINE && !text.first().is_some_and(u8::is_ascii_whitespace)
}

/// Returns the first directories of a path that starts the line.
fn directory(text: &[u8], depth: usize) -> Option<&[u8]> {
    let text = text.strip_prefix(b"./").unwrap_or(text);
    let path = text.split(|&byte| byte == b':' || byte == b' ').next()?;
    memchr::memchr_iter(b'/', path)
        .filter(|&at| at > 0)
        .nth(depth - 1)
        .map(|end| &path[..end])
}
