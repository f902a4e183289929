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
            Answer::Yes(scope) => Some(scope),
        };
        self.store().withdraw(&question.digest);
        match scope {
            None => {
                log("declined", None);
                return Err(Refusal::Declined(question.reasons.clone()).into());
            }
            Some(Scope::Always) if question.rules_to_save().is_some() => {
                for remembered in &question.grants {
                    self.save_grants(remembered)?;
                    log("approved", Some(&format!("always: {remembered}")));
                }
                for rule in &question.rules {
                    let place = self.policies.save_rule(self.config, rule)?;
                    log("approved", Some(&format!("always: `{rule}` at {place}")));
                }
            }
            Some(Scope::UntilExit) => {
                for rule in &question.rules {
                    self.policies.keep_rule(rule)?;
                }
                self.memory.keep_grants(&question.grants);
                self.memory.keep(&question.digest);
                log("approved", Some("until the server ends"));
            }
            Some(Scope::Once | Scope::Always) => log("approved", Some("once")),
        }
        self.memory
            .give_once(&question.digest, self.config.approvals.expiry);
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

    pub fn has_newer_pending(&self) -> bool {
        self.store().has_newer()
    }

    pub fn pending(&self, id: &str) -> Option<Pending> {
        self.store().pending(id.trim())
    }

    /// Lets a pending call pass once, in any of the user's processes. Of two who approve it at the
    /// same time, one gets false.
    pub fn approve_pending(&self, pending: &Pending) -> Result<bool, Refusal> {
        let Pending { id, question } = pending;
        if question.is_about_held_changes() {
            Edit::apply_all(&question.held, &self.config.state_dir)?;
            let by = format!("applied by `oarlock approve {id}`");
            self.audit
                .approval(None, &question.summary, "approved", Some(&by));
            return Ok(self.store().withdraw(&question.digest));
        }
        if !self.store().withdraw(&question.digest) {
            return Ok(false);
        }
        let given = self.store().give(&question.digest);
        given.map_err(|source| self.cannot_store(source))?;
        let by = format!("once, by `oarlock approve {id}`");
        self.audit
            .approval(None, &question.summary, "approved", Some(&by));
        Ok(true)
    }
}
