//! The one ranker of logs. A failure lends its weight to the block around it, a repeat counts for
//! less than the first of its kind, and the end of a log counts for more than its middle.

use super::fold::{extend_asides, fold_runs, fold_warnings};
use super::parts;
use super::pool::Line;
use super::render::{Style, shown_length};
use super::reports::Report;
use super::shape::{self, Counts, Shape};
use super::signal::Signal;
use super::tools::Recognizer;
use super::{Options, SHORT_LOG_BYTES, many};

/// In a log that does not fit, a longer line is shown in part.
const LONGEST_LINE: usize = 700;
/// A passing run that does not fit shows only what scores this much.
const PASSING_FLOOR: f32 = 0.2;
/// What a test printed scores at least this much.
const PRINTED_SCORE: f32 = 0.3;
/// These shares of a block's weight reach the next line, and the line before.
const ONWARD: Reach = Reach {
    first: 0.92,
    indented: 0.95,
    other: 0.86,
};
const BACKWARD: Reach = Reach {
    first: 0.62,
    indented: 0.92,
    other: 0.78,
};
/// These are the last line's score, and how many bytes of new text halve it.
const END_SCORE: f32 = 0.55;
const END_HALF_BYTES: f32 = 2500.0;
const TAIL_SCORE: f32 = 0.8;
const TAIL_BYTES: f32 = 1800.0;

struct Reach {
    first: f32,
    indented: f32,
    other: f32,
}

pub struct LogRanker<'a> {
    options: Options<'a>,
    recognizer: Recognizer<'a>,
}

impl<'a> LogRanker<'a> {
    pub fn new(options: Options<'a>) -> Self {
        Self {
            options,
            recognizer: Recognizer::new(options.knowledge, options.command),
        }
    }

    pub fn knows_as_failure(&self, line: &[u8]) -> bool {
        self.recognizer.is_failure(line)
    }

    pub fn rank(&mut self, lines: &mut [Line]) {
        let first_new = lines.partition_point(|line| line.shape.is_some());
        self.recognizer
            .look_at(lines[first_new..].iter().map(Line::words));
        for line in &mut lines[first_new..] {
            line.shape = Some(shape::shape(line.words()));
            line.signal = self.recognizer.signal(line.words()).unwrap_or(line.signal);
            if line.signal == Signal::Trouble && parts::exit_status(line.words()) == Some(0) {
                line.signal = Signal::Plain;
            }
        }

        extend_asides(lines);

        let novelty = novelty(lines);
        let tail = tail(lines);
        let closeness = closeness_to_end(lines, &novelty);
        let has_failed = self.options.exit_code.is_some_and(|code| code != 0);
        // What went well long before the end says little about a failure.
        let relevance = |at: usize| match lines[at].signal {
            Signal::Summary if has_failed => closeness[at].sqrt().sqrt(),
            _ => 1.0,
        };
        let weights: Vec<f32> = (0..lines.len())
            .map(|at| {
                weight(lines[at].signal)
                    * relevance(at)
                    * novelty[at]
                    * (0.72 + 0.28 * closeness[at].sqrt().sqrt().sqrt())
            })
            .collect();
        let onward = spread(lines.iter().zip(weights.iter().copied()), &ONWARD);
        let mut backward = spread(lines.iter().zip(weights.iter().copied()).rev(), &BACKWARD);
        backward.reverse();
        let last = lines
            .iter()
            .rposition(|line| !line.words().trim_ascii().is_empty());
        for (at, line) in lines.iter_mut().enumerate() {
            let context = onward[at].max(backward[at]) * (0.75 + 0.25 * novelty[at]);
            let ending = (END_SCORE * closeness[at] * novelty[at]).max(tail[at]);
            let best = weights[at].max(context).max(ending);
            let score = best + 0.15 * (weights[at] + context + ending - best) + 0.02 * novelty[at];
            line.score = match line.signal {
                Signal::Noise => 0.0,
                _ if Some(at) == last => score.max(1.0),
                Signal::Aside => score / 3.0,
                _ => score,
            };
        }
    }

