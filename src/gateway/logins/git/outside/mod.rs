//! The porter's part: approves a repository, and stands between the job and the person's real program.

mod http;
mod rewrites;
mod settings;
mod ssh;

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::ToSocketAddrs;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

pub use http::bridge;

use super::packets::{self, Update};
use super::remote::{Remote, Scheme, Service};
use super::{Order, Request, relay_errors, relay_with};
use crate::gateway::Need;
use crate::gateway::logins::{Porter, wire};
use crate::os::{self, Network};
use crate::sandbox::{Grant, Host, Place};

/// A server's first word must come within this time.
const LOGIN_LIMIT: Duration = Duration::from_secs(60);
/// A daemon that the program has started may hold its errors open for good.
const LAST_ERRORS: Duration = Duration::from_millis(200);
/// The refs that a server names are looked for in so much of a fetch.
const START_BYTES: usize = 256 << 10;
const FAILED: i32 = 128;

/// Why a request failed.
enum Failure {
    /// The job's reply tells of this already.
    NotApproved,
    /// This is a clause, with what the person must do.
    Because(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Because(error.to_string())
    }
}

/// What the threads that relay tell the one that can ask.
enum Event {
    Answered,
    /// This is a clause that explains one of the program's errors.
    Complaint(String),
    Push(io::Result<Vec<Update>>, Sender<bool>),
    /// This has the start of the program's output.
    OutputEnded(Vec<u8>),
    ErrorsEnded,
}

struct Visit<'a> {
    porter: &'a Porter,
    remote: Remote,
    request: Request,
    /// These are the job's input, output and errors.
    streams: [File; 3],
    events: Sender<Event>,
    inbox: Receiver<Event>,
}

pub fn serve(porter: &mut Porter, request: serde_json::Value) -> io::Result<()> {
    let request: Request = serde_json::from_value(request)?;
    let streams = os::receive_files::<3>(&porter.job)?.map(File::from);
    let mut errors = streams[2].try_clone()?;
    let mut what = "a git remote".to_owned();
    let remote = request.address.clone().check();
    let opens_the_way = |grant: &Grant| match (grant, &remote) {
        (Grant::Host(host), Ok(remote)) => host.place.covers(&remote.place),
        _ => *grant == Grant::Network,
    };
    let is_offered = matches!(
        porter.briefing.layout.base.network,
        Network::On | Network::Listed
    ) || porter.briefing.grants.iter().any(opens_the_way);
    let is_known =
        |it: &Remote| porter.has(need(it, request.service)) || porter.has(need(it, Service::Fetch));
    let ended = match remote {
        _ if !is_offered || (request.must_be_known && !remote.as_ref().is_ok_and(is_known)) => {
            Ok(Order::TurnBack)
        }
        Err(why) => Err(Failure::Because(why.into())),
        Ok(remote) => {
            what = need(&remote, request.service).label;
            let (events, inbox) = mpsc::channel();
            Visit {
                porter,
                remote,
                request,
                streams,
                events,
                inbox,
            }
            .make()
        }
    };
    let order = ended.unwrap_or_else(|failure| {
        let why = match &failure {
            Failure::NotApproved => "it was not approved",
            Failure::Because(why) => {
                porter.withhold(&what, why);
                why
            }
        };
        let _ = writeln!(errors, "oarlock: {what} failed: {why}");
        Order::Exit(FAILED)
    });
    wire::write(&porter.job, &order)
}

fn need(remote: &Remote, service: Service) -> Need {
    let name = remote.name();
    match service {
        Service::Push => Need::of(
            Grant::Push(name.clone()),
            format!("push to {name} with your login"),
        ),
        _ => Need::of(
            Grant::Fetch(name.clone()),
            format!("fetch from {name} with your login"),
        ),
    }
}

