//! Reaching a stored job, and standing in for a supervisor that died.

use std::fs;
use std::io::ErrorKind::{ConnectionRefused, NotADirectory, NotFound, PermissionDenied};

use std::time::SystemTime;

use super::Job;
use crate::engine::pool::Attended;
use crate::engine::{Cause, Engine, Error};
use crate::os;
use crate::store::{ReadError, Record};
use crate::supervisor::process::tree;
use crate::supervisor::wire::{Channel, Order};

impl<'a> Job<'a> {
    /// Looks at a job without keeping it from being forgotten.
    pub fn glance(engine: &'a Engine, id: &str) -> Result<Self, Error> {
        let (mut job, mut is_socket_dead) = Self::reach(engine, id)?;
        // A supervisor that was just starting has made its socket since.
        if job.is_abandoned {
            (job, is_socket_dead) = Self::reach(engine, id)?;
        }
        // The socket keeps a job listed, for as long as it has processes to kill.
        if is_socket_dead && !tree::has_strays(id, &job.pipes()) {
            job.remove_dead_socket();
        }
        Ok(job)
    }

    /// Also says whether the job has a socket on which nobody listens.
    fn reach(engine: &'a Engine, id: &str) -> Result<(Self, bool), Error> {
        let channel = os::connect(&engine.store.socket(id)).and_then(Channel::new);
        let is_socket_dead = (channel.as_ref()).is_err_and(|it| it.kind() == ConnectionRefused);
        let mut job = Self::new(engine, id.to_owned(), None);
        match channel {
            Ok(channel) => {
                job.channel = Some(channel);
                job.refresh()?;
            }
            Err(error) if matches!(error.kind(), NotFound | ConnectionRefused | NotADirectory) => {
                match engine.supervisors.reclaim(id) {
                    Some(Attended { channel, queries }) => {
                        (job.channel, job.queries, job.is_reclaimed) =
                            (Some(channel), queries, true);
                        job.send(&Order::Return);
                        job.refresh()?;
                    }
                    None => job.read_record()?,
                }
            }
            // A sandbox around us forbids sockets, and so only a final record tells the truth.
            Err(error) if error.kind() == PermissionDenied => {
                job.read_record()?;
                if job.is_abandoned {
                    return Err(job.unreadable(error.into()));
                }
            }
            Err(error) => return Err(job.unreadable(error.into())),
        }
        Ok((job, is_socket_dead))
    }

    pub(super) fn pipes(&self) -> Vec<os::PipeId> {
        Record::read_pipes(&self.engine.store.job_dir(&self.id))
    }

    pub(super) fn remove_dead_socket(&self) {
        let _ = fs::remove_file(self.engine.store.socket(&self.id));
    }

    pub(super) fn read_record(&mut self) -> Result<(), Error> {
        let recorded = Record::read(&self.engine.store.job_dir(&self.id));
        let is_final = recorded.as_ref().is_ok_and(|status| status.is_over);
        let kept = (!is_final).then(|| self.engine.supervisors.unstored(&self.id));
        match kept.flatten().map_or(recorded, Ok) {
            Ok(status) => self.status = status,
            Err(ReadError::Io(error)) if os::lacks_descriptors(&error) => {
                return Err(self.unreadable(error.into()));
            }
            Err(_) if self.is_new => self.store_first_status(),
            Err(error) => return Err(self.unreadable(error)),
        }
        self.is_abandoned = !self.status.is_over;
        self.status.mark_abandoned();
        Ok(())
    }

    /// Goes by the last report, or else by the record, of a supervisor that lives but says nothing.
    pub(super) fn stand_in_for_silent(&mut self) -> Result<(), Error> {
        if self.status.whole.id.is_empty() {
            let recorded = Record::read(&self.engine.store.job_dir(&self.id));
            self.status = recorded.map_err(|_| Cause::Unresponsive(self.id.clone()))?;
        }
        if self.status.whole.state.is_live() {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            self.status.whole.duration_ms =
                (now.as_millis() as u64).saturating_sub(self.status.started_ms);
        }
        self.is_silent = true;
        Ok(())
    }

    /// Takes the whole commands from the record, since a report leaves them out.
    pub fn load_commands(&mut self) {
        if self.status.commands.is_empty()
            && let Ok(recorded) = Record::read(&self.engine.store.job_dir(&self.id))
        {
            self.status.commands = recorded.commands;
        }
    }

    /// The supervisor died before it stored anything. The command may run, so `kill` must find it.
    fn store_first_status(&self) {
        let store = &self.engine.store;
        let _ = store.create_job_dir(&self.id);
        let _ = Record::create(&store.job_dir(&self.id), &self.status)
            .and_then(|_| store.announce(&self.status.workspace, &self.id));
        // The socket that the supervisor would have left keeps the job listed.
        drop(os::listen(&store.socket(&self.id)));
    }

    fn unreadable(&self, source: ReadError) -> Error {
        let id = self.id.clone();
        match source {
            ReadError::Io(error) if error.kind() == NotFound => Cause::UnknownJob(id).into(),
            source => Cause::Record { id, source }.into(),
        }
    }
}
