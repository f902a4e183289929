//! A graph's view: a heading for each step with its output below, and most room for failures.

use super::{FrontDoor, phrases};
use crate::engine::{Error, Job};
use crate::store::archive::Position;
use crate::store::{State, StepStatus};
use crate::view::{Limits, OutputKind, View};

/// Room for a cut marker and a line or two.
const LEAST_ROOM: usize = 256;
/// What a heading needs beyond its own text: line ends, and the way to expand the step.
const HEADING_SLACK: usize = 32;
/// How many times more spare room a failure gets than another step.
const FAILURE_WEIGHT: usize = 8;

struct Section {
    index: usize,
    heading: String,
    unseen_bytes: usize,
    /// The section's view would take at most `wanted`, and may take `room`.
    wanted: usize,
    room: usize,
    weight: usize,
    /// The view that a log would get alone, and where that ends.
    alone: Option<(View, Position)>,
}

impl Job<'_> {
    pub(super) fn graph_view(&self, shows_output: bool, door: &FrontDoor) -> Result<View, Error> {
        let (status, limits) = (self.status(), self.engine.config().view);
        let mut cursors = self.cursors();
        let mut sections = Vec::new();
        for (index, step) in status.steps.iter().enumerate() {
            let is_shown = shows_output && (step.has_failed() || !status.quiet);
            let unseen = if is_shown {
                self.part_bytes(index)?
                    .saturating_sub(cursors[index].offset)
            } else {
                0
            };
            let unseen_bytes = usize::try_from(unseen).unwrap_or(usize::MAX);
            let most = if status.raw || unseen_bytes <= limits.data_chars {
                limits.data_chars
            } else {
                limits.log_bytes
            };
            // A log's size says little about its view's, and what it does not need goes to the rest.
            let mut alone = None;
            if step.kind == OutputKind::Log && !status.raw && unseen_bytes > LEAST_ROOM {
                let reader = self.part_reader(index)?;
                let view = self.view(&reader, cursors[index], index, false, limits, door)?;
                alone = Some((view, reader.end()));
            }
            let length = |(view, _): &(View, _)| view.bytes.len();
            sections.push(Section {
                index,
                heading: heading(step),
                unseen_bytes,
                wanted: alone.as_ref().map_or(unseen_bytes.min(most), length),
                alone,
                room: 0,
                weight: if step.has_failed() { FAILURE_WEIGHT } else { 1 },
            });
        }
        let folded = share_room(&mut sections, &status.steps, limits.data_chars);

        let mut whole = View::default();
        for mut section in sections {
            let (index, mut view) = (section.index, View::default());
            if section.unseen_bytes > 0 {
                let to;
                (view, to) = self.section_view(&mut section, cursors[index], door)?;
                self.note_view(index, cursors[index], to, &view);
                cursors[index] = to;
            }
            let how = format!(
                " · {}",
                door.how_to_expand(&format!("{}.{}", self.id(), index + 1))
            );
            let how = if view.is_cut { how.as_str() } else { "" };
            let line_end = if view.bytes.last().is_none_or(|&last| last == b'\n') {
                ""
            } else {
                "\n"
            };
            whole
                .bytes
                .extend(format!("--- {}{how}\n", section.heading).bytes());
            whole
                .bytes
                .extend(view.bytes.into_iter().chain(line_end.bytes()));
            whole.shown_lines += view.shown_lines;
            whole.total_lines += view.total_lines;
            whole.has_shortened_line |= view.has_shortened_line;
            whole.is_cut |= view.is_cut;
            whole.encoding = whole.encoding.max(view.encoding);
        }
        if !folded.is_empty() {
            let steps = folded.iter().map(|section| &status.steps[section.index]);
            let (count, tally) = (folded.len(), phrases::tally(steps));
            let how = door.how_to_expand(&format!("{}.N", self.id()));
            whole
                .bytes
                .extend(format!("--- {count} more steps: {tally} · step N is {how}\n").bytes());
            for section in folded.iter().filter(|section| section.unseen_bytes > 0) {
                let lines = status.steps[section.index].output.lines;
                whole.total_lines += lines.saturating_sub(cursors[section.index].line).max(1);
                whole.is_cut = true;
            }
        }
        self.move_cursors(cursors);
        Ok(whole)
    }

    /// A view that fits the section's room, and where in the step's output it ends.
    fn section_view(
        &self,
        section: &mut Section,
        from: Position,
        door: &FrontDoor,
    ) -> Result<(View, Position), Error> {
        if let Some(alone) = section
            .alone
            .take()
            .filter(|_| section.room >= section.wanted)
        {
            return Ok(alone);
        }
        let (status, reader) = (self.status(), self.part_reader(section.index)?);
        let is_exact = section.room >= section.unseen_bytes || status.raw;
        let limits = Limits {
            log_bytes: section.room.max(LEAST_ROOM),
            data_chars: if is_exact { section.room } else { 0 },
            ..self.engine.config().view
        };
        let view = self.view(&reader, from, section.index, status.raw, limits, door)?;
        Ok((view, reader.end()))
    }
}

fn heading(step: &StepStatus) -> String {
    let mut parts = vec![format!("{}: {}", step.id, phrases::state(step))];
    parts.extend(phrases::cause(step).map(String::from));
    parts.extend(phrases::pipeline(step));
    if step.duration_ms >= 1000 {
        parts.push(phrases::duration(step.duration_ms));
    }
    parts.push(step.command.clone());
    parts.join(" · ")
}

/// Gives each section its room, and takes out and returns those that do not fit at all.
fn share_room(sections: &mut Vec<Section>, steps: &[StepStatus], budget: usize) -> Vec<Section> {
    sections.sort_by_key(|section| {
        let step = &steps[section.index];
        (
            !step.has_failed(),
            step.state != State::Running,
            section.wanted == 0,
        )
    });
    let (mut spare, mut kept) = (budget, 0);
    // Headings must not crowd out the output of what failed.
    let failures = sections.iter().filter(|section| section.weight > 1);
    let reserved = failures
        .map(|section| section.wanted)
        .sum::<usize>()
        .min(budget / 2);
    for section in sections.iter_mut() {
        section.room = section.wanted.min(LEAST_ROOM);
        let cost = section.heading.len() + HEADING_SLACK + section.room;
        if kept > 0 && cost + reserved > spare {
            break;
        }
        spare = spare.saturating_sub(cost);
        kept += 1;
    }
    let folded = sections.split_off(kept);

    // Those who want least go first, so that what they leave goes to the rest.
    sections.sort_by_key(|section| (section.wanted - section.room) / section.weight);
    let mut weights: usize = sections.iter().map(|section| section.weight).sum();
    for section in sections.iter_mut() {
        let extra =
            (section.wanted - section.room).min(spare.saturating_mul(section.weight) / weights);
        section.room += extra;
        spare -= extra;
        weights -= section.weight;
    }
    sections.sort_by_key(|section| section.index);
    folded
}
