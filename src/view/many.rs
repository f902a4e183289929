//! Orders what is shown of a log with many reports: the first few whole, then the place of each,
//! then its message, its title and its values. All of that outranks the ranker's own scores.

use std::collections::HashSet;
use std::iter::once;

use super::fold::indent;
use super::parts::is_blank;
use super::pool::Line;
use super::reports::{self, Report, own_place};
use super::shape::Counts;
use super::signal::Signal;

/// The ranker alone does well with fewer reports.
const FEWEST: usize = 4;
const MOST_WHOLE: usize = 3;
const MOST_EXPLAINING: usize = 3;
const LAST_LINES: usize = 3;
const LONGEST_OUTCOME: usize = 400;
const MOST_VALUE_LINES: usize = 12;
/// No score of the ranker's reaches this one.
const ABOVE_RANKED: f32 = 2.0;

/// Raises the scores of the reports' parts, and returns the reports.
pub fn promote(lines: &mut [Line], budget: usize) -> Vec<Report> {
    let mut reports = reports::find(lines);
    let is_failure = |report: &Report| report.severity == Signal::Failure;
    let failures = reports.iter().filter(|it| is_failure(it)).count();
    let start = reports.first().map_or(0, |first| first.lines.start);
    let is_all_reports = fill(lines, &reports, start);
    let is_whole_log = fill(lines, &reports, 0);
    // Warnings are the news only where little else is, and no few errors stand among them.
    let has_error = lines.iter().any(|line| line.signal == Signal::Failure);
    reports.retain(|report| match report.severity {
        Signal::Failure => true,
        Signal::Warning => is_all_reports && (failures >= FEWEST || !has_error),
        _ => is_all_reports,
    });
    if reports.len() < FEWEST {
        return Vec::new();
    }
    reports.sort_by_key(|report| !is_failure(report));

    let mut order = Vec::new();
    if is_all_reports {
        order.extend(within(lines, outcome(lines, &reports), budget / 8));
    }
    order.extend(first_whole(lines, &reports, budget / 4));
    // The first of each kind comes before the second of any.
    let mut kinds = Counts::default();
    let mut turns: Vec<_> = reports
        .iter()
        .map(|it| (kinds.add(it.kind(lines)) as usize, it))
        .collect();
    turns.sort_by_key(|&(turn, report)| (!is_failure(report), turn));
    let firsts = turns.iter().filter(|&&(turn, _)| turn == 0);
    let gists = firsts.clone().flat_map(|(_, it)| gist(lines, it));
    let explanations = firsts.flat_map(|(_, it)| explanation(lines, it));
    let firsts = gists.chain(explanations).filter(|at| !order.contains(at));
    order.extend(within(lines, firsts.collect::<Vec<_>>(), budget / 8));
    let (failed, others) = turns.split_at(failures);
    for group in [failed, others] {
        let group = || group.iter().map(|&(_, report)| report);
        let mut seen = HashSet::new();
        let mut is_new = |report: &Report, at: usize| {
            let place = own_place(&lines[at]);
            place.is_some_and(|it| seen.insert((report.heading, it.file, it.position)))
        };
        for report in group() {
            let new = [report.place, report.last_place]
                .into_iter()
                .find(|&at| is_new(report, at));
            order.extend(
                new.into_iter()
                    .flat_map(|at| report.heading.into_iter().chain([at])),
            );
        }
        order.extend(group().flat_map(|report| gist(lines, report)));
        // A place that is itself the failure, as a panic's is, needs no second one.
        let traced = group().filter(|it| lines[it.place].signal < Signal::Failure);
        order.extend(
            traced
                .filter(|it| is_new(it, it.last_place))
                .map(|it| it.last_place),
        );
        order.extend(group().filter_map(|report| report.title));
    }
    order.extend(turns.iter().flat_map(|(_, it)| {
        it.lines
            .clone()
            .filter(|&at| lines[at].is_tied)
            .take(MOST_VALUE_LINES)
    }));

    let mut seen = HashSet::new();
    order.retain(|&at| seen.insert(at));
    let places: usize = reports.iter().map(|it| size(&lines[it.place])).sum();
    let room = match is_all_reports {
        // Reports that much else follows may not be why the command failed.
        false => budget / 4,
        // Where most would only be counted anyway, the rest of a long log gets its share.
        true if places > budget * 3 / 5 && !is_whole_log => budget / 2,
        true => usize::MAX,
    };
    let order = within(lines, order, room);
    for report in reports.iter().filter(|_| is_all_reports) {
        let own: HashSet<usize> = report.own_lines(lines).collect();
        for at in report.lines.clone().filter(|at| !own.contains(at)) {
            lines[at].score /= 4.0;
        }
    }
    for (rank, &at) in order.iter().rev().enumerate() {
        lines[at].score = ABOVE_RANKED + rank as f32;
    }
    reports.retain(|_| is_all_reports);
    reports
}

