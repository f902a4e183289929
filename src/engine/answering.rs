//! Taking a person's answer to where it counts: the approvals, and any job that waits on it.

use std::path::PathBuf;

use super::{Engine, Error, Job, pool};
use crate::approval::{Answer, Answered, Notifying, Pending, Question, Waiter};
use crate::config::Notifier;
use crate::gateway::Ruling;
use crate::os;
use crate::sandbox::Reach;
use crate::syntax;

impl Notifying for Engine {
    fn notifier(&self) -> Option<(Notifier, PathBuf)> {
        Some((
            self.notify_command()?,
            pool::own_program(self.environment()).ok()?,
        ))
    }
}

impl Engine {
    pub(super) fn notify_command(&self) -> Option<Notifier> {
        let words = Some(&self.config.approvals.notify).filter(|it| !it.is_empty())?;
        let reach = Reach {
            layout: self.layout(),
            grants: &[],
        };
        let all = self.environment().all();
        Some(Notifier {
            words: words.clone(),
            variables: reach.variables_beyond(all.map(|(name, it)| (name.clone(), it.clone()))),
        })
    }

    /// Nobody sees that command fail, so `doctor` looks for its program.
    pub(crate) fn lacks_notifier(&self) -> bool {
        let first_of = |text: &str| {
            syntax::parse(text.split_whitespace().next()?)
                .ok()?
                .literal_argv()?
                .pop()
        };
        let program = match &self.config.approvals.notify[..] {
            [shell, _, text, ..] if shell == "sh" => first_of(text),
            words => words.first().cloned(),
        };
        let search_path = self.environment().search_path();
        program.is_some_and(|it| os::find_program(&it, search_path, "/".as_ref()).is_none())
    }

    /// Records the answer to a call's question. `Ok` means that the call, repeated, gets past it, and
    /// has a sentence for the person if their answer could not be saved.
    pub(crate) fn answer(
        &self,
        question: &Question,
        answer: Answer,
    ) -> Result<Option<String>, Error> {
        let Some(Waiter { job, id }) = &question.waiter else {
            return Ok(self.approvals().answer(question, answer)?);
        };
        let answered = match (answer, self.approvals().pending(id)) {
            (Answer::Missing(_), _) | (_, None) => Ok(None),
            (answer, Some(pending)) => self.answer_pending(&pending, answer).map(Answered::remark),
        };
        // Whatever went wrong, the job must not wait on.
        let mut job = self.job(job)?;
        job.is_passing = true;
        job.rule(id, Ruling::Unanswered)?;
        answered
    }

    /// Answers a pending question, for all of the user's processes.
    pub(crate) fn answer_pending(
        &self,
        pending: &Pending,
        answer: Answer,
    ) -> Result<Answered, Error> {
        let approvals = self.approvals();
        let wider;
        let (pending, answer, ruling) = match answer {
            Answer::AlsoPush(scope) => {
                wider = Pending {
                    id: pending.id.clone(),
                    question: pending.question.with_push(),
                };
                (&wider, Answer::Yes(scope), Ruling::AlsoPush)
            }
            Answer::Yes(_) => (pending, answer, Ruling::Approved),
            _ => (pending, answer, Ruling::Declined),
        };
        if !pending.question.is_from_running_job() {
            return Ok(approvals.answer_pending(pending, answer)?);
        }
        let tell = |id: String| {
            let mut job = Job::glance(self, &id).ok()?;
            job.is_passing = true;
            let waits = job.status().questions.iter().any(|it| it.id == pending.id);
            waits.then(|| job.rule(&pending.id, ruling).ok())?
        };
        let tell_all = || self.store.live_ids().into_iter().filter_map(tell).count() > 0;
        Ok(approvals.answer_running(pending, answer, tell_all)?)
    }
}

impl Job<'_> {
    /// Gives the first question on which the job waits and that a person has yet to answer.
    pub(super) fn open_question(&mut self) -> Result<Option<Question>, Error> {
        let approvals = self.engine.approvals();
        for id in Vec::from_iter(self.status().questions.iter().map(|it| it.id.clone())) {
            match approvals.pending(&id) {
                Some(pending) if approvals.has_given(&pending.question) => {
                    approvals.withdraw(&pending);
                    self.rule(&id, Ruling::Approved)?;
                }
                Some(Pending { mut question, .. }) => {
                    let job = self.id().to_owned();
                    question.waiter = Some(Waiter { job, id });
                    return Ok(Some(question));
                }
                None => self.rule(&id, Ruling::Unanswered)?,
            }
        }
        Ok(None)
    }
}
