//! An engine's connections: to idle supervisors, and to jobs that run in the background.

use std::collections::HashMap;
use std::io::ErrorKind::{QuotaExceeded, StorageFull};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Channel, Order, SUPERVISE};
use crate::engine::{Cause, Environment};
use crate::os;
use crate::os::find_program;
use crate::sandbox::Layout;
use crate::store::Store;

const MOST_IDLE: usize = 4;
/// New supervisors that are tried for one job.
const MOST_STARTS: usize = 3;
const HANDOVER_LIMIT: Duration = Duration::from_secs(10);

static IS_OWN_SUPERVISOR: AtomicBool = AtomicBool::new(false);

/// Records that this program becomes a supervisor when it is started as one.
pub fn use_own_executable() {
    IS_OWN_SUPERVISOR.store(true, Ordering::Relaxed);
}

#[derive(Default)]
pub struct Supervisors(Mutex<Connections>);

#[derive(Default)]
struct Connections {
    idle: Vec<Channel>,
    /// Made before the job was known, with the input that the job needs.
    forked: Option<os::Stream>,
    /// Held open, so that these jobs do not count as forgotten.
    attended: HashMap<String, Channel>,
}

impl Supervisors {
    /// A failure is left for the first call to report.
    pub fn warm(&self, store: &Store, environment: &Environment) {
        if self.lock().idle.is_empty()
            && let Ok(channel) = start(None, false, store, environment)
        {
            self.release(channel);
        }
    }

    pub fn adopt(&self, forked: Option<os::Stream>) {
        self.lock().forked = forked;
    }

    /// Hands a plan to a supervisor, and to another only if that one cannot have started it.
    pub fn assign(
        &self,
        order: &Order,
        needs_our_input: bool,
        store: &Store,
        environment: &Environment,
    ) -> Result<Channel, Cause> {
        let hand_over = |mut channel: Channel| {
            if let Order::Start(plan) = order
                && let Some(layout) = &plan.sandbox
                && channel
                    .layout
                    .replace(Arc::clone(layout))
                    .is_none_or(|known| !Arc::ptr_eq(&known, layout))
            {
                channel
                    .send(&Order::Layout(Box::new(Layout::clone(layout))))
                    .ok()?;
            }
            channel.send(order).ok()?;
            let deadline = Instant::now() + HANDOVER_LIMIT;
            channel.flush_by(deadline).ok()?;
            channel.await_acknowledgement(deadline).ok()?;
            Some(channel)
        };
        let idle = std::iter::from_fn(|| self.lock().idle.pop());
        if !needs_our_input && let Some(channel) = idle.filter_map(hand_over).next() {
            return Ok(channel);
        }
        for _ in 0..MOST_STARTS {
            let forked = self.lock().forked.take();
            if let Some(channel) = hand_over(start(forked, needs_our_input, store, environment)?) {
                return Ok(channel);
            }
        }
        let unheard = "it did not take the job; `ulimit -n` or `ulimit -u` may be too low";
        Err(Cause::Supervisor(std::io::Error::other(unheard)))
    }

    /// Keeps a supervisor for the next job. One that is not kept exits.
    pub fn release(&self, channel: Channel) {
        let idle = &mut self.lock().idle;
        if idle.len() < MOST_IDLE {
            idle.push(channel);
        }
    }

    pub fn attend(&self, id: &str, channel: Channel) {
        self.lock().attended.insert(id.to_owned(), channel);
    }

    /// Frees the descriptors that were held for jobs which are over.
    pub fn drop_ended(&self) {
        let attended = &mut self.lock().attended;
        attended.retain(|_, channel| channel.fill().is_ok());
    }

    fn lock(&self) -> MutexGuard<'_, Connections> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn start(
    forked: Option<os::Stream>,
    passes_input: bool,
    store: &Store,
    environment: &Environment,
) -> Result<Channel, Cause> {
    // On a full disk the command may be the one that makes room.
    if let Err(source) = store.create()
        && !matches!(source.kind(), StorageFull | QuotaExceeded)
    {
        let path = store.root().to_owned();
        return Err(Cause::StateDir { path, source });
    }
    if let Some(forked) = forked {
        return Channel::new(forked).map_err(Cause::Supervisor);
    }
    let program = if IS_OWN_SUPERVISOR.load(Ordering::Relaxed) {
        os::own_executable().map_err(Cause::Supervisor)?
    } else {
        find_program("oarlock", environment.search_path(), Path::new("/"))
            .ok_or(Cause::NoSupervisor)?
    };
    os::start_detached(&program, SUPERVISE, passes_input)
        .and_then(Channel::new)
        .map_err(Cause::Supervisor)
}
