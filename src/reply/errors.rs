//! An error's cause, with the next step that its reader can take.

use std::fmt;

use super::{Audience, FrontDoor};
use crate::approval::Refusal;
use crate::engine::{Cause, Error};

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&FrontDoor::default().explain(self))
    }
}

impl FrontDoor {
    pub fn explain(&self, error: &Error) -> String {
        let cause = error.cause();
        let next_step = match cause {
            _ if error.lacks_descriptors() => Some(
                ". Try again when other jobs have ended, or start oarlock with a higher `ulimit -n`".to_owned(),
            ),
            Cause::NotAuthorized(refusal) => self.after(refusal),
            Cause::History(obstacle) => Some(format!(": {}", super::history::obstacle(obstacle))),
Cause::UnknownJob(_) => self.list.map(|list| format!(". {list} lists the jobs")),
            Cause::Record { .. } if error.is_damaged_record() => self.expand.map(|call| {
                let name = call.trim_end_matches(" id=");
                format!(". `{name}` with the job's id alone reads what was stored of its output")
            }),
_ => None,
        };
        format!("{cause}{}", next_step.unwrap_or_default())
    }

    fn after(&self, refusal: &Refusal) -> Option<String> {
        let user = |step: &str| capitalised(&self.for_user(step));
        Some(match (refusal, self.audience) {
            (Refusal::Denied(_), Audience::Model) => {
                "\nLeave that part out. If it is needed, ask the user to run it or to change the policy.".into()
            }
            (Refusal::Denied(_), Audience::Person) => {
                "\nLeave that part out, or run it without oarlock. `oarlock policy show` lists the rules.".into()
            }
            (Refusal::NonInteractive(_), _) => {
                format!("\nLeave that part out, or {}.", self.for_user("add a rule for it with `oarlock allow`"))
            }
            (Refusal::Asks(_), _) => "\nRepeat the call to ask for it.".into(),
            (Refusal::Declined(_), Audience::Model) => {
                "\nDo not try it another way. Go on without it, or ask the user what to do.".into()
            }
            (Refusal::Declined(_), Audience::Person) => return None,
            (Refusal::Pending { id, .. }, _) => {
                let step = user(&format!("run `oarlock approve {id}` in a terminal"));
                format!("\n{step}. The same call then passes once.")
            }
            (Refusal::Unstored { .. }, _) => format!(". {}", user("make it writable, or set XDG_STATE_HOME")),
            (Refusal::GrantsFile { .. }, _) => format!(". {}", user("correct or delete that file")),
            (Refusal::NotApplied(_), _) => return None,
(Refusal::NewerGrants { .. }, _) => format!(". {}", user("upgrade oarlock")),
        })
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().map(|first| first.to_ascii_uppercase());
    first.into_iter().chain(letters).collect()
}
