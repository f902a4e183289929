//! The box of questions, with the whole text of the one under the cursor.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Padding};

use super::{CURSOR, first_row, put, take_top};
use crate::cli::top::board::Board;
use crate::cli::top::text::{Row, cell};
use crate::engine::Question;

const MOST_LISTED: usize = 4;
const BORDER_ROWS: usize = 2;

/// Takes the rows that it needs from the top of `area`.
pub fn draw(frame: &mut Frame, area: &mut Rect, board: &mut Board) {
    let count = board.questions.len();
    if count == 0 {
        return;
    }
    let width = usize::from(area.width) - 4;
    let listed = count.min(MOST_LISTED).min(usize::from(area.height) / 4);
    let at = board.questions.iter().position(|it| board.is_at(&it.id));
    let list = board.questions.iter().skip(first_row(at, count, listed));
    let mut lines = Vec::from_iter(list.take(listed).map(|pending| {
        let [asks, ..] = pending.question.headline();
        let text = cell(&asks, width - 2);
        match board.is_at(&pending.id) {
            true => Line::from(format!("{CURSOR}{text}")).bold().reversed(),
            false => Line::from(format!("  {text}")).bold(),
        }
    }));
    let title = match at {
        _ if count == 1 => " Waiting for you ".into(),
        Some(at) => format!(" Waiting for you: {} of {count} ", at + 1),
        None => format!(" Waiting for you: {count} "),
    };
    let mut block = Block::bordered()
        .border_type(BorderType::Thick)
        .border_style(Style::new().yellow())
        .padding(Padding::horizontal(1))
        .title(title.bold());
    if let Some(pending) = board.question() {
        let rows = rows(&pending.question);
        let text = Vec::from_iter(rows.iter().flat_map(|it| it.wrapped(width)));
        let room = usize::from(area.height).saturating_sub(BORDER_ROWS + listed);
        let hidden = text.len().saturating_sub(room);
        board.question_scroll = board.question_scroll.min(hidden);
        let footer = match hidden - board.question_scroll {
            0 if hidden == 0 => String::new(),
            0 => " The end. PgUp goes back ".into(),
            below => format!(" {below} more lines are NOT shown: PgDn "),
        };
        block = block.title_bottom(footer.bold());
        lines.extend(text.into_iter().skip(board.question_scroll).take(room));
    }
    let place = take_top(area, lines.len() + BORDER_ROWS);
    put(frame, block.inner(place), lines);
    frame.render_widget(block, place);
}

fn rows(question: &Question) -> Vec<Row> {
    let mut rows = Vec::from_iter(question.description.lines().map(Row::plain));
    let mut section = |heading, text: &str| {
        rows.push(Row::new(heading, Style::new().yellow()));
        rows.extend(text.lines().map(Row::plain));
    };
    section("It needs approval:", &question.reasons);
    if let Some(rules) = question.rules_to_save() {
        section("Always would save:", &rules);
    }
    if question.offers_push()
        && let Some(rules) = question.with_push().rules_to_save()
    {
        section("Always with push would save:", &rules);
    }
    rows
}
