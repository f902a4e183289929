//! One job from start to end: the loop that waits for anything to happen, and answers callers.

mod gateway;
mod guarding;
mod holding;
mod steps;
mod stopping;

use std::time::Instant;

use super::Supervisor;
use super::callers::{Caller, Progress};
use super::journal::Journal;
use super::observer::{JobEvent, Observer, Tracer};
use super::step::Active;
use crate::gateway::Gateway;
use crate::gateway::logins::Door;
use crate::os::{self, Pollable, Ready, Reaped};
use crate::store::{Leftover, Notice, Status, StopCause};
use crate::supervisor::process::Input;
use crate::supervisor::process::tree::{self, Stop};
use crate::supervisor::wire::Plan;
use crate::supervisor::wire::{Channel, Order};

const MOST_LEFTOVERS: usize = 50;

pub struct Run<'a> {
    plan: &'a Plan,
    supervisor: &'a mut Supervisor,
    status: Status,
    journal: Journal<'a>,
    callers: Vec<Caller>,
    active: Vec<Active>,
    started: Instant,
    step_changes: u64,
    has_children: bool,
    /// Its id is in someone's hands, so its record must outlast a power cut.
    is_backgrounded: bool,
    runs_beside_host: bool,
    unattended_since: Option<Instant>,
    stop: Option<Stop>,
    is_stopped: bool,
    /// Callers know that the command has ended, though its processes have not.
    has_reported_end: bool,
    observers: Vec<Box<dyn Observer>>,
    next_count: Option<Instant>,
    neighbours: Option<os::Neighbours>,
    gateway: Option<Gateway>,
}

/// What a descriptor in the poll stands for.
#[derive(Clone, Copy)]
enum Source {
    Output { active: usize, stream: usize },
    Keyboard(usize),
    Call(usize),
    Children,
    Termination,
    Connection,
    Caller(usize),
    Observer,
    Gateway,
    StandIn,
}

impl<'a> Run<'a> {
    pub fn new(plan: &'a Plan, starter: Channel, supervisor: &'a mut Supervisor) -> Self {
        let mut observers = (supervisor.observers)(plan);
        observers.push(Box::new(Tracer));
        Self {
            plan,
            supervisor,
            status: Status {
                supervisor: Some(std::process::id().cast_signed()),
                ..plan.first_status()
            },
            journal: Journal::new(plan),
            callers: vec![Caller::new(starter, true)],
            active: Vec::new(),
            started: Instant::now(),
            step_changes: 0,
            has_children: false,
            is_backgrounded: false,
            runs_beside_host: false,
            unattended_since: None,
            stop: None,
            is_stopped: false,
            has_reported_end: false,
            observers,
            next_count: None,
            neighbours: guarding::join_neighbours(plan),
            gateway: None,
        }
    }

    /// Runs the job until no process is left. Gives back the starter's channel to be reused.
    pub fn finish(mut self) -> Option<Channel> {
        if self.plan.is_graph {
            self.supervisor.confiner.stand_down();
        }
        for observer in &mut self.observers {
            observer.on_start(self.plan, &mut self.status);
        }
        if self.lists_hosts() {
            self.gateway = self.open_gateway();
        }
        // The command loads while its files are made.
        let (is_lone, is_held) = (!self.plan.is_graph, self.is_held());
        let mut first = (is_lone && !is_held).then(|| {
            self.supervisor
                .start_step(self.plan, 0, self.gateway.as_mut())
        });
        if let Err(error) = self.journal.open(&self.status) {
            self.status.note(Notice::NotStored {
                directory: self.plan.store.root().to_owned(),
                error: error.to_string(),
            });
        }
        if is_held && self.hold_start() && is_lone {
            first = Some(
                self.supervisor
                    .start_step(self.plan, 0, self.gateway.as_mut()),
            );
        }
        if let Some(first) = first {
            self.take_on(0, first);
        }
        loop {
            self.take_orders();
            self.enforce_process_limit();
            self.enforce_limits();
            self.advance_steps();
            if !self.status.whole.state.is_live() && (!self.has_children || self.is_stopped) {
                return self.close();
            }
            if !self.status.whole.state.is_live() && !self.has_reported_end {
                self.end_in_turn(|it, plan, status| {
                    _ = it.on_event(plan, JobEvent::LeftRunning, status)
                });
                self.has_reported_end = true;
                self.measure();
                self.journal.save(&self.status, self.is_backgrounded);
                continue;
            }
            self.report();
            self.await_events(self.next_look());
        }
    }

    /// Tells every observer, and stops the job if one of them asks for that.
    fn announce(&mut self, event: JobEvent<'_>) {
        let observers = self.observers.iter_mut();
        let causes = observers.map(|it| it.on_event(self.plan, event, &mut self.status));
        if let Some(cause) = causes.fold(None, Option::or) {
            self.stop(cause);
        }
    }

