//! `oarlock top`: the console.
//!
//! One thread owns the [`Board`] and draws it. All that can block runs on another thread and sends
//! a [`Message`], so a key is never kept waiting, and with no message and no running job nothing wakes.

mod actions;
mod board;
mod draw;
mod keys;
mod listing;
mod pane;
mod terminal;
mod text;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use ratatui::crossterm::event::Event;

use super::args::Global;
use super::{Failure, foreground};
use crate::engine::{Engine, Status};
use crate::os::{self, Interrupt, Pollable, Ready};
use crate::reply::FrontDoor;
use actions::{Action, Report};
use board::Board;
use keys::Intent;
use terminal::Terminal;

/// The supervisors of running jobs are asked this often for what no file tells, such as ports.
const PROBE_INTERVAL: Duration = Duration::from_secs(1);
const HANGUP: i32 = 1;

const EXAMPLES: &str = "\
Examples:
  oarlock top

Keys:
  Up, Down       Choose a question or a job
  y, a, n        Approve the question once, approve it always, or decline it
  Tab            Show the job's output, changes or details
  s, u, t        Stop the job, undo its changes, or attach to its terminal
  q              Quit. Jobs go on";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {}

enum Message {
    /// These events came together. The terminal is not read again until the sender is dropped.
    Input(Vec<Event>, Sender<()>),
    Listed(listing::Listing),
    Probed(Vec<Status>),
    Loaded(Box<pane::Loaded>),
    Done(Report),
    Ended(Result<ExitCode, Box<Failure>>),
}

/// Every thread works with this.
struct Context {
    engine: Engine,
    global: Global,
    messages: Sender<Message>,
}

impl Context {
    /// Does `work` on a thread of its own, and sends what it gives.
    fn start(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Option<Message> + Send + 'static,
    ) -> Result<JoinHandle<()>, Failure> {
        let context = Arc::clone(self);
        let run = move || _ = work(&context).and_then(|it| context.messages.send(it).ok());
        thread::Builder::new().spawn(run).map_err(Failure::Console)
    }
}

pub(super) fn run(global: &Global) -> Result<ExitCode, Failure> {
    // This only explains. The sandbox is what keeps a job from the questions.
    if std::env::var_os(os::JOB_VARIABLE).is_some() {
        return Err(Failure::Usage(
            "the console is for a person, and a job cannot use it. Run it in a terminal of your own",
        ));
    }
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if is_dumb || !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(Failure::Usage(
            "the console needs a terminal. In a script, `oarlock ps` lists jobs and `oarlock approve` lists questions",
        ));
    }
    let (messages, inbox) = mpsc::channel();
    let context = Arc::new(Context {
        engine: global.engine()?,
        global: global.clone(),
        messages,
    });
    let interrupt = Interrupt::on_termination().map_err(Failure::Console)?;
    let ended_by = |signal| Some(Message::Ended(Ok(foreground::exit_code_for(signal)?)));
    context.start(move |_| {
        while !interrupt.is_raised() {
            os::wait_for_any(&[(interrupt.as_fd(), Ready::ToRead)], None);
        }
        ended_by(interrupt.signal()?)
    })?;
    context.start(move |_| os::await_hangup().then_some(HANGUP).and_then(ended_by))?;
    context.start(listing::watch)?;
    let mut console = Console {
        terminal: Terminal::open().map_err(Failure::Console)?,
        board: Board::new(),
        next_probe: Some(Instant::now()),
        actions: Vec::new(),
        context,
    };
    console.context.start(terminal::read)?;
    let ending = console.serve(&inbox);
    drop(console.terminal);
    // An undo would be cut short if we ended before it.
    if console.actions.iter().any(|it| !it.is_finished()) {
        super::print::note("Waiting for the last stop or undo to finish…");
    }
    console.actions.into_iter().for_each(|it| drop(it.join()));
    ending
}

struct Console {
    context: Arc<Context>,
    terminal: Terminal,
    board: Board,
    /// This is absent while a probe is under way.
    next_probe: Option<Instant>,
    actions: Vec<JoinHandle<()>>,
}

impl Console {
    fn serve(&mut self, inbox: &mpsc::Receiver<Message>) -> Result<ExitCode, Failure> {
        loop {
            let now = Instant::now();
            let (probe, load) = (self.probe(now)?, self.load(now)?);
            let drawn = self.terminal.draw(|it| draw::all(it, &mut self.board));
            drawn.map_err(Failure::Console)?;
            let wake = [
                probe,
                load,
                Some(self.board.armed_at).filter(|&at| at > now),
            ];
            let first = match wake.into_iter().flatten().min() {
                Some(at) => (inbox.recv_timeout(at.saturating_duration_since(Instant::now()))).ok(),
                None => inbox.recv().ok(),
            };
            for message in first.into_iter().chain(inbox.try_iter()) {
                if let Some(code) = self.take(message)? {
                    return Ok(code);
                }
            }
        }
    }

    /// Starts a probe if one is due, or says when one will be.
    fn probe(&mut self, now: Instant) -> Result<Option<Instant>, Failure> {
        let ids = self.board.unfinished_ids();
        if ids.is_empty() {
            return Ok(None);
        } else if self.next_probe.take_if(|at| *at <= now).is_some() {
            (self.context).start(move |it| Some(Message::Probed(listing::probe(it, &ids))))?;
        }
        Ok(self.next_probe)
    }

    /// Does the same for what the pane shows.
    fn load(&mut self, now: Instant) -> Result<Option<Instant>, Failure> {
        let Some(job) = self.board.shown_job().cloned() else {
            return Ok(None);
        };
        if let Some(order) = self.board.pane.order(job, now) {
            (self.context).start(move |it| Some(Message::Loaded(order.load(it).into())))?;
        }
        Ok(self.board.pane.next_load())
    }

    /// Gives an exit status when it is time to leave.
    fn take(&mut self, message: Message) -> Result<Option<ExitCode>, Failure> {
        match message {
            Message::Input(events, _reading_waits) => match keys::press(&mut self.board, &events) {
                Some(Intent::Quit) => return Ok(Some(ExitCode::SUCCESS)),
                Some(Intent::Attach(id)) => self.attach(&id)?,
                Some(Intent::Act(action)) => self.act(action)?,
                None => {}
            },
            Message::Listed(listing) => self.board.list(listing),
            Message::Probed(jobs) => {
                self.board.update(jobs);
                self.next_probe = Some(Instant::now() + PROBE_INTERVAL);
            }
            Message::Loaded(loaded) => self.board.pane.fill(*loaded),
            Message::Done(report) => self.board.hear(report),
            Message::Ended(ending) => return ending.map(Some).map_err(|it| *it),
        }
        Ok(None)
    }

    fn act(&mut self, action: Action) -> Result<(), Failure> {
        self.board.remark = action.progress();
        self.actions.retain(|it| !it.is_finished());
        let work = move |it: &Context| Some(Message::Done(action.perform(it)));
        self.actions.push(self.context.start(work)?);
        Ok(())
    }

    fn attach(&mut self, id: &str) -> Result<(), Failure> {
        let join = || super::attach::join(&self.context.engine, id);
        self.board.remark = match self.terminal.lend(join).map_err(Failure::Console)? {
            Ok(_) => format!("Back from {id}."),
            Err(failure) => explain(&failure),
        };
        // What is still being typed was meant for the job.
        self.board.disarm();
        Ok(())
    }
}

fn explain(failure: &Failure) -> String {
    match failure {
        Failure::Engine(error) => FrontDoor::COMMAND_LINE.explain(error),
        other => other.to_string(),
    }
}
