//! One client's layout: the server's, with the worktrees and open paths that there are now.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Engine;
use crate::approval::Remembrance;
use crate::sandbox::{Extent, Layout};

#[derive(Default)]
pub(super) struct Widenings {
    extent: Mutex<Option<Arc<Extent>>>,
    /// A call may still be judged by an earlier layout, so each lasts as long as the client.
    first: OnceLock<Box<Widening>>,
    /// A supervisor keeps its sandbox for as long as jobs come with the same layout.
    of_last_job: Mutex<Option<Widening>>,
}

struct Widening {
    base: Arc<Layout>,
    extent: Arc<Extent>,
    layout: Arc<Layout>,
    next: OnceLock<Box<Widening>>,
}

impl Widening {
    fn new(base: &Arc<Layout>, extent: &Arc<Extent>) -> Self {
        Self {
            base: Arc::clone(base),
            extent: Arc::clone(extent),
            layout: Arc::new(base.widened(extent)),
            next: OnceLock::new(),
        }
    }

    fn is_of(&self, base: &Arc<Layout>, extent: &Arc<Extent>) -> bool {
        Arc::ptr_eq(&self.base, base) && self.extent == *extent
    }
}

impl Widenings {
    fn extent(&self) -> MutexGuard<'_, Option<Arc<Extent>>> {
        self.extent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Engine {
    /// Looks at the workspace's extent again. Each call does this once.
    pub(super) fn measure_extent(&self, given: &Remembrance) -> Arc<Extent> {
        let workspace = &self.config.workspace;
        let extent = Arc::new(Extent::of(workspace, given.open_to(workspace)));
        *self.session.widenings.extent() = Some(Arc::clone(&extent));
        extent
    }

    /// Does the same for a caller that judges nothing. Grants that cannot be read open nothing.
    pub(super) fn refresh_extent(&self) -> Arc<Extent> {
        self.measure_extent(&self.approvals().remembrance().unwrap_or_default())
    }

    fn extent(&self) -> Arc<Extent> {
        let known = self.session.widenings.extent().clone();
        known.unwrap_or_else(|| self.refresh_extent())
    }

    pub(super) fn widened<'a>(&'a self, base: &'a Arc<Layout>) -> &'a Arc<Layout> {
        let extent = self.extent();
        if extent.is_empty() {
            return base;
        }
        let mut place = &self.session.widenings.first;
        loop {
            let widening = place.get_or_init(|| Box::new(Widening::new(base, &extent)));
            if widening.is_of(base, &extent) {
                return &widening.layout;
            }
            place = &widening.next;
        }
    }

    pub(super) fn widened_for_job(&self, base: &Arc<Layout>) -> Arc<Layout> {
        let extent = self.extent();
        if extent.is_empty() {
            return Arc::clone(base);
        }
        let last = self.session.widenings.of_last_job.lock();
        let mut last = last.unwrap_or_else(PoisonError::into_inner);
        last.take_if(|it| !it.is_of(base, &extent));
        let widening = last.get_or_insert_with(|| Widening::new(base, &extent));
        Arc::clone(&widening.layout)
    }
}
