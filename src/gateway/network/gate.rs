//! Decides on a host, and connects to one that the job may reach.

use std::io;
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use super::addresses::{is_link_local_or_metadata, is_local, unwrapped};
use super::proxies::{Proxies, Upstream};
use crate::gateway::{Desk, Need};
use crate::sandbox::{Grant, Host, Place};
use crate::store::Reach;

/// A resolver on this machine listens on these, for DNS and for DNS over TLS.
pub const RESOLVER_PORTS: [u16; 2] = [53, 853];
/// One address of several gets this long, and the last as long as the system allows.
const EARLY_ADDRESS_LIMIT: Duration = Duration::from_secs(3);

/// One name or one address, with a port.
#[derive(Clone, Debug)]
pub struct Target {
    pub place: Place,
    pub port: u16,
}

impl Target {
    pub fn entry(&self) -> Host {
        Host {
            place: self.place.clone(),
            port: Some(self.port),
        }
    }
}

impl From<SocketAddr> for Target {
    fn from(address: SocketAddr) -> Self {
        Self {
            place: address.ip().into(),
            port: address.port(),
        }
    }
}

/// The job's status says why.
pub struct Refused;

impl From<Refused> for io::Error {
    fn from(_: Refused) -> Self {
        io::ErrorKind::PermissionDenied.into()
    }
}

pub struct Gate {
    desk: Arc<Desk>,
    denied: Vec<Host>,
    pub upstream: Upstream,
}

impl Gate {
    pub fn new(desk: Arc<Desk>, denied: Vec<Host>, proxies: &Proxies) -> Self {
        Self {
            desk,
            denied,
            upstream: Upstream::new(proxies),
        }
    }

    pub fn is_denied(&self, target: &Target) -> bool {
        let mut spellings = vec![target.entry()];
        spellings.extend(target.place.address().map(|address| Host {
            place: unwrapped(address).into(),
            port: Some(target.port),
        }));
        (self.denied.iter()).any(|entry| spellings.iter().any(|it| entry.covers(it)))
    }

    pub fn is_listed(&self, target: &Target) -> bool {
        // A wide range must not open a metadata service by the way.
        let is_special = target
            .place
            .address()
            .is_some_and(is_link_local_or_metadata);
        let opens = |entry: &Host| {
            entry.covers(&target.entry()) && (!is_special || entry.place == target.place)
        };
        !self.is_denied(target)
            && self
                .desk
                .has(|it| matches!(it, Grant::Host(entry) if opens(entry)))
    }

    /// Tells whether a place is listed for some port.
    pub fn knows(&self, place: &Place) -> bool {
        let is_closed = |entry: &Host| entry.port.is_none() && entry.place.covers(place);
        !self.denied.iter().any(is_closed)
            && self
                .desk
                .has(|it| matches!(it, Grant::Host(entry) if entry.place.covers(place)))
    }

    /// Lets the job reach a target, if need be by asking, which blocks.
    pub fn admit(&self, target: &Target) -> Result<(), Refused> {
        if self.is_denied(target) {
            return Err(self.withhold(target, "it is in `sandbox.denied_hosts`"));
        } else if self.is_listed(target) {
            return Ok(());
        } else if target
            .place
            .address()
            .is_some_and(is_link_local_or_metadata)
        {
            let why =
                "a link-local or metadata address needs an entry of its own in `sandbox.hosts`";
            return Err(self.withhold(target, why));
        }
        // Whoever listed only some of a host's ports wants to decide on each.
        let grant = Grant::Host(Host {
            place: target.place.clone(),
            port: self.knows(&target.place).then_some(target.port),
        });
        let act = format!("connect to {}, port {}", target.place, target.port);
        self.desk.obtain(&Need::of(grant, act)).map_err(|_| {
            self.note(target, Reach::Refused);
            Refused
        })
    }

    /// Says why an address is closed, whatever name led to it. It may resolve the proxy's name.
    pub fn why_closed(&self, address: SocketAddr) -> Option<&'static str> {
        if self.is_denied(&address.into()) {
            Some("its address is in `sandbox.denied_hosts`")
        } else if is_local(address.ip()) && RESOLVER_PORTS.contains(&address.port()) {
            Some("it is this machine's resolver, which would lead past the list of hosts")
        } else if self.upstream.is_at(address) {
            Some(
                "it is the user's proxy, which oarlock uses for the job. Leave the tool's own proxy setting out",
            )
        } else {
            None
        }
    }

    /// Connects to an admitted target, at an address that we resolve ourselves.
    pub fn dial(&self, target: &Target) -> io::Result<TcpStream> {
        let mut addresses = match target.place.address() {
            Some(address) => vec![SocketAddr::new(address, target.port)],
            None => (target.place.to_string(), target.port)
                .to_socket_addrs()?
                .collect(),
        };
        let mut why = None;
        addresses.retain(|&address| {
            let is_misled =
                target.place.address().is_none() && is_link_local_or_metadata(address.ip());
            let closed = is_misled
                .then_some(MISLED)
                .or_else(|| self.why_closed(address));
            why = why.or(closed);
            closed.is_none()
        });
        let Some((last, earlier)) = addresses.split_last() else {
            return Err(self
                .withhold(target, why.unwrap_or("it has no address"))
                .into());
        };
        self.note(target, Reach::Reached);
        let try_early = |address| TcpStream::connect_timeout(address, EARLY_ADDRESS_LIMIT).ok();
        match earlier.iter().find_map(try_early) {
            Some(stream) => Ok(stream),
            None => TcpStream::connect(last),
        }
    }

    /// Refuses a target that no approval would open. `why` is a clause.
    pub fn withhold(&self, target: &Target, why: &str) -> Refused {
        self.desk.withhold(&format!("host:{}", target.entry()), why);
        self.note(target, Reach::Refused);
        Refused
    }

    /// The job's own loopback is not worth a record.
    pub fn note(&self, target: &Target, outcome: Reach) {
        if outcome == Reach::Refused || !is_local_place(&target.place) {
            (self.desk).note_host(target.place.to_string(), target.port, outcome);
        }
    }
}

const MISLED: &str = "its name leads to a link-local or metadata address";

pub fn is_local_place(place: &Place) -> bool {
    matches!(place, Place::Name(name) if name == "localhost")
        || place.address().is_some_and(is_local)
}
