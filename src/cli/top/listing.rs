//! Learning which jobs and questions there are, as soon as that changes.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::{Context, Message};
use crate::approval::Pending;
use crate::engine::{Job, Status};
use crate::os::Vigil;
use crate::store::Record;

/// These limit the jobs that have ended. Every running job is listed.
const MOST_WORKSPACES: usize = 50;
const MOST_EACH: usize = 30;
/// A storm of short jobs costs one listing in this time.
const REST: Duration = Duration::from_millis(15);

pub struct Listing {
    pub ids: HashSet<String>,
    /// These jobs have appeared or ended since the last listing.
    pub news: Vec<Status>,
    pub questions: Vec<Pending>,
}

/// Asks no supervisor anything, so that one which is stuck cannot hide a question.
pub fn watch(context: &Context) -> Option<Message> {
    let (engine, store) = (&context.engine, context.engine.store());
    let mut directories = Vec::from(store.telling_dirs());
    directories.push(engine.approvals().pending_directory());
    let mut vigil = Vigil::new(directories);
    let mut was_live: HashMap<String, bool> = HashMap::new();
    loop {
        let mut ids = HashSet::from_iter(store.recent_ids_everywhere(MOST_WORKSPACES, MOST_EACH));
        let live: HashSet<String> = HashSet::from_iter(store.live_ids());
        ids.extend(live.iter().cloned());
        was_live.retain(|id, _| ids.contains(id));
        let mut news = Vec::new();
        for id in &ids {
            let is_live = live.contains(id);
            if was_live.get(id) == Some(&is_live) {
                continue;
            }
            let status = match is_live {
                true => Record::read(&store.job_dir(id)).ok().map(without_commands),
                false => glance(context, id),
            };
            // A job's socket comes before its record.
            if status.is_some() || !is_live {
                was_live.insert(id.clone(), is_live);
            }
            news.extend(status);
        }
        let questions = engine.approvals().all_pending();
        let listing = Listing {
            ids,
            news,
            questions,
        };
        context.messages.send(Message::Listed(listing)).ok()?;
        std::thread::sleep(REST);
        vigil.wait();
    }
}

/// Asks the jobs' supervisors where they stand.
pub fn probe(context: &Context, ids: &[String]) -> Vec<Status> {
    ids.iter().filter_map(|id| glance(context, id)).collect()
}

fn glance(context: &Context, id: &str) -> Option<Status> {
    let job = Job::glance(&context.engine, id).ok()?;
    Some(without_commands(Status {
        notices: job.notices().cloned().collect(),
        ..job.status().clone()
    }))
}

/// A whole command can take a megabyte.
fn without_commands(status: Status) -> Status {
    Status {
        commands: Default::default(),
        ..status
    }
}
