//! A step that has started, until it has ended and nothing can write to its streams any more.

use std::io;
use std::time::{Duration, Instant};

use super::journal::Journal;
use super::typing::Typist;
use crate::gateway::logins::{self, Door};
use crate::gateway::{Gateway, Step};
use crate::os::{CallWatch, Confiner, Exit, Network};
use crate::sandbox::Watch;
use crate::supervisor::process::tree::{self, Stop};
use crate::supervisor::process::{Input, Launch, Running, STREAMS, UNFILTERED_STREAM};
use crate::supervisor::wire::Plan;

/// How long output is awaited after the shell exits, if something else holds its pipe.
const DRAIN: Duration = Duration::from_millis(100);
/// This many reads are enough to empty the largest pipe, and few enough to get past a writer that
/// never stops.
const LAST_READS: usize = 32;
const OFFLINE: &str = "it ran with the network off, since a list of hosts cannot be enforced here: see `oarlock doctor`";

pub struct Active {
    pub index: usize,
    pub process: Running,
    pub started: Instant,
    pub exit: Option<Exit>,
    pub has_ended: bool,
    pub watch: Option<Watch>,
    pub has_mounts: bool,
    pub shortfall: Option<String>,
    /// A step has one once a person has typed into it.
    pub typist: Option<Typist>,
    marker: String,
    deadline: Option<Instant>,
    drained_by: Option<Instant>,
    stop: Option<Stop>,
    is_stopped: bool,
}

impl Active {
    pub fn start(
        plan: &Plan,
        index: usize,
        confiner: &mut Confiner,
        last: &mut Option<Watch>,
        (gateway, door): (Option<&mut Gateway>, Option<&Door>),
        person: &[(String, String)],
    ) -> io::Result<Self> {
        let step = &plan.steps[index];
        let layout = plan.sandbox.as_ref().filter(|_| !step.is_own);
        let has_history = plan.recording.notices_changes();
        let watch = layout.and_then(|layout| {
            layout.confine(step.permit.needs(), step.permit.cwd(), has_history, last)
        });
        let sandbox = watch
            .as_ref()
            .map(|watch| confiner.ready_sandbox(watch.confinement()))
            .transpose();
        let sandbox = sandbox.map_err(|error| {
            io::Error::other(format!("the sandbox failed: {error}. Run `oarlock doctor`"))
        })?;
        let marker = match plan.is_graph {
            true => format!("{}.{}", plan.id, index + 1),
            false => plan.id.clone(),
        };
        let started = Instant::now();
        let granted = plan
            .sandbox
            .as_ref()
            .map(|layout| layout.granted_variables(step.permit.needs()));
        let network = watch.as_ref().map(|watch| watch.confinement().network);
        let is_listed = network == Some(Network::Listed);
        let gateway_env = gateway
            .zip(network)
            .map(|(it, network)| it.variables(network));
        let mut gateway_env = gateway_env.transpose()?.unwrap_or_default();
        let given = plan.env.iter().chain(step.permit.env());
        gateway_env.extend(crate::sandbox::ipv4_variables(
            crate::os::FAMILY,
            network,
            given,
        ));
        if let (Some(network), Some(door)) = (network, door)
            && !step.permit.is_declared()
        {
            let step = Step {
                network,
                person,
                variables: &Vec::from_iter(plan.env.iter().chain(step.permit.env())),
            };
            gateway_env.extend(logins::variables(&step, door));
        }
        let launch = Launch {
            is_withheld: &|name, value| {
                is_listed && plan.gateway.proxies.are_given_away_by(name, value)
            },
            gateway_env: &gateway_env,
            permit: &step.permit,
            env: &plan.env,
            exact_values: &plan.exact_values,
            sandbox_env: &granted.unwrap_or_default(),
            marker: &marker,
            is_own: step.is_own,
            input: match step.permit.is_declared() {
                true => &Input::Closed,
                false => &plan.input,
            },
            splits_streams: plan.splits_streams,
            ending: plan.ending,
            own_program: &|| plan.own_program(),
            sandbox,
        };
        let process = launch.start()?;
        let is_held = process.calls.as_ref().is_some_and(CallWatch::lists_hosts);
        let is_offline = is_listed && !is_held && cfg!(target_os = "linux");
        Ok(Self {
            index,
            process,
            started,
            exit: None,
            has_ended: false,
            watch,
            has_mounts: sandbox.is_some_and(|sandbox| sandbox.has_mounts()),
            shortfall: (is_offline.then(|| OFFLINE.to_owned()))
                .or(sandbox.and_then(|sandbox| sandbox.shortfall.clone())),
            typist: None,
            marker,
            // A lone command's limit is its job's, and so covers what it leaves behind.
            deadline: step
                .timeout
                .filter(|_| plan.is_graph)
                .and_then(|limit| started.checked_add(limit)),
            drained_by: None,
            stop: None,
            is_stopped: false,
        })
    }

    pub fn note_exit(&mut self, exit: Exit) {
        self.exit = Some(exit);
        self.deadline = None;
        self.drained_by = Some(Instant::now() + DRAIN);
    }

    /// Stops the step's processes once it is overdue. Returns true at the moment when that begins.
    pub fn enforce_deadline(&mut self, grace: Duration) -> bool {
        let is_overdue = self
            .deadline
            .take_if(|deadline| *deadline <= Instant::now())
            .is_some();
        if is_overdue {
            self.stop = Some(Stop::new(grace));
        }
        let find = || tree::of_step(self.process.leader, &self.marker);
        self.is_stopped |= self.stop.take_if(|stop| stop.advance(find)).is_some();
        is_overdue
    }

    pub fn is_silent_for_good(&self) -> bool {
        (self.process.streams()).all(|(stream, _)| stream == UNFILTERED_STREAM)
    }

    /// Says whether the step's command is done, and what that printed has had time to arrive.
    pub fn is_done(&mut self) -> bool {
        self.drained_by.take_if(|limit| *limit <= Instant::now());
        let is_drained = self.drained_by.is_none() || self.is_silent_for_good();
        self.is_stopped || (self.exit.is_some() && self.stop.is_none() && is_drained)
    }

    pub fn next_look(&self) -> Option<Instant> {
        let moments = [
            self.deadline,
            self.drained_by,
            self.typist.as_ref().and_then(Typist::next_look),
            self.stop.as_ref().map(Stop::next_look),
        ];
        moments
            .into_iter()
            .flatten()
            .min()
            .filter(|_| !self.has_ended)
    }

    pub fn read(&mut self, stream: usize, buffer: &mut [u8], journal: &mut Journal<'_>) -> bool {
        let bytes = self.process.read(stream, buffer);
        if let Some(typist) = self.typist.as_mut().filter(|_| !bytes.is_empty()) {
            typist.see(bytes);
            journal.mask_typed(self.index, typist.secrets());
        }
        journal.append(self.index, stream, bytes);
        !bytes.is_empty()
    }

    /// Types those of a person's keys that are due. A secret is known before the program has it.
    pub fn pass_keys_on(&mut self, journal: &mut Journal<'_>) {
        if let Some(typist) = self.typist.as_mut().filter(|it| it.has_keys())
            && let Some(modes) = self.process.modes()
        {
            let keys = typist.due_keys(modes);
            journal.mask_typed(self.index, typist.secrets());
            self.process.type_in(&keys);
        }
    }

    pub fn drain(&mut self, buffer: &mut [u8], journal: &mut Journal<'_>) {
        for stream in 0..STREAMS {
            for _ in 0..LAST_READS {
                if !self.read(stream, buffer, journal) {
                    break;
                }
            }
        }
        journal.flush(self.index);
    }
}