impl Visit<'_> {
    fn make(&self) -> Result<Order, Failure> {
        let address = self.remote.address();
        let port = address.port.unwrap_or(match address.scheme {
            Scheme::Ssh => 22,
            Scheme::Http => 80,
            Scheme::Https => 443,
        });
        self.refuse_denied([self.remote.place.clone()], port)?;
        let need = need(&self.remote, self.request.service);
        let label = need.label.clone();
        if address.scheme != Scheme::Ssh
            && !self.request.must_be_known
            && !self.may_have_http_login()?
        {
            let why = format!(
                "the user has no credential helper. {}",
                try_it(&self.remote)
            );
            self.porter.withhold(&label, &why);
            return Ok(Order::TurnBack);
        }
        self.porter.obtain(need).map_err(|_| Failure::NotApproved)?;
        self.porter.log_use(&label);
        match address.scheme {
            Scheme::Ssh => self.over_ssh(),
            _ => self
                .check_host(&address.host, port)
                .and_then(|()| self.over_http()),
        }
    }

    /// A lookup carries data out, so this waits for the approval.
    fn check_host(&self, host: &str, port: u16) -> Result<(), Failure> {
        if self.porter.briefing.layout.denied_hosts.is_empty() {
            return Ok(());
        }
        let addresses = (host, port).to_socket_addrs().into_iter().flatten();
        self.refuse_denied(
            addresses.map(|it| it.ip().into()).chain(Place::exact(host)),
            port,
        )
    }

    fn refuse_denied(
        &self,
        places: impl IntoIterator<Item = Place>,
        port: u16,
    ) -> Result<(), Failure> {
        let denied = &self.porter.briefing.layout.denied_hosts;
        let mut hosts = places.into_iter().map(|place| Host {
            place,
            port: Some(port),
        });
        match hosts.any(|host| denied.iter().any(|it| it.covers(&host))) {
            true => Err(Failure::Because(
                "its host is in `sandbox.denied_hosts`".into(),
            )),
            false => Ok(()),
        }
    }

    /// Starts the person's program. An error that `explain` knows is replaced by its clause.
    fn start(
        &self,
        mut command: Command,
        explain: impl Fn(&str) -> Option<String> + Send + 'static,
    ) -> io::Result<(Child, ChildStdin, ChildStdout)> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (to_job, events) = (self.streams[2].try_clone()?, self.events.clone());
        in_thread(move || {
            let takes = |line: &str| {
                explain(line).is_some_and(|it| events.send(Event::Complaint(it)).is_ok())
            };
            let relayed = relay_errors(errors, to_job, takes);
            let _ = events.send(Event::ErrorsEnded);
            relayed
        })?;
        Ok((child, input, output))
    }

    /// Gives what relays the program's output to the job.
    fn output_relay(&self) -> io::Result<impl FnOnce(&mut dyn Read) + Send + use<>> {
        let (mut to_job, events) = (self.streams[1].try_clone()?, self.events.clone());
        Ok(move |output: &mut dyn Read| {
            let mut start = Vec::new();
            let _ = relay_with(output, |bytes| {
                if start.is_empty() {
                    let _ = events.send(Event::Answered);
                }
                if start.len() < START_BYTES {
                    start.extend_from_slice(bytes);
                }
                to_job.write_all(bytes)
            });
            let _ = events.send(Event::OutputEnded(start));
        })
    }

    /// Gives what asks, from another thread, whether a push may go on.
    fn guard(&self) -> impl Fn(io::Result<Vec<Update>>) -> bool + Send + use<> {
        let events = self.events.clone();
        move |updates| {
            let (sender, ruling) = mpsc::channel();
            events.send(Event::Push(updates, sender)).is_ok() && ruling.recv() == Ok(true)
        }
    }

    /// Serves the relays until the program ends. `host` is the machine that it really talks to.
    fn attend(&self, mut child: Child, host: &str) -> Result<Order, Failure> {
        let mut deadline = Some(Instant::now() + LOGIN_LIMIT);
        let (mut complaint, mut status, mut has_more_errors) = (None, None, true);
        while status.is_none() || has_more_errors {
            let left = deadline.map_or(Duration::MAX, |it| {
                it.saturating_duration_since(Instant::now())
            });
            match self.inbox.recv_timeout(left) {
                Ok(Event::Answered) => deadline = None,
                Ok(Event::Complaint(why)) => complaint = complaint.or(Some(why)),
                Ok(Event::Push(updates, ruling)) => {
                    self.approve_rewrites(&updates?)?;
                    let _ = ruling.send(true);
                }
                Ok(Event::OutputEnded(start)) => {
                    status = Some(child.wait()?.code().unwrap_or(FAILED));
                    deadline = Some(Instant::now() + LAST_ERRORS);
                    if self.request.service == Service::Fetch {
                        self.porter
                            .note_advertised(host, packets::advertised(&start));
                    }
                }
                Ok(Event::ErrorsEnded) => has_more_errors = false,
                Err(_) if status.is_some() => break,
                Err(_) => {
                    return Err(Failure::Because(format!(
                        "nothing came in {} s, so the host is down or the login waits for the user. {}",
                        LOGIN_LIMIT.as_secs(),
                        try_it(&self.remote)
                    )));
                }
            }
        }
        match (status.unwrap_or(FAILED), complaint) {
            (1.., Some(why)) => Err(Failure::Because(why)),
            (status, _) => Ok(Order::Exit(status)),
        }
    }
}

fn try_it(remote: &Remote) -> String {
    let line = crate::syntax::shell_line(&["git", "ls-remote", &remote.url()]);
    format!("Ask the user to make `{line}` work in a terminal with no prompt")
}

/// The thread ends with the porter, if not before.
fn in_thread(task: impl FnOnce() -> io::Result<()> + Send + 'static) -> io::Result<()> {
    thread::Builder::new().spawn(task).map(drop)
}
