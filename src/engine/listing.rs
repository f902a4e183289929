//! A workspace's jobs, one line each: all that are live, and the latest that have ended.

use std::collections::HashSet;

use super::reply::phrases;
use super::{Cause, Engine, Error, Job};
use crate::store::Status;

const MOST_ENDED: usize = 20;

impl Engine {
    pub(crate) fn list(&self) -> Result<Vec<String>, Error> {
        Ok(self.recent_jobs()?.iter().map(line).collect())
    }

    /// Newest first. A job that is damaged is left out; asking for it by id says why.
    pub(crate) fn recent_jobs(&self) -> Result<Vec<Status>, Error> {
        self.supervisors.drop_ended();
        let workspace = &self.config.workspace;
        let recent = self.store.recent_ids(workspace).map_err(Cause::Listing)?;
        let mut seen = HashSet::new();
        let mut read = |id: String| match seen.insert(id.clone()).then(|| Job::glance(self, &id))? {
            Ok(job) => (job.status().workspace == *workspace).then(|| Ok(job.status().clone())),
            Err(error) => error.lacks_descriptors().then_some(Err(error)),
        };
        let mut jobs: Vec<_> = (recent.into_iter().filter_map(&mut read))
            .take(MOST_ENDED)
            .collect();
        jobs.extend(self.store.live_ids().into_iter().filter_map(read));
        let mut jobs: Vec<Status> = jobs.into_iter().collect::<Result<_, _>>()?;
        jobs.sort_by_key(|job| std::cmp::Reverse(job.started_ms));
        Ok(jobs)
    }
}

fn line(job: &Status) -> String {
    let whole = &job.whole;
    let mut state = phrases::state(whole);
    if job.awaits_input {
        state += ", waiting for input";
    }
    if !job.left_running.is_empty() {
        state += &format!(", {} left running", job.left_running.len());
    }
    let time = phrases::duration(whole.duration_ms);
    format!("{}  {state:9} {time:>6}  {}", whole.id, whole.command)
}
