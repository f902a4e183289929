//! An engine's connections: to idle supervisors, and to jobs that run in the background.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use super::{Cause, Environment, Input};
use crate::os::{self, find_program};
use crate::sandbox::Layout;
use crate::store::{Status, Store, debug};

use crate::supervisor::wire::{Channel, Order, Plan, SUPERVISE};

const MOST_IDLE: usize = 4;
/// This many new supervisors are tried for one job.
const MOST_STARTS: usize = 3;
/// An idle supervisor that takes longer may be suspended, and a new one is quicker than waiting.
const IDLE_HANDOVER: Duration = Duration::from_millis(500);
const NEW_HANDOVER: Duration = Duration::from_secs(10);
const MOST_UNSTORED: usize = 32;

static IS_OWN_SUPERVISOR: AtomicBool = AtomicBool::new(false);

/// Records that this program becomes a supervisor when it is started as one.
pub fn use_own_executable() {
    IS_OWN_SUPERVISOR.store(true, Ordering::Relaxed);
}

/// Finds the program that acts as a supervisor when it is started as one.
pub fn own_program(environment: &Environment) -> Result<PathBuf, Cause> {
    match IS_OWN_SUPERVISOR.load(Ordering::Relaxed) {
        true => os::own_executable().map_err(Cause::Supervisor),
        false => find_program("oarlock", environment.search_path(), Path::new("/"))
            .ok_or(Cause::NoSupervisor),
    }
}

#[derive(Default)]
pub struct Supervisors(Mutex<Connections>);

#[derive(Default)]
struct Connections {
    idle: Vec<Channel>,
    /// This one was made before the job was known, with the input that the job needs.
    forked: Option<os::Stream>,
    /// These are held open so that their jobs do not count as forgotten, and can be reached
    /// without the store.
    attended: HashMap<String, Attended>,
    /// These are the latest jobs that ended with no record.
    unstored: VecDeque<Status>,
}

pub struct Attended {
    pub channel: Channel,
    /// The supervisor has had this many queries on the channel.
    pub queries: u64,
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

    /// Sets an idle supervisor aside for a call, so that it checks its sandbox while the call is judged.
    pub fn reserve(&self, input: &Input) -> Option<Channel> {
        let mut idle = (*input != Input::Inherited).then(|| self.lock().idle.pop())??;
        // One that is gone shows when it is handed the plan.
        let _ = idle.send(&Order::Expect);
        Some(idle)
    }

    /// Hands a plan to a supervisor, and to another only if that one will never start it.
    pub fn assign(
        &self,
        plan: Plan,
        reserved: Option<Channel>,
        store: &Store,
        environment: &Environment,
    ) -> Result<Channel, Cause> {
        let needs_our_input = plan.input == Input::Inherited;
        let mut order = Order::Start(Box::new(plan));
        if let Some(idle) = reserved {
            match hand_over(idle, &mut order, environment, IDLE_HANDOVER) {
                Some(channel) => return Ok(channel),
                // What ended or suspended that one has probably met the others too.
                None => self.lock().idle.clear(),
            }
        }
        for _ in 0..MOST_STARTS {
            let forked = self.lock().forked.take();
            let new = start(forked, needs_our_input, store, environment)?;
            if let Some(channel) = hand_over(new, &mut order, environment, NEW_HANDOVER) {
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

    pub fn attend(&self, id: &str, attended: Attended) {
        self.lock().attended.insert(id.to_owned(), attended);
    }

    /// Takes back the connection that started a job, for when the store does not lead to it.
    pub fn reclaim(&self, id: &str) -> Option<Attended> {
        self.lock().attended.remove(id)
    }

    /// Lists the jobs that we know of without the store.
    pub fn own_ids(&self) -> Vec<String> {
        let all = self.lock();
        let ended = all.unstored.iter().map(|status| &status.whole.id);
        all.attended.keys().chain(ended).cloned().collect()
    }

    pub fn keep_unstored(&self, status: Status) {
        let unstored = &mut self.lock().unstored;
        unstored.retain(|other| other.whole.id != status.whole.id);
        unstored.truncate(MOST_UNSTORED - 1);
        unstored.push_front(status);
    }

    pub fn unstored(&self, id: &str) -> Option<Status> {
        let all = self.lock();
        all.unstored.iter().find(|it| it.whole.id == id).cloned()
    }

    /// Frees the descriptors that were held for jobs which are over.
    pub fn drop_ended(&self) {
        let has_ended = |_: &String, it: &mut Attended| it.channel.has_closed();
        let ended = Vec::from_iter(self.lock().attended.extract_if(has_ended));
        for (_, Attended { mut channel, .. }) in ended {
            let reports = std::iter::from_fn(|| channel.take_report()?.ok());
            if let Some(last) = reports.last().filter(|it| it.status.is_over) {
                self.keep_unstored(last.status.into_owned());
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Connections> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives the channel back if its supervisor has taken the plan in `order`.
fn hand_over(
    mut channel: Channel,
    order: &mut Order,
    environment: &Environment,
    limit: Duration,
) -> Option<Channel> {
    let start_by = SystemTime::now() + limit;
    if let Order::Start(plan) = order {
        debug!("handing {} to a supervisor", plan.id);
        plan.start_by = start_by;
        if let Some(layout) = &plan.sandbox
            && (channel.layout.replace(Arc::clone(layout)))
                .is_none_or(|known| !Arc::ptr_eq(&known, layout))
        {
            let layout = Order::Layout(Box::new(Layout::clone(layout)));
            channel.send(&layout).ok()?;
            let person = environment
                .all()
                .map(|(name, it)| (name.clone(), it.clone()));
            channel.send(&Order::Person(person.collect())).ok()?;
        }
    }
    channel.send(order).ok()?;
    channel.flush_by(Instant::now() + limit).ok()?;
    channel.await_acknowledgement(start_by).ok()?;
    Some(channel)
}

fn start(
    forked: Option<os::Stream>,
    passes_input: bool,
    store: &Store,
    environment: &Environment,
) -> Result<Channel, Cause> {
    // On a full disk the command may be the one that makes room.
    if let Err(source) = store.create()
        && !os::is_disk_full(&source)
    {
        let path = store.root().to_owned();
        return Err(Cause::StateDir { path, source });
    }
    if let Some(forked) = forked {
        return Channel::new(forked).map_err(Cause::Supervisor);
    }
    let program = own_program(environment)?;
    os::start_detached(&program, SUPERVISE, passes_input)
        .and_then(Channel::new)
        .map_err(|error| match error.kind() {
            std::io::ErrorKind::Unsupported => Cause::OtherRelease(program),
            _ => Cause::Supervisor(error),
        })
}