fn size(line: &Line) -> usize {
    line.words().len() + 1
}

/// Tells whether reports are two fifths or more of what the log says from this line on.
fn fill(lines: &[Line], reports: &[Report], start: usize) -> bool {
    let bytes = |lines: &[Line]| -> usize {
        let said = lines.iter().filter(|line| line.signal != Signal::Noise);
        said.map(size).sum()
    };
    let inside: usize = reports
        .iter()
        .map(|it| bytes(&lines[it.lines.clone()]))
        .sum();
    inside * 5 >= bytes(&lines[start..]) * 2
}

/// Returns the first of these lines that fit.
fn within(lines: &[Line], order: impl IntoIterator<Item = usize>, mut room: usize) -> Vec<usize> {
    let fits = |&at: &usize| {
        room.checked_sub(size(&lines[at]))
            .map(|left| room = left)
            .is_some()
    };
    order.into_iter().take_while(fits).collect()
}

/// Returns the lines that say how the run ended, and failures that no report holds.
fn outcome(lines: &[Line], reports: &[Report]) -> Vec<usize> {
    let mut is_outside = vec![true; lines.len()];
    let final_end = reports.iter().map(|it| it.lines.end).max();
    for report in reports {
        // The last report runs on to the end if nothing closes it.
        let end = match Some(report.lines.end) == final_end {
            true => report.last_place.max(report.message) + 1,
            false => report.lines.end,
        };
        is_outside[report.lines.start..end].fill(false);
    }
    let latest_first = || (0..lines.len()).rev().filter(|&at| lines[at].score > 0.0);
    let last = latest_first()
        .filter(|&at| !is_blank(&lines[at]))
        .take(LAST_LINES);
    let summaries = latest_first().filter(|&at| lines[at].signal == Signal::Summary);
    let mut openings = HashSet::new();
    let start = reports.iter().map(|it| it.lines.start).min().unwrap_or(0);
    let errors = (start..lines.len()).chain((0..start).rev()).filter(|&at| {
        let opening = lines[at]
            .words()
            .trim_ascii()
            .split(|it| !it.is_ascii_alphabetic())
            .next();
        lines[at].signal == Signal::Failure && is_outside[at] && openings.insert(opening)
    });
    let verdict = latest_first().find(|&at| lines[at].signal == Signal::Failure);
    let all = last
        .chain(verdict)
        .chain(summaries.take(LAST_LINES))
        .chain(errors);
    all.filter(|&at| size(&lines[at]) <= LONGEST_OUTCOME)
        .collect()
}

/// Returns the lines of the first reports but for library frames. Only the very first may be partial.
fn first_whole(lines: &[Line], reports: &[Report], room: usize) -> Vec<usize> {
    let own = |report: &Report| {
        let body = report
            .own_lines(lines)
            .filter(|&at| lines[at].signal != Signal::Noise);
        report.heading.into_iter().chain(body).collect::<Vec<_>>()
    };
    let mut whole = Vec::new();
    for report in reports.iter().take(MOST_WHOLE) {
        let more = [whole.clone(), own(report)].concat();
        let fitting = within(lines, more.iter().copied(), room);
        if whole.is_empty() || fitting.len() == more.len() {
            whole = fitting;
        }
    }
    whole
}

/// Returns a report's place and message, and its values if they take two lines.
fn gist(lines: &[Line], report: &Report) -> Vec<usize> {
    let is_tied = |at: usize| lines.get(at).is_some_and(|line| line.is_tied);
    let has_colon = |at: usize| lines[at].words().contains(&b':');
    let mut body = report.lines.clone().skip(1);
    let values =
        body.find(|&at| is_tied(at) && !is_tied(at - 1) && !is_tied(at + 1) && has_colon(at));
    // A message that ends in a colon goes on in the next line.
    let text = lines[report.message].words().trim_ascii();
    let goes_on = [":", ": |-"]
        .iter()
        .any(|end| text.ends_with(end.as_bytes()));
    let sequel = Some(report.message + 1).filter(|at| goes_on && report.lines.contains(at));
    let place = report.heading.into_iter().chain(once(report.place));
    place
        .chain(once(report.message))
        .chain(sequel)
        .chain(values)
        .collect()
}

/// Returns the first lines that are indented under a report's message.
fn explanation(lines: &[Line], report: &Report) -> Vec<usize> {
    let is_under = |&at: &usize| {
        indent(&lines[at]) > indent(&lines[report.message]) && lines[at].signal > Signal::Aside
    };
    (report.message + 1..report.lines.end)
        .take_while(is_under)
        .take(MOST_EXPLAINING)
        .collect()
}
