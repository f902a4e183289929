//! A caller's way to the keeper: through the daemon if there is one, and else in this process.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Scope;
#[cfg(target_os = "linux")]
use super::daemon::Connection;
use super::keeper::{self, Keeper, Query, Response};
use crate::os::{self, Descriptor, Ready};
use crate::store::Obstacle;
#[cfg(not(target_os = "linux"))]
use no_daemon::Connection;

/// A keeper that has not answered after this long is given up.
const PATIENCE: Duration = Duration::from_secs(600);
const LOCK_PAUSE: Duration = Duration::from_millis(5);

pub struct Link {
    scope: Scope,
    daemon: Option<Connection>,
    /// This was asked at this time, and has had no response.
    asked: Option<(Query, Instant)>,
    /// Without a connection, this locked file shows that the job still runs.
    running: Option<(PathBuf, File)>,
}

impl Link {
    /// Most responses come this soon, and waiting for them spares a turn of the supervisor's loop.
    pub const USUAL_WAIT: Duration = Duration::from_millis(20);

    pub fn new(scope: &Scope) -> Self {
        Self {
            scope: scope.clone(),
            daemon: None,
            asked: None,
            running: None,
        }
    }

    /// Asks, and waits for the response. A workspace that has no history gets none by this.
    pub fn read(scope: &Scope, query: Query) -> Result<Response, Obstacle> {
        if !scope.directory().join(keeper::LOCK).exists() {
            return Ok(Response::NoChanges);
        }
        let mut link = Self::new(scope);
        link.ask(query);
        loop {
            if let Some(response) = link.response(Duration::from_secs(1)) {
                return response;
            }
        }
    }

    /// Sends a query. Only the start of a job starts a daemon.
    pub fn ask(&mut self, query: Query) {
        let starts = matches!(query, Query::Begin { .. }) && self.scope.config.watches;
        let start = || {
            (starts && keeper::create_store(&self.scope.directory()).is_ok())
                .then(Connection::start)?
        };
        self.daemon = self
            .daemon
            .take()
            .or_else(|| Connection::open(&self.scope))
            .or_else(start);
        self.daemon
            .take_if(|daemon| daemon.ask(&self.scope, &query).is_err());
        self.asked = Some((query, Instant::now()));
    }

    pub fn is_waiting(&self) -> bool {
        self.asked.is_some()
    }

    /// Gives what becomes readable when the response is there, if a daemon has the query.
    pub fn descriptor(&self) -> Option<Descriptor<'_>> {
        self.daemon.as_ref().map(Connection::descriptor)
    }

    /// Waits up to `limit` for the response. Without a daemon, it does the work however long that takes.
    pub fn response(&mut self, limit: Duration) -> Option<Result<Response, Obstacle>> {
        let (query, since) = self.asked.clone()?;
        let deadline = Instant::now() + limit;
        let response = loop {
            if let Some(daemon) = &mut self.daemon {
                if os::wait_for_any(&[(daemon.descriptor(), Ready::ToRead)], Some(deadline))[0] {
                    match daemon.read() {
                        Ok(response) => break response,
                        Err(_) => self.daemon = None,
                    }
                }
            } else if let Some(response) = self.respond_here(&query).transpose() {
                break response;
            } else {
                std::thread::sleep(LOCK_PAUSE);
                self.daemon = Connection::open(&self.scope);
                self.daemon
                    .take_if(|daemon| daemon.ask(&self.scope, &query).is_err());
            }
            if since.elapsed() > PATIENCE {
                self.daemon = None;
                break Err(Obstacle::Failed {
                    error: "the process that keeps it does not answer".into(),
                });
            } else if Instant::now() >= deadline {
                self.wake_holder();
                return None;
            }
        };
        self.asked = None;
        Some(response)
    }

    /// Gives `None` while another process has the store.
    fn respond_here(&mut self, query: &Query) -> Result<Option<Response>, Obstacle> {
        let directory = self.scope.directory();
        if matches!(query, Query::Begin { .. }) {
            keeper::create_store(&directory)?;
        }
        let Some(_lock) = keeper::try_lock(&directory)? else {
            return Ok(None);
        };
        if let Query::Begin { id, .. } = query {
            let path = directory.join(keeper::RUNNING).join(id);
            let file = File::create(&path)?;
            os::lock(&file)?;
            self.running = Some((path, file));
        }
        let mut keeper = Keeper::open(&self.scope, None)?;
        let response = keeper.respond(query.clone())?;
        keeper.settle()?;
        Ok(Some(response))
    }

    /// Every job would wait for a keeper that someone has suspended.
    fn wake_holder(&self) {
        let holder = fs::read_to_string(self.scope.directory().join(keeper::LOCK)).ok();
        if let Some(holder) = holder
            .and_then(|text| text.parse().ok())
            .filter(|&id| os::is_suspended(id))
        {
            os::resume(holder);
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Some((path, _)) = self.running.take() {
            let _ = fs::remove_file(path);
        }
    }
}

/// A daemon gains nothing where it cannot watch.
#[cfg(not(target_os = "linux"))]
mod no_daemon {
    use super::{Descriptor, Obstacle, Query, Response, Scope};

    pub enum Connection {}

    impl Connection {
        pub fn open(_: &Scope) -> Option<Self> {
            None
        }

        pub fn start() -> Option<Self> {
            None
        }

        pub fn descriptor(&self) -> Descriptor<'_> {
            match *self {}
        }

        pub fn ask(&mut self, _: &Scope, _: &Query) -> std::io::Result<()> {
            match *self {}
        }

        pub fn read(&mut self) -> std::io::Result<Result<Response, Obstacle>> {
            match *self {}
        }
    }
}
