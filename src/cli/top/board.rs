//! What the console knows, and where its cursor is.
//!
//! The cursor is an id, so rows that come and go do not move it. Whenever it may have come to rest
//! on something that the person did not expect, the keys that act are disarmed for a moment.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use super::actions::Report;
use super::listing::Listing;
use super::pane::{Pane, Tab};
use crate::approval::Pending;
use crate::engine::Status;

/// This is longer than a person takes to hold a key back, or a held key takes to repeat.
const ARMING: Duration = Duration::from_millis(750);

pub struct Board {
    /// The oldest comes first.
    pub questions: Vec<Pending>,
    /// Those that run come first, and then the newest.
    pub jobs: Vec<Status>,
    cursor: Option<String>,
    /// The person put the cursor there. Until then it follows what happens.
    pub is_pinned: bool,
    /// The pane keeps this job while the cursor is on a question.
    shown: Option<String>,
    pub pane: Pane,
    /// This many rows of the question's text are scrolled away.
    pub question_scroll: usize,
    /// This says what came of the last key.
    pub remark: String,
    /// An undo of this job was held back, since some changes may not be its own.
    pub unsure: Option<String>,
    pub armed_at: Instant,
    reordered_at: Instant,
    /// The last drawing had room to show what a key would act on.
    pub is_legible: bool,
    pub is_listed: bool,
}

impl Board {
    pub fn new() -> Self {
        Self {
            questions: Vec::new(),
            jobs: Vec::new(),
            cursor: None,
            is_pinned: false,
            shown: None,
            pane: Pane::default(),
            question_scroll: 0,
            remark: String::new(),
            unsure: None,
            armed_at: Instant::now(),
            reordered_at: Instant::now(),
            is_legible: false,
            is_listed: false,
        }
    }

    pub fn question(&self) -> Option<&Pending> {
        self.questions.iter().find(|it| self.is_at(&it.id))
    }

    pub fn job(&self) -> Option<&Status> {
        self.jobs.iter().find(|it| self.is_at(&it.whole.id))
    }

    pub fn shown_job(&self) -> Option<&Status> {
        (self.jobs.iter()).find(|it| self.shown.as_ref() == Some(&it.whole.id))
    }

    pub fn is_at(&self, id: &str) -> bool {
        self.cursor.as_deref() == Some(id)
    }

    pub fn unfinished_ids(&self) -> Vec<String> {
        let unfinished = self.jobs.iter().filter(|it| !it.is_over);
        unfinished.map(|it| it.whole.id.clone()).collect()
    }

    pub fn is_armed(&self) -> bool {
        self.is_legible && self.armed_at <= Instant::now()
    }

    pub fn disarm(&mut self) {
        self.armed_at = Instant::now() + ARMING;
    }

    pub fn set_legible(&mut self, is_legible: bool) {
        if is_legible && !self.is_legible {
            self.disarm();
        }
        self.is_legible = is_legible;
    }

    pub fn list(&mut self, listing: Listing) {
        let before = self.rows();
        (self.questions, self.is_listed) = (listing.questions, true);
        // What the person is reading stays, however many jobs come after it.
        let is_read = |it: &Status| it.is_over && self.shown.as_ref() == Some(&it.whole.id);
        (self.jobs).retain(|it| listing.ids.contains(&it.whole.id) || is_read(it));
        for job in listing.news {
            match self.jobs.iter_mut().find(|it| it.whole.id == job.whole.id) {
                Some(known) if job.is_over => *known = job,
                // A record says less of a running job than its supervisor has.
                Some(_) => {}
                None => self.jobs.push(job),
            }
        }
        self.settle(&before);
    }

    pub fn update(&mut self, jobs: Vec<Status>) {
        let before = self.rows();
        for job in jobs {
            let is_it = |it: &&mut Status| !it.is_over && it.whole.id == job.whole.id;
            if let Some(known) = self.jobs.iter_mut().find(is_it) {
                *known = job;
            }
        }
        self.settle(&before);
    }

    pub fn hear(&mut self, report: Report) {
        self.remark = report.text;
        self.unsure = report.unsure.filter(|id| self.is_at(id));
        if self.unsure.is_some() {
            self.pane.show(Tab::Changes);
        }
    }

    /// Moves the cursor by hand, as far as there are rows.
    pub fn step(&mut self, by: isize) {
        let rows = self.rows();
        let at = rows.iter().position(|id| self.is_at(id)).unwrap_or(0);
        let to = (at.saturating_add_signed(by)).min(rows.len().saturating_sub(1));
        self.is_pinned = true;
        self.move_to(rows.into_iter().nth(to));
        // The person may have aimed at what was in that row a moment ago.
        self.armed_at = self.armed_at.max(self.reordered_at + ARMING);
    }

    pub fn follow(&mut self) {
        self.is_pinned = false;
        self.settle(&self.rows());
    }

    fn rows(&self) -> Vec<String> {
        let questions = self.questions.iter().map(|it| &it.id);
        let jobs = self.jobs.iter().map(|it| &it.whole.id);
        questions.chain(jobs).cloned().collect()
    }

    fn settle(&mut self, before: &[String]) {
        self.jobs
            .sort_by_key(|it| (it.is_over, Reverse(it.started_ms)));
        let rows = self.rows();
        if rows != before {
            self.reordered_at = Instant::now();
        }
        self.is_pinned &= rows.iter().any(|id| self.is_at(id));
        let stays = self.is_pinned || self.question().is_some();
        let newest = self.jobs.iter().max_by_key(|it| it.started_ms);
        let newest = newest.map(|it| it.whole.id.clone());
        if !self.is_pinned || self.shown_job().is_none() {
            self.shown.clone_from(&newest);
        }
        let next = self.questions.first().map(|it| it.id.clone()).or(newest);
        if !stays && next != self.cursor {
            self.move_to(next);
            self.disarm();
        }
    }

    fn move_to(&mut self, id: Option<String>) {
        if id != self.cursor {
            (self.cursor, self.question_scroll, self.unsure) = (id, 0, None);
        }
        if self.job().is_some() {
            self.shown.clone_from(&self.cursor);
        }
    }
}
