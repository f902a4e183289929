//! Reaching a stored job, and standing in for a supervisor that died.

use std::fs;
use std::io::ErrorKind::{ConnectionRefused, NotADirectory, NotFound, PermissionDenied};

use super::Job;
use crate::engine::link::Channel;
use crate::engine::{Cause, Engine, Error};
use crate::os;
use crate::store::{ReadError, Record};
use crate::supervisor::process::tree;

impl<'a> Job<'a> {
    /// Looks at a job without keeping it from being forgotten.
    pub(in crate::engine) fn glance(engine: &'a Engine, id: &str) -> Result<Self, Error> {
        let (mut job, mut is_socket_dead) = Self::reach(engine, id)?;
        // A supervisor that was just starting has made its socket since.
        if job.is_abandoned {
            (job, is_socket_dead) = Self::reach(engine, id)?;
        }
        // The socket keeps a job listed, for as long as it has processes to kill.
        if is_socket_dead && !tree::has_strays(id) {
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
                job.read_record()?;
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

    pub(super) fn remove_dead_socket(&self) {
        let _ = fs::remove_file(self.engine.store.socket(&self.id));
    }

    pub(super) fn read_record(&mut self) -> Result<(), Error> {
        match Record::read(&self.engine.store.job_dir(&self.id)) {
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