    fn await_events(&mut self, deadline: Option<Instant>) {
        let mut events = Vec::new();
        for (active, step) in self.active.iter().enumerate() {
            for (stream, source) in step.process.streams() {
                events.push((Source::Output { active, stream }, (source, Ready::ToRead)));
            }
            let calls = step.process.calls.as_ref();
            events
                .extend(calls.map(|calls| (Source::Call(active), (calls.as_fd(), Ready::ToRead))));
            let keyboard = step.process.blocked_keyboard();
            events.extend(keyboard.map(|keys| (Source::Keyboard(active), (keys, Ready::ToWrite))));
        }
        events.push((
            Source::Children,
            (self.supervisor.children.as_fd(), Ready::ToRead),
        ));
        if self.stop.is_none() {
            events.push((
                Source::Termination,
                (self.supervisor.termination.as_fd(), Ready::ToRead),
            ));
        }
        if let Some(listener) = &self.journal.listener {
            events.push((Source::Connection, (listener.as_fd(), Ready::ToRead)));
        }
        let callers = self.callers.iter().enumerate();
        events.extend(callers.map(|(index, caller)| (Source::Caller(index), caller.awaited())));

        let observers = self
            .observers
            .iter()
            .filter_map(|observer| observer.awaited());
        events.extend(observers.map(|source| (Source::Observer, (source, Ready::ToRead))));

        let gateway = self.gateway.as_ref().map(Gateway::descriptor);
        events.extend(gateway.map(|source| (Source::Gateway, (source, Ready::ToRead))));

        let door = self.supervisor.door.as_ref().map(Door::descriptor);
        events.extend(door.map(|source| (Source::StandIn, (source, Ready::ToRead))));

        let (events, wanted): (Vec<Source>, Vec<_>) = events.into_iter().unzip();
        let ready = os::wait_for_any(&wanted, deadline);
        for (event, _) in events
            .into_iter()
            .zip(ready)
            .filter(|&(_, is_ready)| is_ready)
        {
            self.handle(event);
        }
    }

    fn handle(&mut self, event: Source) {
        match event {
            Source::Output { active, stream } => {
                self.active[active].read(stream, &mut self.supervisor.buffer, &mut self.journal);
            }
            Source::Keyboard(active) => self.active[active].process.type_in(&[]),
            Source::Call(active) => self.answer_call(active),
            Source::Children => {
                self.supervisor.children.clear();
                self.reap();
            }
            Source::Termination => self.stop(StopCause::Request),
            Source::Connection => {
                let accepted = self
                    .journal
                    .listener
                    .as_ref()
                    .and_then(|listener| listener.accept().ok());
                let channel = accepted.and_then(|(stream, _)| Channel::new(stream).ok());
                self.callers
                    .extend(channel.map(|channel| Caller::new(channel, false)));
            }
            Source::Caller(index) => self.callers[index].exchange(),
            Source::Observer => {}
            Source::StandIn => self.admit_stand_in(),
            Source::Gateway => self.gateway.iter_mut().for_each(Gateway::hush),
        }
    }

    fn reap(&mut self) {
        self.has_children = loop {
            match os::reap() {
                Reaped::Ended(id, exit) => {
                    let mut running = self.active.iter_mut().filter(|step| step.exit.is_none());
                    if let Some(step) = running.find(|step| step.process.leader == id) {
                        step.note_exit(exit);
                    }
                }
                Reaped::StillRunning => break true,
                Reaped::NoChildren => break false,
            }
        };
    }

    /// A caller that leaves to ask the job's question comes back, so its host does nothing else meanwhile.
    fn note_leaving(&mut self) {
        if self.status.questions.is_empty() && !std::mem::replace(&mut self.runs_beside_host, true)
        {
            self.announce(JobEvent::Backgrounded);
        }
        if !std::mem::replace(&mut self.is_backgrounded, true) {
            self.journal.save(&self.status, true);
        }
    }

    /// Only one step gets a person's keys, since another might echo a password.
    fn take_typed(&mut self, keys: &[u8]) {
        let running = self.active.iter_mut().filter(|step| !step.has_ended);
        let rank = |it: &&mut Active| (it.process.asks_for_password(), it.process.last_activity());
        if let Some(step) = running.max_by_key(rank) {
            step.typist.get_or_insert_default().take(keys);
        }
    }

