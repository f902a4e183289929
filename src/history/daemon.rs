//! The process that holds a workspace's keeper between jobs, and the connection to it.
//!
//! Each query and response is a JSON line. A job keeps its connection until it ends, so one that
//! closes earlier means that its supervisor has died.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Scope;
use super::keeper::{self, Ending, Keeper, Query, Response};
use crate::os::{self, Descriptor, Pollable, Ready, Watcher};
use crate::store::{Obstacle, debug, debug_log};

const ARGUMENT: &str = "--keep-history-v1";
const SOCKET: &str = "socket";
/// A small workspace is soon walked again, so its keeper need not wait long for the next job.
const IDLE_LIFETIME_PER_PATH: Duration = Duration::from_millis(50);
const SHORTEST_IDLE_LIFETIME: Duration = Duration::from_secs(20);
const LONGEST_IDLE_LIFETIME: Duration = Duration::from_secs(600);
/// Events are left to gather for this long, so that a build does not wake us for each write.
const GATHERING: Duration = Duration::from_millis(50);
/// A caller that stalls in mid-line holds the others up for no longer than this.
const LINE_LIMIT: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
struct Message {
    scope: Scope,
    query: Query,
    keeps_debug_log: bool,
}

pub struct Connection(BufReader<os::Stream>);

impl Connection {
    pub fn open(scope: &Scope) -> Option<Self> {
        os::connect(&scope.directory().join(SOCKET))
            .ok()
            .map(Self::new)
    }

    /// Starts a daemon, which leaves at once if it cannot have the store to itself.
    pub fn start() -> Option<Self> {
        os::start_unadopted(ARGUMENT).ok().map(Self::new)
    }

    fn new(stream: os::Stream) -> Self {
        Self(BufReader::new(stream))
    }

    pub fn descriptor(&self) -> Descriptor<'_> {
        self.0.get_ref().as_fd()
    }

    pub fn ask(&mut self, scope: &Scope, query: &Query) -> io::Result<()> {
        self.write(&Message {
            scope: scope.clone(),
            query: query.clone(),
            keeps_debug_log: debug_log::is_on(),
        })
    }

    pub fn read<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line)?;
        Ok(serde_json::from_slice(&line)?)
    }

    fn write(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.0.get_mut().write_all(&line)
    }
}

/// If this process was started as a daemon, acts as one and gives the status to exit with.
pub fn keep_if_asked() -> Option<i32> {
    (std::env::args_os().nth(1)? == ARGUMENT)
        .then(|| i32::from(os::detach().and_then(serve).is_err()))
}

struct Caller {
    connection: Connection,
    job: Option<String>,
}

struct Daemon {
    scope: Scope,
    keeper: Option<Keeper>,
    /// These jobs have lost their supervisors. Their commands may run on, so each is ended only
    /// when another job starts, or the latest jobs are asked for.
    orphans: Vec<String>,
}

fn serve(starter: os::Stream) -> io::Result<()> {
    debug_log::catch_panics();
    os::survive_file_size_limit();
    let mut first = Caller::new(starter)?;
    let message: Message = first.connection.read()?;
    let directory = message.scope.directory();
    let Some(lock) = keeper::try_lock(&directory)? else {
        return Ok(());
    };
    let socket = directory.join(SOCKET);
    let _ = fs::remove_file(&socket);
    let listener = os::listen(&socket)?;
    // Its events say when to see whether the store was deleted.
    let mut store_watcher = Watcher::new().ok_or(io::ErrorKind::Unsupported)?;
    store_watcher.add_for_removals(&directory)?;

    let mut daemon = Daemon {
        scope: message.scope.clone(),
        keeper: None,
        orphans: Vec::new(),
    };
    daemon.respond(&mut first, message);
    let (mut callers, mut last_use, mut next_drain) = (vec![first], Instant::now(), Instant::now());
    while lock.metadata()?.nlink() > 0 {
        let is_gathering = Instant::now() < next_drain;
        let idle_lifetime = daemon.idle_lifetime();
        let events = daemon
            .keeper
            .as_mut()
            .and_then(Keeper::watcher)
            .filter(|_| !is_gathering);
        let sources = callers.iter().map(|it| it.connection.descriptor());
        let sources = sources
            .chain([listener.as_fd(), store_watcher.descriptor()])
            .chain(events.map(|it| it.descriptor()));
        let end = callers.is_empty().then(|| last_use + idle_lifetime);
        let deadline = is_gathering.then_some(next_drain).or(end);
        let mut ready = os::wait_for_any(
            &Vec::from_iter(sources.map(|it| (it, Ready::ToRead))),
            deadline,
        )
        .into_iter();

        callers.retain_mut(|caller| {
            ready.next() != Some(true) || {
                let stays = daemon.hear(caller);
                last_use = Instant::now();
                stays
            }
        });
        if ready.next() == Some(true) {
            callers.extend(
                listener
                    .accept()
                    .and_then(|(stream, _)| Caller::new(stream)),
            );
        }
        if ready.next() == Some(true) {
            store_watcher.drain();
        }
        if let Some(watcher) = daemon
            .keeper
            .as_mut()
            .and_then(Keeper::watcher)
            .filter(|_| ready.next() == Some(true))
        {
            watcher.drain();
            next_drain = Instant::now() + GATHERING;
        }
        if callers.is_empty() && last_use.elapsed() >= idle_lifetime {
            daemon.end_orphans();
            return fs::remove_file(socket);
        }
    }
    Ok(())
}

