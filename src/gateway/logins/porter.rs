//! The process that serves one stand-in's request, as the person and with no sandbox.
//!
//! Nothing that a job can write may decide what it runs: not the workspace, not a directory on `PATH`.

use std::io::{self, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use super::wire::{self, DeskCall, Opening};
use crate::gateway::{Briefing, Need};
use crate::os;
use crate::store::Withholding;

pub const ARGUMENT: &str = "--porter-v1";

pub struct Porter {
    /// This is the socket to the stand-in.
    pub job: os::Stream,
    pub briefing: Briefing,
    supervisor: os::Stream,
    answers: Receiver<Result<(), Withholding>>,
}

pub fn act() -> io::Result<()> {
    let supervisor = os::detach()?;
    let job = os::Stream::from(os::take_input()?);
    os::lead_group()?;
    let mut orders = BufReader::new(supervisor.try_clone()?);
    let briefing = wire::read(&mut orders)?;
    let (sender, answers) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        while wire::read(&mut orders).is_ok_and(|answer| sender.send(answer).is_ok()) {}
        // The job is over, and what we started for it must not run on.
        os::end_own_group();
    })?;
    let Opening { login, request } = wire::read(&job)?;
    let login = super::find(login).ok_or(io::ErrorKind::InvalidInput)?;
    let mut porter = Porter {
        job,
        briefing,
        supervisor,
        answers,
    };
    let served = (login.outside)(&mut porter, request);
    os::end_own_group();
    served
}

impl Porter {
    /// Blocks until the job has what it needs, or is refused it. The job's reply tells of a refusal.
    pub fn obtain(&self, need: Need) -> Result<(), Withholding> {
        self.call(&DeskCall::Obtain(need))
    }

    /// Tells whether the job has something, without asking anyone.
    pub fn has(&self, need: Need) -> bool {
        self.call(&DeskCall::Has(need)).is_ok()
    }

    /// Notes the commits that a server has named as its own.
    pub fn note_advertised(&self, host: &str, ids: Vec<String>) {
        let host = host.to_owned();
        let _ = self.call(&DeskCall::Advertised { host, ids });
    }

    /// Has the job's reply say that `what` failed. `why` is a clause, with what the person must do.
    pub fn withhold(&self, what: &str, why: &str) {
        let (what, why) = (what.to_owned(), why.to_owned());
        let _ = self.call(&DeskCall::Withhold { what, why });
    }

    /// Notes a use of a login in the audit log.
    pub fn log_use(&self, detail: &str) {
        let (outcome, detail) = ("used".to_owned(), detail.to_owned());
        let _ = self.call(&DeskCall::Log { outcome, detail });
    }

    fn call(&self, call: &DeskCall) -> Result<(), Withholding> {
        let sent = wire::write(&self.supervisor, call).ok();
        let answer = sent.and_then(|()| self.answers.recv().ok());
        answer.unwrap_or(Err(Withholding::Unanswered(None)))
    }

    /// Gives one of the person's variables.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let found = self.briefing.person.iter().find(|it| it.0 == name);
        found.map(|it| it.1.as_str())
    }

    /// Prepares one of the person's programs: with their variables, in `/`, with no input and no terminal.
    pub fn command(&self, program: &str) -> io::Result<Command> {
        let search_path =
            (self.reach()).places_beyond(self.variable("PATH").unwrap_or(os::DEFAULT_PATH));
        let found = os::find_program(program, &search_path, Path::new("/"));
        let found = found
            .filter(|it| !self.could_be_planted(it))
            .ok_or_else(|| {
                let text = format!("{program} is not installed where jobs cannot change it");
                io::Error::new(io::ErrorKind::NotFound, text)
            })?;
        let mut command = Command::new(found);
        command
            .env_clear()
            .envs(
                self.reach()
                    .variables_beyond(self.briefing.person.iter().cloned()),
            )
            .env("PATH", search_path)
            .env("PWD", "/")
            .current_dir("/")
            .stdin(Stdio::null());
        Ok(command)
    }
}
