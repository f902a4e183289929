//! Putting a question to a person, now or later, and recording what comes back.

use super::held::Edit;
use super::pending::Pending;
use super::{Answer, AnswerError, Approvals, Question, Refusal, Scope, text};

impl Approvals<'_> {
    /// Gives what a person reads before answering. If that leaves text out, it says how to see it all.
    pub fn prompt(&self, question: &Question) -> Result<String, Refusal> {
        let (mut text, hidden) = text::beginning(&question.description);
        if hidden > 0 {
            let id = self.make_pending(question, "too long for a prompt")?;
            text += &format!(
                "\n[{hidden} more characters are NOT shown. `oarlock approve --show {id}` prints all]"
            );
        }
        Ok(format!("{text}\nIt needs approval:\n{}", question.reasons))
    }

    /// Records an answer. `Ok` means that the call, repeated in this session, will pass.
    pub fn answer(&self, question: &Question, answer: Answer) -> Result<(), AnswerError> {
        let log = |outcome, detail: Option<&str>| {
            self.audit
                .approval(None, &question.summary, outcome, detail);
        };
        let scope = match answer {
            Answer::Missing(why) => return Err(self.refuse_as_pending(question, why).into()),
            Answer::No => None,
            Answer::Yes(scope) | Answer::AlsoPush(scope) => Some(scope),
        };
        self.store().withdraw(&question.digest);
        let digest = match scope {
            None => {
                log("declined", None);
                return Err(Refusal::Declined(question.reasons.clone()).into());
            }
            Some(Scope::Always) if question.rules_to_save().is_some() => {
                self.save(question)?;
                question.lasting_digest()
            }
            Some(Scope::UntilExit) => {
                for rule in &question.rules {
                    self.policies.keep_rule(rule)?;
                }
                self.memory.keep_grants(question);
                self.memory.keep(question.lasting_digest());
                log("approved", Some("until the server ends"));
                question.lasting_digest()
            }
            Some(Scope::Once | Scope::Always) => {
                log("approved", Some("once"));
                &question.digest
            }
        };
        self.memory.give_once(digest, self.config.approvals.expiry);
        Ok(())
    }

    /// Saves a question's rules and grants for the workspace and the policies that it came from.
    pub(super) fn save(&self, question: &Question) -> Result<(), AnswerError> {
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
        let mut config = self.config.clone();
        if let Some(in_use) = question.policies.clone() {
            (config.policies.directory, config.policies.names) = (in_use.directory, in_use.names);
        }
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
        let added = self.store().add_pending(question);
        let id = added.map_err(|source| self.cannot_store(source))?;
        let detail = format!("{id}: {why}");
        self.audit
            .approval(None, &question.summary, "pending", Some(&detail));
        Ok(id)
    }

    /// Lists the questions of all workspaces that wait for `oarlock approve`, oldest first.
    pub fn all_pending(&self) -> Vec<Pending> {
        self.store().all_pending()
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

    /// Answers a pending question, for all of the user's processes. Of two who answer it at the same
    /// time, one gets false.
    pub fn answer_pending(&self, pending: &Pending, answer: Answer) -> Result<bool, AnswerError> {
        let Pending { id, question } = pending;
        if question.is_about_held_changes() && matches!(answer, Answer::Yes(_)) {
            Edit::apply_all(&question.held, &self.config.state_dir).map_err(Refusal::from)?;
            let by = format!("applied by `oarlock approve {id}`");
            self.audit
                .approval(None, &question.summary, "approved", Some(&by));
            return Ok(self.store().withdraw(&question.digest));
        }
        if answer == Answer::Yes(Scope::Always) && question.rules_to_save().is_some() {
            // The question still waits if this fails.
            self.save(question)?;
            self.store().withdraw(&question.digest);
            return Ok(true);
        }
        if !self.store().withdraw(&question.digest) {
            return Ok(false);
        }
        let (outcome, by) = match answer {
            Answer::Yes(_) => {
                let given = self.store().give(&question.digest);
                given.map_err(|source| self.cannot_store(source))?;
                ("approved", format!("once, by `oarlock approve {id}`"))
            }
            _ => ("declined", format!("by `oarlock approve --decline {id}`")),
        };
        self.audit
            .approval(None, &question.summary, outcome, Some(&by));
        Ok(true)
    }
}