impl Caller {
    fn new(stream: os::Stream) -> io::Result<Self> {
        stream.set_read_timeout(Some(LINE_LIMIT))?;
        stream.set_write_timeout(Some(LINE_LIMIT))?;
        Ok(Self {
            connection: Connection::new(stream),
            job: None,
        })
    }
}

impl Daemon {
    fn idle_lifetime(&self) -> Duration {
        let paths = self.keeper.as_ref().map_or(0, Keeper::path_count);
        IDLE_LIFETIME_PER_PATH
            .saturating_mul(paths.try_into().unwrap_or(u32::MAX))
            .clamp(SHORTEST_IDLE_LIFETIME, LONGEST_IDLE_LIFETIME)
    }

    /// Returns false once the caller has gone.
    fn hear(&mut self, caller: &mut Caller) -> bool {
        let message = caller.connection.read();
        self.orphans
            .extend(caller.job.take_if(|_| message.is_err()));
        message.map(|message| self.respond(caller, message)).is_ok()
    }

    fn end_orphans(&mut self) {
        for id in std::mem::take(&mut self.orphans) {
            let _ = self.answer(Query::End(Ending {
                id,
                was_in_background: true,
                ..Ending::default()
            }));
            self.settle();
        }
    }

    fn respond(&mut self, caller: &mut Caller, message: Message) {
        debug_log::direct(message.scope.store.root(), message.keeps_debug_log);
        if let Query::Begin { .. } | Query::Latest(_) | Query::Changes(None) = message.query {
            self.end_orphans();
        }
        self.keeper.take_if(|keeper| !keeper.serves(&message.scope));
        self.scope = message.scope;
        let job = match &message.query {
            Query::Begin { id, .. }
            | Query::End(Ending {
                id, goes_on: true, ..
            }) => Some(id.clone()),
            _ => None,
        };
        let mut response = self.answer(message.query);
        if let Ok(Response::Changes {
            set, is_running, ..
        }) = &mut response
            && self.orphans.contains(&set.job.id)
        {
            (*is_running, set.job.is_shared) = (false, true);
        }
        caller.job = job.filter(|_| response.is_ok());
        // A caller that has gone is noticed at its next turn.
        let _ = caller.connection.write(&response);
        self.settle();
    }

    fn answer(&mut self, query: Query) -> Result<Response, Obstacle> {
        let mut keeper = match self.keeper.take() {
            Some(keeper) => keeper,
            None => Keeper::open(
                &self.scope,
                self.scope.config.watches.then(Watcher::new).flatten(),
            )?,
        };
        keeper.follow(&self.scope);
        let response = keeper
            .respond(query)
            .inspect_err(|obstacle| debug!("history: {obstacle:?}"))?;
        self.keeper = Some(keeper);
        Ok(response)
    }

    fn settle(&mut self) {
        self.keeper.take_if(|keeper| {
            keeper
                .settle()
                .inspect_err(|error| debug!("history: {error}"))
                .is_err()
        });
    }
}
