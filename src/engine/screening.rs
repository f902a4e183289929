//! Judging a call in one process, a host's hook, for another to run.

use super::{Engine, Error, Request};
use crate::approval::Refusal;
use crate::policy::Decision;

/// Each token lets the call pass once in the process that runs it.
pub enum Screening {
    Allowed,
    /// The call used up an approval.
    Approved {
        token: Option<String>,
    },
    /// The host is to show these reasons.
    Asks {
        reasons: String,
        token: Option<String>,
    },
}

impl Engine {
    /// Runs nothing, and writes nothing for a call that is allowed.
    pub(crate) fn screen(
        &self,
        request: &Request,
        can_ask: bool,
        needs_token: bool,
    ) -> Result<Screening, Error> {
        let call = self.judge(request)?;
        if call.decision() == Decision::Allow {
            return Ok(Screening::Allowed);
        }
        let approvals = self.approvals();
        let token = || {
            needs_token
                .then(|| approvals.issue_token(&call))
                .transpose()
        };
        match approvals.authorize(&call, None) {
            Ok(_) => Ok(Screening::Approved { token: token()? }),
            Err(Refusal::Asks(question)) if can_ask => Ok(Screening::Asks {
                reasons: question.reasons,
                token: token()?,
            }),
            Err(Refusal::Asks(question)) => Err(approvals
                .refuse_as_pending(&question, "this host cannot ask")
                .into()),
            Err(refusal) => Err(refusal.into()),
        }
    }
}
