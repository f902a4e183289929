//! Turning this program into a supervisor, with the observers that every job gets.

use crate::approval::{Anomalies, Gatekeeper, Holder};
use crate::os;
use crate::supervisor::wire::Plan;
use crate::supervisor::{self, Observer, Recorder};

/// If this process was started as a supervisor or one of its helpers, acts as one and gives the status to exit with.
pub fn supervise_if_asked() -> Option<i32> {
    #[cfg(target_os = "linux")]
    if let Some(status) = crate::history::keep_if_asked() {
        return Some(status);
    }
    super::pool::use_own_executable();
    supervisor::probe_if_asked()
        .or_else(supervisor::process::feed_if_asked)
        .or_else(crate::gateway::logins::act_if_asked)
        .or_else(crate::approval::notify_if_asked)
        .or_else(|| supervisor::supervise_if_asked(observers))
}

/// Forks a supervisor for one job, which saves loading the program twice. Call it before anything else.
pub fn fork_supervisor(passes_input: bool) -> Option<os::Stream> {
    os::fork_detached(passes_input, |starter| {
        supervisor::supervise_once(starter, observers)
    })
}

fn observers(_: &Plan) -> Vec<Box<dyn Observer>> {
    vec![
        Box::new(Anomalies::default()),
        Box::new(Gatekeeper),
        // History records the job as it is once changes were held back.
        Box::new(Holder::default()),
        Box::new(Recorder::default()),
    ]
}
