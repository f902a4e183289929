//! A supervisor: a detached copy of the program that owns one job at a time.
//!
//! It takes a plan over the `wire`, runs it (`run`, `step`, `process`), stores what it prints
//! (`journal`), answers `callers`, and tells each `observer` of the job's start, events and end.

mod callers;
mod journal;
mod observer;
mod probe;
pub mod process;
mod recorder;
mod run;
mod step;
mod typing;
pub mod wire;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use crate::gateway::Gateway;
use crate::gateway::logins::Door;
use crate::os::{self, ChildEvents, Interrupt, Pollable, Ready};
use crate::sandbox::{Layout, Watch};
use crate::store::{debug, debug_log};
pub use observer::{JobEvent, Observer, Observers};
pub use probe::{GitProbe, probe_if_asked};
pub use recorder::Recorder;
use run::Run;
use step::Active;
use wire::{Channel, Order, Plan};

const READ_BYTES: usize = 256 * 1024;

/// A check of the sandbox that was made while its call was judged stands for this long.
const CHECK_STANDS: Duration = Duration::from_millis(1);
/// The reply to the last job goes first, since confining a child keeps a core busy.
const REPLY_TIME: Duration = Duration::from_micros(300);

/// The status of a binary that is asked to supervise for another release.
const OTHER_RELEASE: i32 = 2;

/// If this process was started as a supervisor, acts as one and gives the status to exit with.
pub fn supervise_if_asked(observers: Observers) -> Option<i32> {
    #[cfg(target_os = "macos")]
    if let Some(status) = os::launch_if_asked() {
        return Some(status);
    }
    let argument = std::env::args_os().nth(1)?;
    if argument != wire::SUPERVISE {
        let is_asked = argument.as_encoded_bytes().starts_with(b"--supervise-v");
        return is_asked.then_some(OTHER_RELEASE);
    }
    let served = os::detach().and_then(|starter| serve(starter, observers, true));
    Some(i32::from(served.is_err()))
}

/// Acts as the supervisor of one job, in a copy that [`os::fork_detached`] made.
pub fn supervise_once(starter: os::Stream, observers: Observers) -> io::Result<()> {
    serve(starter, observers, false)
}

/// What lasts from one job to the next.
struct Supervisor {
    takes_more_jobs: bool,
    observers: Observers,
    children: ChildEvents,
    termination: Interrupt,
    buffer: Vec<u8>,
    confiner: os::Confiner,
    layout: Option<Arc<Layout>>,
    last_watch: Option<Watch>,
    checked_at: Option<Instant>,
    person: Vec<(String, String)>,
    door: Option<Door>,
}

fn serve(starter: os::Stream, observers: Observers, takes_more_jobs: bool) -> io::Result<()> {
    debug_log::catch_panics();
    let mut starter = Some(Channel::new(starter)?);
    os::survive_file_size_limit();
    let mut supervisor = Supervisor {
        takes_more_jobs,
        observers,
        children: ChildEvents::new()?,
        termination: Interrupt::on_termination()?,
        buffer: vec![0; READ_BYTES],
        confiner: os::Confiner::default(),
        layout: None,
        last_watch: None,
        checked_at: None,
        person: Vec::new(),
        door: None,
    };
    while let Some(mut channel) = starter {
        let Some(plan) = supervisor.next_plan(&mut channel) else {
            break;
        };
        starter = Run::new(&plan, channel, &mut supervisor).finish();
    }
    supervisor.door = None;
    crate::gateway::finish_sending();
    Ok(())
}

impl Supervisor {
    fn start_step(
        &mut self,
        plan: &Plan,
        index: usize,
        gateway: Option<&mut Gateway>,
    ) -> io::Result<Active> {
        if self
            .checked_at
            .is_some_and(|at| at.elapsed() > CHECK_STANDS)
        {
            self.forget_check();
        }
        let started = Active::start(
            plan,
            index,
            &mut self.confiner,
            &mut self.last_watch,
            (gateway, self.door.as_ref()),
            &self.person,
        );
        self.confiner.stand_down();
        self.forget_check();
        started
    }

    /// Looks whether the last sandbox still fits the files.
    fn check_ahead(&mut self) {
        self.checked_at = Some(Instant::now());
        self.last_watch.iter_mut().for_each(Watch::check_ahead);
        self.confiner.check_ahead();
    }

    fn forget_check(&mut self) {
        self.checked_at = None;
        self.last_watch.iter_mut().for_each(Watch::forget_check);
        self.confiner.forget_check();
    }

    /// Without a door, a job's tools get no stand-ins.
    fn open_door(&mut self, plan: &Plan) {
        let directory = plan.sandbox.as_ref().and_then(|it| it.logins.as_deref());
        self.door = directory.and_then(|directory| {
            let open = || Door::open(directory, &plan.own_program()?).ok();
            self.door
                .take()
                .filter(|it| it.is_open_in(directory))
                .or_else(open)
        });
    }

    fn next_plan(&mut self, starter: &mut Channel) -> Option<Box<Plan>> {
        let mut rested = Some(Instant::now() + REPLY_TIME);
        while !self.termination.is_raised() {
            match starter.take_order() {
                Some(Order::Expect) => self.check_ahead(),
                Some(Order::Layout(layout)) => {
                    self.layout = Some(Arc::from(layout));
                    // The caller may have made its directories since the check.
                    self.forget_check();
                }
                Some(Order::Person(variables)) => self.person = variables,
                Some(Order::Start(mut plan)) => {
                    debug_log::direct(plan.store.root(), plan.keeps_debug_log);
                    if plan.is_confined {
                        plan.sandbox = Some(self.layout.clone()?);
                    }
                    starter.acknowledge();
                    // The clock is read afterwards, since we may have been suspended on the way.
                    if SystemTime::now() >= plan.start_by && starter.await_confirmation().is_err() {
                        debug!("supervisor: {} came too late, and is not run", plan.id);
                        return None;
                    }
                    self.open_door(&plan);
                    return Some(plan);
                }
                // The starter let go as the last job ended, and will bring no other.
                Some(Order::Leave) => return None,
                // It crossed the last job's final report.
                Some(_) => {}
                None if rested.take_if(|at| *at <= Instant::now()).is_some() => {
                    self.confiner.stand_by()
                }
                None => {
                    let sources = [starter.descriptor(), self.termination.as_fd()];
                    os::wait_for_any(&sources.map(|source| (source, Ready::ToRead)), rested);
                    starter.fill().ok()?;
                }
            }
        }
        None
    }
}
