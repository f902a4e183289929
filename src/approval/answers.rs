//! Putting a question to a person, now or later, and recording what comes back.

use std::path::PathBuf;

use super::held::Edit;
use super::pending::Pending;
use super::{Answer, AnswerError, Approvals, Question, Refusal, Scope, notify, text};
use crate::config::Config;
use crate::config::policy_files::PolicyError;

/// What came of answering a pending question.
#[derive(Clone, PartialEq, Eq)]
pub enum Answered {
    /// Someone else was first.
    TooLate,
    Stored,
    /// A running job waited on it, and goes on.
    Delivered,
    /// It was approved, but "always" was not saved, as this sentence explains.
    NotSaved(String),
}

impl Answered {
    pub fn remark(self) -> Option<String> {
        match self {
            Self::NotSaved(remark) => Some(remark),
            _ => None,
        }
    }
}

impl Approvals<'_> {
    /// Gives what a person reads before answering. From now on the question can be answered elsewhere too.
    pub fn prompt(&self, question: &Question) -> Result<String, Refusal> {
        let (mut text, hidden) = text::beginning(&question.description);
        let id = match &question.waiter {
            Some(waiter) => Ok(waiter.id.clone()),
            None => self.add_pending(question),
        };
        if let Ok(id) = &id {
            question.prompted_as.get_or_init(|| id.clone());
        }
        if hidden > 0 {
            text += &format!(
                "\n[{hidden} more characters are NOT shown. `oarlock approve --show {}` prints all]",
                id?
            );
        }
        let [part, why, mut kept] = question.headline();
        let config = self.config_of(question);
        if let Some(error) = self.policies.obstacle(&config, &question.rules) {
            let cause = match error {
                PolicyError::WouldBreak(cause) => format!("it would break {cause}"),
                other => other.to_string(),
            };
            kept = format!("\"Always\" cannot be saved: {}", text::field(&cause));
        }
        let mut prompt = format!("{part}\n{why}\n{kept}");
        if !question.is_from_running_job() {
            prompt += &format!("\n\n{text}\nIt needs approval:\n{}", question.reasons);
        }
        Ok(prompt)
    }

    /// Says whether the question of an open prompt has been answered elsewhere.
    pub fn is_settled(&self, question: &Question) -> bool {
        (question.prompted_as.get()).is_some_and(|id| match question.waiter {
            Some(_) => self.pending(id).is_none(),
            None => self.store().answer_to(id).is_some(),
        })
    }

    /// Records an answer. `Ok` means that the call, repeated in this session, will pass. It has a
    /// sentence for the person if "always" could not be saved.
    pub fn answer(
        &self,
        question: &Question,
        answer: Answer,
    ) -> Result<Option<String>, AnswerError> {
        let log = |outcome, detail: Option<&str>| {
            self.audit
                .approval(None, &question.summary, outcome, detail);
        };
        let store = self.store();
        let elsewhere = (question.prompted_as.get()).and_then(|id| store.answer_to(id));
        let declined = || Refusal::Declined(question.reasons.clone()).into();
        let scope = match (elsewhere, answer) {
            (Some(false), _) => return Err(declined()),
            // That answer has left an approval, or rules, for the call to find.
            (Some(true), Answer::Missing(_)) => return Ok(None),
            (None, Answer::Missing(why)) => {
                return Err(self.refuse_as_pending(question, why).into());
            }
            (_, Answer::No) => None,
            (_, Answer::Yes(scope) | Answer::AlsoPush(scope)) => Some(scope),
        };
        store.withdraw(&question.digest);
        if elsewhere.is_some() {
            // Two answers to one question let it run once at most.
            store.take(&question.digest);
        }
        let mut remark = None;
        let digest = match scope {
            None => {
                log("declined", None);
                return Err(declined());
            }
            Some(Scope::Always) if question.rules_to_save().is_some() => {
                remark = self.save_or_say(question, "until the server or command ends");
                if remark.is_some() {
                    self.keep(question)?;
                }
                question.lasting_digest()
            }
            Some(Scope::UntilExit) => {
                self.keep(question)?;
                log("approved", Some("until the server ends"));
                question.lasting_digest()
            }
            Some(Scope::Once | Scope::Always) => {
                log("approved", Some("once"));
                &question.digest
            }
        };
        self.memory.give_once(digest, self.config.approvals.expiry);
        Ok(remark)
    }

    fn keep(&self, question: &Question) -> Result<(), AnswerError> {
        for rule in &question.rules {
            self.policies.keep_rule(rule)?;
        }
        self.memory.keep_grants(question);
        self.memory.keep(question.lasting_digest());
        Ok(())
    }

    /// A yes holds even where it cannot be saved. The result then says so, and that it `lasts` less long.
    pub(super) fn save_or_say(&self, question: &Question, lasts: &str) -> Option<String> {
        let error = self.save(question).err()?;
        let detail = format!("{lasts}, since \"always\" was not saved: {error}");
        (self.audit).approval(None, &question.summary, "approved", Some(&detail));
        Some(format!("This is approved only {detail}"))
    }

    fn config_of(&self, question: &Question) -> Config {
        let mut config = self.config.clone();
        if let Some(in_use) = question.policies.clone() {
            (config.policies.directory, config.policies.names) = (in_use.directory, in_use.names);
        }
        config
    }

    /// Saves a question's rules and grants for the workspace and the policies that it came from.
    fn save(&self, question: &Question) -> Result<(), AnswerError> {
        let log = |saved: String| {
            let detail = format!("always: {saved}");
            self.audit
                .approval(None, &question.summary, "approved", Some(&detail));
        };
        let Question { grants, opened, .. } = question;
        if !grants.is_empty() || !opened.is_empty() {
            self.change_grants(|all| all.add(grants, opened))?;
            grants.iter().map(ToString::to_string).for_each(log);
            opened.iter().map(ToString::to_string).for_each(log);
        }
        let config = self.config_of(question);
        for rule in &question.rules {
            let place = self.policies.save_rule(&config, rule)?;
            log(format!("`{rule}` at {place}"));
        }
        Ok(())
    }

    /// Gives the refusal for a question that got no answer. `why` is a clause.
    pub fn refuse_as_pending(&self, question: &Question, why: &'static str) -> Refusal {
        let reasons = question.reasons.clone();
        match self.make_pending(question, why) {
            Ok(id) => Refusal::Pending { id, why, reasons },
            Err(refusal) => refusal,
        }
    }

    /// Stores a question for `oarlock approve`, and gives its id. The same call keeps one id.
    fn make_pending(&self, question: &Question, why: &str) -> Result<String, Refusal> {
        let id = self.add_pending(question)?;
        let detail = format!("{id}: {why}");
        self.audit
            .approval(None, &question.summary, "pending", Some(&detail));
        Ok(id)
    }

    fn add_pending(&self, question: &Question) -> Result<String, Refusal> {
        let announce = |id: &str| notify::from_engine(self.notifying, id, question);
        let added = self.store().add_pending(question, announce);
        added.map_err(|source| self.cannot_store(source))
    }

    /// Lists the questions of all workspaces that wait for `oarlock approve`, oldest first.
    pub fn all_pending(&self) -> Vec<Pending> {
        self.store().all_pending()
    }

    /// A change in this directory may change the questions that wait.
    pub fn pending_directory(&self) -> PathBuf {
        self.store().dir
    }

    pub fn withdraw(&self, pending: &Pending) {
        self.store().withdraw(&pending.question.digest);
    }

    pub fn has_newer_pending(&self) -> bool {
        self.store().has_newer()
    }

    pub fn pending(&self, id: &str) -> Option<Pending> {
        self.store().pending(id.trim())
    }

    /// Answers a pending question, for all of the user's processes.
    pub fn answer_pending(
        &self,
        pending: &Pending,
        answer: Answer,
    ) -> Result<Answered, AnswerError> {
        let (Pending { id, question }, store) = (pending, self.store());
        let log = |outcome, by: String| {
            self.audit
                .approval(None, &question.summary, outcome, Some(&by));
        };
        if question.is_about_held_changes() && matches!(answer, Answer::Yes(_)) {
            Edit::apply_all(&question.held, &self.config.state_dir).map_err(Refusal::from)?;
            log("approved", format!("applied by `oarlock approve {id}`"));
            return Ok(match store.withdraw(&question.digest) {
                true => Answered::Stored,
                false => Answered::TooLate,
            });
        }
        if !store.withdraw(&question.digest) {
            return Ok(Answered::TooLate);
        }
        let give = || (store.give(&question.digest)).map_err(|source| self.cannot_store(source));
        let mut answered = Answered::Stored;
        match answer {
            Answer::Yes(Scope::Always) if question.rules_to_save().is_some() => {
                if let Some(remark) = self.save_or_say(question, "once") {
                    give()?;
                    answered = Answered::NotSaved(remark);
                }
            }
            Answer::Yes(_) => {
                give()?;
                log("approved", format!("once, by `oarlock approve {id}`"));
            }
            _ => log("declined", format!("by `oarlock approve --decline {id}`")),
        }
        store.note_answer(pending, matches!(answer, Answer::Yes(_)));
        Ok(answered)
    }
}
