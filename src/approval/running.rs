//! Questions that a job raises while it runs, through its gateway.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::pending::{ApprovalStore, Pending};
use super::{
    Answer, AnswerError, Answered, Approvals, AuditLog, Opened, Question, Remembrance, Scope,
    notify,
};
use crate::config::Notifier;
use crate::gateway::{Approver, Need};
use crate::store::mask::Secrets;
use crate::store::{Status, visible};
use crate::supervisor::Observer;
use crate::supervisor::wire::Plan;

/// The observer that connects a job's gateway to the stored approvals.
pub struct Gatekeeper;

impl Observer for Gatekeeper {
    fn approver(&self, plan: &Plan, status: &Status) -> Option<Box<dyn Approver>> {
        let settings = &plan.gateway;
        Some(Box::new(JobApprovals {
            store: ApprovalStore::new(&settings.state_dir, settings.expiry),
            state_dir: settings.state_dir.clone(),
            log_dir: plan.store.root().to_owned(),
            workspace: plan.workspace.clone(),
            secrets: plan.secrets.clone(),
            notifier: plan.notifier.clone(),
            job: plan.id.clone(),
            command: status.whole.command.clone(),
        }))
    }
}

struct JobApprovals {
    store: ApprovalStore,
    state_dir: PathBuf,
    log_dir: PathBuf,
    workspace: PathBuf,
    secrets: Secrets,
    notifier: Option<Notifier>,
    job: String,
    command: String,
}

impl JobApprovals {
    fn audit(&self) -> AuditLog<'_> {
        AuditLog {
            state_dir: &self.log_dir,
            workspace: &self.workspace,
            secrets: &self.secrets,
        }
    }
}

impl Approver for JobApprovals {
    fn has_approved(&self, need: &Need) -> bool {
        let saved = Remembrance::saved_in(&self.state_dir).unwrap_or_default();
        let saved = saved.open_to(&self.workspace);
        (need.grant.iter()).any(|wanted| saved.iter().any(|it| it.includes(wanted)))
            || self.store.take(&digest(&self.workspace, &[&need.label]))
    }

    fn ask(&self, needs: &[Need]) -> Option<String> {
        let mut labels = Vec::from_iter(needs.iter().map(|it| it.label.as_str()));
        labels.sort_unstable();
        // The job can choose some of its secrets, and would hide a name behind one.
        let tokens = Secrets::new([]);
        let shown = |text: &str| visible(&tokens.mask(text));
        let acts = Vec::from_iter(needs.iter().map(|it| shown(&it.act)));
        let opened = needs.iter().filter_map(|need| {
            Some(Opened {
                workspace: self.workspace.clone(),
                grant: need.grant.clone()?,
            })
        });
        let reasons = labels
            .iter()
            .map(|it| format!("- {} is not approved here", shown(it)));
        let asks = format!("A command wants to {}.", acts.join(", and to "));
        let why = shown(&format!(
            "It is `{}`, in {}.",
            self.command,
            self.workspace.display()
        ));
        let question = Question {
            digest: digest(&self.workspace, &[&["question"], &labels[..]].concat()),
            summary: shown(&format!("{}, for `{}`", labels.join(", "), self.command)),
            description: format!("{asks}\n{why}"),
            asks,
            why,
            reasons: Vec::from_iter(reasons).join("\n"),
            opened: opened.collect(),
            asks_again: needs.iter().any(|it| it.grant.is_none()),
            needs: labels
                .iter()
                .map(|it| digest(&self.workspace, &[it]))
                .collect(),
            ..Question::default()
        };
        let announce = |id: &str| notify::from_supervisor(self.notifier.as_ref(), id, &question);
        let id = self.store.add_pending(&question, announce).ok()?;
        (self.audit()).approval(Some(&self.job), &question.summary, "pending", Some(&id));
        Some(id)
    }

    fn log(&self, outcome: &str, detail: &str) {
        self.audit()
            .access(&self.job, &self.command, outcome, detail);
    }
}

fn digest(workspace: &Path, labels: &[&str]) -> String {
    let bound = serde_json::to_vec(&(workspace.to_string_lossy(), labels)).unwrap_or_default();
    hex::encode(Sha256::digest(bound))
}

impl Question {
    /// Gives the question that [`Answer::AlsoPush`] says yes to.
    pub fn with_push(&self) -> Self {
        let mut wider = self.clone();
        for opened in &mut wider.opened {
            if let Some(push) = opened.grant.with_push() {
                wider
                    .needs
                    .push(digest(&opened.workspace, &[&push.to_string()]));
                wider.summary = format!("{push}, {}", wider.summary);
                opened.grant = push;
            }
        }
        wider
    }
}

impl Approvals<'_> {
    /// Says whether an earlier answer has already given all that a running job asks for.
    pub fn has_given(&self, question: &Question) -> bool {
        let given = self.remembrance().unwrap_or_default().opened;
        let is_given = |wanted: &Opened| {
            (given.iter())
                .any(|it| it.workspace == wanted.workspace && it.grant.includes(&wanted.grant))
        };
        !question.asks_again && question.opened.iter().all(is_given)
    }

    /// Records a yes or a no to a running job's question. `tell` passes it on, and says whether any job waited.
    pub fn answer_running(
        &self,
        Pending { id, question }: &Pending,
        answer: Answer,
        tell: impl FnOnce() -> bool,
    ) -> Result<Answered, AnswerError> {
        let log = |outcome, detail: &str| {
            (self.audit).approval(
                None,
                &question.summary,
                outcome,
                Some(&format!("{id}: {detail}")),
            );
        };
        let (mut is_once, mut unsaved) = (false, None);
        match answer {
            Answer::Yes(Scope::Always) if !question.asks_again => {
                unsaved = self.save_or_say(question, "once");
                is_once = unsaved.is_some();
            }
            Answer::Yes(Scope::UntilExit) if !question.asks_again => {
                self.memory.keep_grants(question);
                log("approved", "until the server ends");
            }
            Answer::Yes(_) | Answer::AlsoPush(_) => {
                is_once = true;
                log("approved", "once");
            }
            Answer::No | Answer::Missing(_) => log("declined", "no"),
        }
        // Whoever sees the question gone may take it for unanswered, so the jobs hear first.
        let has_waited = tell();
        if self.store().withdraw(&question.digest) && is_once && !has_waited {
            for need in &question.needs {
                self.store()
                    .give(need)
                    .map_err(|source| self.cannot_store(source))?;
            }
        }
        Ok(match unsaved {
            Some(remark) => Answered::NotSaved(remark),
            None if has_waited => Answered::Delivered,
            None => Answered::Stored,
        })
    }
}
