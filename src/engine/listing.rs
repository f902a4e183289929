//! A workspace's jobs: all that are live, and the latest that have ended.

use std::collections::HashSet;

use super::{Cause, Engine, Error, Job};
use crate::store::Status;

const MOST_ENDED: usize = 20;

impl Engine {
    /// Lists those that run first, and then the newest. A job that is damaged is left out; asking for it by id says why.
    pub(crate) fn recent_jobs(&self) -> Result<Vec<Status>, Error> {
        self.supervisors.drop_ended();
        let workspace = &self.config.workspace;
        let recent = self.store.recent_ids(workspace).map_err(Cause::Listing)?;
        let mut seen = HashSet::new();
        let mut read = |id: String| match seen.insert(id.clone()).then(|| Job::glance(self, &id))? {
            Ok(job) => (job.status().workspace == *workspace).then(|| {
                Ok(Status {
                    notices: job.notices().cloned().collect(),
                    ..job.status().clone()
                })
            }),
            Err(error) => error.lacks_descriptors().then_some(Err(error)),
        };
        let mut jobs: Vec<_> = (recent.into_iter().filter_map(&mut read))
            .take(MOST_ENDED)
            .collect();
        let live = self.store.live_ids().into_iter();
        jobs.extend(live.chain(self.supervisors.own_ids()).filter_map(read));
        let mut jobs: Vec<Status> = jobs.into_iter().collect::<Result<_, _>>()?;
        jobs.sort_by_key(|job| (job.is_over, std::cmp::Reverse(job.started_ms)));
        Ok(jobs)
    }
}