    /// Takes out what is not worth showing even where there is room, and says how to show the rest.
    pub fn settle(&self, lines: &mut [Line]) -> (Style, Vec<Report>) {
        let budget = self.options.budget();
        let stamped = lines.iter().filter(|line| line.stamp > 0).count();
        let mut style = Style {
            budget,
            longest_line: budget * 4 / 5,
            drops_stamps: false,
            is_terse: true,
        };
        let played: usize = lines.iter().map(|line| line.text.len() + 1).sum();
        let is_small = played <= budget;
        if is_small && (played <= SHORT_LOG_BYTES || !self.recognizer.knows_tool()) {
            lines.iter_mut().for_each(|line| line.score = 1.0);
            style.longest_line = budget;
            return (style, Vec::new());
        }
        let has_words = !lines.iter().all(parts::is_blank);
        // A known tool may run any program, whose rows and dates are not ours to fold while they fit.
        if !is_small {
            style.drops_stamps = stamped >= 8 && stamped * 4 >= lines.len() && has_words;
            fold_runs(lines);
        }
        if played > budget / 4 {
            fold_warnings(lines);
        }
        let has_passed = self.options.exit_code == Some(0);
        if is_small || has_passed {
            lines
                .iter_mut()
                .filter(|line| line.signal == Signal::Aside)
                .for_each(|line| line.score = 0.0);
        }
        for at in parts::printed(lines).into_iter().flatten() {
            if lines[at].signal != Signal::Aside {
                lines[at].score = lines[at].score.max(PRINTED_SCORE);
            }
        }
        parts::tie_values(lines, budget / 4);
        let reports = many::promote(lines, budget);
        let wanted: usize = lines
            .iter()
            .filter(|line| line.score > 0.0)
            .map(|line| shown_length(line.words()) + 1)
            .sum();
        if wanted > budget {
            style.longest_line = if lines.len() > 4 {
                LONGEST_LINE.min(budget / 3)
            } else {
                budget * 2 / 5
            };
        }
        if !is_small && has_passed {
            lines
                .iter_mut()
                .filter(|line| line.score < PASSING_FLOOR)
                .for_each(|line| line.score = 0.0);
        }
        let is_blank = |line: &Line| {
            let text = if has_words { line.words() } else { &line.text };
            text.trim_ascii().is_empty()
        };
        if lines.iter().all(|line| line.score == 0.0 || is_blank(line)) {
            let printed = lines.iter_mut().rev().filter(|line| !is_blank(line));
            printed.take(3).for_each(|line| line.score = 1.0);
        }
        // A blank line is shown only where it saves a marker.
        lines
            .iter_mut()
            .filter(|line| is_blank(line) && wanted <= budget)
            .for_each(|line| line.score = 0.0);
        (style, reports)
    }
}

fn weight(signal: Signal) -> f32 {
    match signal {
        Signal::Noise | Signal::Aside | Signal::Plain => 0.0,
        Signal::Warning => 0.36,
        Signal::Trouble => 0.55,
        Signal::Summary => 0.9,
        Signal::Failure => 1.0,
    }
}

/// Returns 1 for the first line of its kind, and less for each that is like an earlier one.
fn novelty(lines: &[Line]) -> Vec<f32> {
    let (mut fine, mut coarse) = (Counts::default(), Counts::default());
    let novelty = |line: &Line| {
        let Shape {
            fine: fine_key,
            coarse: coarse_key,
            plain_words,
        } = line.shape.unwrap_or_default();
        let kind = (line.signal as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (repeats, likes) = (fine.add(fine_key ^ kind), coarse.add(coarse_key ^ kind));
        // Few plain words are little evidence that two lines are alike.
        let likeness = if plain_words == 0 { 0.01 } else { 0.12 };
        1.0 / ((1.0 + 0.7 * repeats) * (1.0 + likeness * likes)).sqrt()
    };
    let mut novelty: Vec<f32> = lines.iter().map(novelty).collect();
    // A new heading over a known failure is only half new.
    for at in 1..lines.len() {
        if lines[at - 1].signal == Signal::Failure
            && lines[at].signal == Signal::Failure
            && novelty[at] < novelty[at - 1]
        {
            novelty[at - 1] = (novelty[at - 1] * novelty[at]).sqrt();
        }
    }
    novelty
}

/// The very last lines count for much, however often they came before. So do the last lines of the
/// first step that failed.
fn tail(lines: &[Line]) -> Vec<f32> {
    let mut scores = vec![0.0_f32; lines.len()];
    let has_failed = |line: &Line| parts::exit_status(line.words()).is_some_and(|code| code != 0);
    let step_end = lines.iter().position(has_failed).map(|at| at + 1);
    for end in step_end.into_iter().chain([lines.len()]) {
        let mut left = TAIL_BYTES;
        for at in (0..end)
            .rev()
            .filter(|&at| lines[at].signal != Signal::Noise)
        {
            scores[at] = scores[at].max(TAIL_SCORE * (left / TAIL_BYTES).sqrt());
            left -= lines[at].words().len().clamp(40, 200) as f32;
            if left <= 0.0 {
                break;
            }
        }
    }
    scores
}

/// Returns 1 at the end, and less with all that is new after a line.
fn closeness_to_end(lines: &[Line], novelty: &[f32]) -> Vec<f32> {
    let mut bytes = 0.0;
    let mut closeness = vec![0.0; lines.len()];
    for (at, line) in lines.iter().enumerate().rev() {
        closeness[at] = END_HALF_BYTES / (END_HALF_BYTES + bytes);
        if line.signal != Signal::Noise {
            bytes += line.words().len().min(200) as f32 * novelty[at];
        }
    }
    closeness
}

/// Returns the weight that reaches each line from those before it in this direction.
fn spread<'a>(lines: impl Iterator<Item = (&'a Line, f32)>, reach: &Reach) -> Vec<f32> {
    let (mut carried, mut previous) = (0.0_f32, 0);
    let pass_on = |(line, weight): (&Line, f32)| {
        if std::mem::replace(&mut previous, line.number).abs_diff(line.number) > 1
            || carried < 0.001
        {
            carried = 0.0;
        }
        let arrived = carried;
        carried *= match line.words().first() {
            _ if line.signal == Signal::Noise => 0.5,
            None | Some(b' ' | b'\t' | b'+' | b'-' | b'>' | b'|') => reach.indented,
            Some(_) => reach.other,
        };
        // A summary stands alone.
        carried = carried.max(
            weight
                * if line.signal == Signal::Summary {
                    0.3
                } else {
                    reach.first
                },
        );
        arrived
    };
    lines.map(pass_on).collect()
}
