//! The benchmark's rows. To add one, write a function and list it in [`ALL`].
//!
//! A row gets a fresh [`Scratch`] and checks every reply, so that a wrong answer is never timed.

mod build;
#[cfg(unix)]
mod console;
mod graph;
mod history;
mod large_output;
mod latency;
mod logins;
mod nested;
mod network;
mod start;
mod stored_jobs;
mod verdict;
mod view;

use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::Scratch;

type Measure = fn(&Scratch, &Peers) -> Result<Vec<Figure>>;

pub const ALL: &[(&str, Measure)] = &[
    ("call-literal", latency::literal_call),
    ("call-pipeline", latency::pipeline_call),
    ("cli", latency::command_line),
    ("hook", latency::hook),
    ("start", start::to_tools),
    ("many-lines", large_output::many_lines),
    ("throughput", large_output::throughput),
    ("graph", graph::wide),
    ("stored-jobs", stored_jobs::many_against_few),
    #[cfg(unix)]
    ("console", console::new_job_and_flood),
    ("history-large", history::large),
    ("history-huge", history::huge),
    ("build", build::in_parallel),
    ("nested", nested::many_against_one),
    ("network-call", network::call),
    ("network-hosts", network::traffic),
    ("clone", logins::clone),
    ("verdict", verdict::per_command),
    ("verdict-limit", verdict::beyond_limits),
    ("view", view::log),
];

/// The wait is longer than any row's job takes, so that a slow machine still gets the finished
/// reply.
const WAIT_SECONDS: u64 = 600;