    fn take_orders(&mut self) {
        for index in 0..self.callers.len() {
            while let Some(order) = self.callers[index].next_order() {
                match order {
                    Order::Input(keys) => self
                        .active
                        .iter_mut()
                        .for_each(|step| step.process.type_in(&keys)),
                    Order::Typed(keys) => self.take_typed(&keys),
                    Order::Signal(signal) => self.signal(signal),
                    Order::Rule(id, ruling) => {
                        self.gateway.iter().for_each(|it| it.desk.rule(&id, ruling));
                    }
                    Order::Return => self.journal.restore(&self.status),
                    Order::Leave => self.note_leaving(),
                    _ => {}
                }
            }
        }
        for step in &mut self.active {
            step.pass_keys_on(&mut self.journal);
        }
        let has_lost_starter = self
            .callers
            .iter()
            .any(|caller| caller.is_starter && caller.is_gone);
        if has_lost_starter && self.plan.tied && self.status.whole.state.is_live() {
            self.stop(StopCause::CallerGone);
        }
        if self.callers.iter().any(|caller| caller.is_attending) {
            self.unattended_since = None;
        }
        self.callers.retain(|caller| !caller.is_gone);
        if !self.callers.iter().any(|caller| caller.is_attending) {
            self.unattended_since.get_or_insert_with(Instant::now);
        }
        if let Some(gateway) = &self.gateway {
            gateway.desk.set_deserted(self.unattended_since.is_some());
        }
    }

    fn progress(&self) -> Progress {
        Progress {
            output_bytes: self.journal.bytes,
            step_changes: self.step_changes,
            questions: self.gateway.as_ref().map_or(0, |it| it.desk.questions()),
            has_ended: !self.status.whole.state.is_live(),
        }
    }

    fn report(&mut self) {
        let now = self.progress();
        if !self.callers.iter().any(|caller| caller.is_due(now)) {
            return;
        }
        self.journal.release();
        self.measure();
        if now.has_ended {
            self.list_leftovers();
        } else if self.callers.iter().any(Caller::has_asked) {
            let takes_input = matches!(self.plan.input, Input::Terminal(_) | Input::Inherited);
            self.status.awaits_input =
                takes_input && self.active.iter().any(|step| step.process.awaits_input());
            self.status.awaits_password = self.status.awaits_input
                && self.active.iter().any(|it| it.process.asks_for_password());
        }
        if self.callers.iter().any(Caller::has_asked) {
            let serving = os::serving(&tree::descendants());
            self.status.ports.extend(serving.ports);
            self.status.watches_files = serving.watches_files;
        }
        self.status.can_be_joined = self.status.has_terminal;
        for caller in self.callers.iter_mut().filter(|caller| caller.is_due(now)) {
            caller.report(&self.status, now, false);
        }
        (self.status.awaits_input, self.status.watches_files) = (false, false);
        (self.status.awaits_password, self.status.can_be_joined) = (false, false);
        self.status.ports.clear();
    }

    fn measure(&mut self) {
        if let Some(gateway) = &self.gateway {
            gateway.desk.describe(&mut self.status);
        }
        self.journal.measure(&mut self.status);
        if self.status.whole.state.is_live() {
            self.status.whole.duration_ms = self.started.elapsed().as_millis() as u64;
        }
        for active in self.active.iter().filter(|active| !active.has_ended) {
            if let Some(step) = self.status.steps.get_mut(active.index) {
                step.duration_ms = active.started.elapsed().as_millis() as u64;
            }
        }
    }

    fn list_leftovers(&mut self) {
        let processes = tree::descendants().into_iter().take(MOST_LEFTOVERS);
        let leftovers = processes.map(|process| Leftover {
            id: process.id,
            name: process.name,
        });
        self.status.left_running = leftovers.collect();
    }

    /// The starter hears first, since it is waiting. Anyone else reads the record.
    fn close(mut self) -> Option<Channel> {
        for active in 0..self.active.len() {
            self.active[active].drain(&mut self.supervisor.buffer, &mut self.journal);
        }
        self.gateway.iter().for_each(|it| it.desk.close());
        self.measure();
        self.status.left_running.clear();
        if self.has_children {
            self.list_leftovers();
        }
        self.end_in_turn(|it, plan, status| it.on_end(plan, status));
        self.status.is_over = true;

        let is_sweep_due = self.journal.is_sweep_due();
        let is_reusable = !(self.has_children
            || is_sweep_due
            || !self.supervisor.takes_more_jobs
            || self.plan.input == Input::Inherited
            || self.supervisor.termination.is_raised());
        let now = self.progress();
        for caller in &mut self.callers {
            caller.report(&self.status, now, is_reusable);
        }
        self.journal.save(&self.status, self.is_backgrounded);
        if self.is_backgrounded && !self.journal.is_stored() {
            for caller in &mut self.callers {
                caller.report_unstored_end(&self.status);
            }
        }
        self.journal.sign_off();
        let mut channels: Vec<Channel> =
            self.callers.into_iter().filter_map(Caller::part).collect();
        channels.retain(|_| is_reusable);
        if is_sweep_due {
            let _ = self.plan.store.sweep(&self.plan.quota, &self.plan.id);
            self.plan.sandbox.iter().for_each(|it| it.sweep_temporary());
            self.supervisor.door.iter().for_each(Door::sweep);
        }
        channels.pop()
    }
}
