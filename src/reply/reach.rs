//! The words for what a job's gateway gave, refused and waits on.

use super::FrontDoor;
use crate::store::{Reach, Status, Withholding, visible};
use crate::view::count;

const MOST_REFUSALS: usize = 5;
const MOST_HOSTS: usize = 10;

/// Gives a status line's clauses on what the job waits for, and what it was refused.
pub fn clauses(job: &Status, door: &FrontDoor) -> Vec<String> {
    let approve = |id: &str| door.for_user(&format!("run `oarlock approve {id}`"));
    let waiting = job.questions.iter().map(|question| {
        format!(
            "it waits for approval of {}: {}",
            question.what.join(", "),
            approve(&question.id)
        )
    });
    let refused = job
        .refusals
        .iter()
        .take(MOST_REFUSALS)
        .map(|it| match &it.why {
            Withholding::Declined => format!("the user declined {}", it.what),
            Withholding::Unanswered(Some(id)) => {
                format!(
                    "{} needs approval: {}, then repeat the command",
                    it.what,
                    approve(id)
                )
            }
            Withholding::Unanswered(None) => {
                format!("{} needs approval, and nobody was asked", it.what)
            }
            Withholding::Impossible(why) => format!("{} was refused: {why}", it.what),
        });
    let more = (job.refusals.len() > MOST_REFUSALS)
        .then(|| "more was refused: see `oarlock audit`".into());
    waiting
        .chain(refused)
        .chain(more)
        .map(|it| visible(&it))
        .collect()
}

/// Lists the hosts that a job reached, and then those that it was refused.
pub fn hosts(job: &Status) -> Vec<String> {
    let list = |(outcome, verb)| {
        let mut names = Vec::new();
        for used in job.hosts.iter().filter(|it| it.outcome == outcome) {
            if !names.contains(&used.host.as_str()) {
                names.push(&used.host);
            }
        }
        let more = match names.len().saturating_sub(MOST_HOSTS) {
            0 => String::new(),
            more => format!(" and {} more", count(more as u64)),
        };
        names.truncate(MOST_HOSTS);
        (!names.is_empty()).then(|| visible(&format!("{verb} {}{more}", names.join(", "))))
    };
    let lists = [(Reach::Reached, "reached"), (Reach::Refused, "was refused")].map(list);
    let unnamed =
        (job.more_hosts > 0).then(|| format!("tried other hosts {} times", count(job.more_hosts)));
    lists.into_iter().flatten().chain(unnamed).collect()
}
