//! Which keys there are, and what each does. The bar of keys and the keyboard go by one list.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::actions::Action;
use super::board::Board;
use crate::engine::{Answer, Scope};

const PASTED: &str = "Pasted text does nothing here. Press one key at a time.";
const TOO_SOON: &str =
    "That key came too soon after a change, and did nothing. Look, and press it again.";
const READ_FIRST: &str = "Nothing was answered yet. Read the question, and then press the key.";

pub enum Intent {
    Quit,
    Attach(String),
    Act(Action),
}

pub struct Offer {
    pub key: char,
    pub label: &'static str,
    intent: Intent,
}

/// Lists the keys that act on what is under the cursor.
pub fn offers(board: &Board) -> Vec<Offer> {
    let mut offers = Vec::new();
    let mut offer = |applies: bool, key, label, intent| {
        offers.extend(applies.then_some(Offer { key, label, intent }));
    };
    if let Some(pending) = board.question() {
        let answer = |answer| Intent::Act(Action::Answer(pending.id.clone(), answer));
        let saves = pending.question.rules_to_save().is_some();
        let pushes = pending.question.offers_push();
        offer(true, 'y', "approve", answer(Answer::Yes(Scope::Once)));
        offer(saves, 'a', "always", answer(Answer::Yes(Scope::Always)));
        offer(
            pushes,
            'p',
            "also push",
            answer(Answer::AlsoPush(Scope::Once)),
        );
        let both = answer(Answer::AlsoPush(Scope::Always));
        offer(saves && pushes, 'P', "always, also push", both);
        offer(true, 'n', "decline", answer(Answer::No));
    } else if let Some(job) = board.job() {
        let id = || job.whole.id.clone();
        let undo = |takes_all| {
            Intent::Act(Action::Undo {
                id: id(),
                workspace: job.workspace.clone(),
                takes_all,
            })
        };
        let is_attachable = job.has_terminal && job.whole.state.is_live();
        offer(!job.is_over, 's', "stop", Intent::Act(Action::Stop(id())));
        offer(is_attachable, 't', "attach", Intent::Attach(id()));
        offer(job.is_over, 'u', "undo", undo(false));
        offer(
            board.unsure == Some(id()),
            'U',
            "undo all of these",
            undo(true),
        );
    }
    offers
}

/// Takes events that came together. Of several keys at once, only those that move count.
pub fn press(board: &mut Board, events: &[Event]) -> Option<Intent> {
    let keys = Vec::from_iter(events.iter().filter_map(Event::as_key_press_event));
    let is_interrupt =
        |it: &KeyEvent| it.code == KeyCode::Char('c') && it.modifiers == KeyModifiers::CONTROL;
    let is_text = |it: &KeyEvent| matches!(it.code, KeyCode::Char(it) if !"jk".contains(it));
    if keys.iter().any(is_interrupt) {
        return Some(Intent::Quit);
    } else if events.iter().any(Event::is_paste) || (keys.len() > 1 && keys.iter().any(is_text)) {
        board.remark = PASTED.into();
        board.disarm();
        return None;
    }
    let mut plain = (keys.iter()).filter(|it| (it.modifiers - KeyModifiers::SHIFT).is_empty());
    plain.find_map(|key| press_one(board, key.code))
}

fn press_one(board: &mut Board, key: KeyCode) -> Option<Intent> {
    board.remark.clear();
    match key {
        KeyCode::Char('q') => return Some(Intent::Quit),
        KeyCode::Up | KeyCode::Char('k') => board.step(-1),
        KeyCode::Down | KeyCode::Char('j') => board.step(1),
        KeyCode::Home => board.step(isize::MIN),
        KeyCode::End => board.step(isize::MAX),
        KeyCode::Esc => board.follow(),
        KeyCode::Tab | KeyCode::Right => turn(board, 1),
        KeyCode::BackTab | KeyCode::Left => turn(board, -1),
        KeyCode::PageUp => scroll(board, -1),
        KeyCode::PageDown | KeyCode::Char(' ') => scroll(board, 1),
        KeyCode::Char(letter) => return act(board, letter),
        _ => {}
    }
    None
}

fn turn(board: &mut Board, by: isize) {
    board.is_pinned = true;
    board.pane.turn(by);
}

fn scroll(board: &mut Board, pages: isize) {
    /// The smallest box shows this many rows of a question, so no row is passed over.
    const QUESTION_ROWS: isize = 4;
    board.is_pinned = true;
    match board.question() {
        Some(_) => {
            let rows = &mut board.question_scroll;
            *rows = rows.saturating_add_signed(pages * QUESTION_ROWS);
        }
        None => board.pane.scroll(pages),
    }
}

fn act(board: &mut Board, letter: char) -> Option<Intent> {
    let Some(offer) = offers(board).into_iter().find(|it| it.key == letter) else {
        if "yan".contains(letter) && board.question().is_none() && !board.questions.is_empty() {
            board.step(isize::MIN);
            board.remark = READ_FIRST.into();
        }
        // The person may be typing into the wrong window.
        board.disarm();
        return None;
    };
    let was_armed = board.is_armed();
    // A key that is held down, or pressed twice, acts once.
    board.disarm();
    if was_armed {
        board.is_pinned = true;
    } else {
        board.remark = TOO_SOON.into();
    }
    was_armed.then_some(offer.intent)
}
