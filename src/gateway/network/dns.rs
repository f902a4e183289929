//! Answers a job's DNS queries. Only a listed name is resolved. Any other gets a stand-in address, so
//! that its name is known if the job goes on to connect.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use dns_lookup::{AddrFamily, AddrInfoHints, LookupErrorKind, SockType};
use simple_dns::rdata::RData;
use simple_dns::{CLASS, Packet, PacketFlag, QTYPE, Question, RCODE, ResourceRecord, TYPE};

use super::addresses::is_link_local_or_metadata;
use super::gate::{Gate, Target};
use super::names::Names;
use super::{in_thread, is_readable};
use crate::os::Interrupt;
use crate::sandbox::Place;

const LONGEST_MESSAGE: usize = 4096;
/// So many addresses fit in the shortest message that every client takes.
const MOST_ADDRESSES: usize = 8;
/// More queries than this at once are dropped, and clients send them again.
const MOST_AT_ONCE: usize = 128;
const UPSTREAM_LIMIT: Duration = Duration::from_secs(3);
/// A burst of connections to one host shares a lookup for this long.
const FRESH: Duration = Duration::from_millis(100);
const HTTPS_PORT: u16 = 443;

pub struct Resolver {
    gate: Arc<Gate>,
    names: Arc<Names>,
    settings: resolv_conf::Config,
    recent: Mutex<Vec<Lookup>>,
}

struct Lookup {
    name: Place,
    is_six: bool,
    at: Instant,
    addresses: Vec<IpAddr>,
}

impl Resolver {
    pub fn new(gate: Arc<Gate>, names: Arc<Names>) -> Self {
        let text = std::fs::read("/etc/resolv.conf").unwrap_or_default();
        let (mut settings, _) = resolv_conf::Config::parse_with_errors(&text);
        settings.glibc_normalize();
        Self {
            gate,
            names,
            settings,
            recent: Mutex::default(),
        }
    }

    /// Lists the servers that the job will send its queries to.
    pub fn servers(&self) -> Vec<IpAddr> {
        let servers = self.settings.get_nameservers_or_local();
        servers.into_iter().map(IpAddr::from).collect()
    }

    pub fn serve(self: Arc<Self>, stub: UdpSocket, end: Arc<Interrupt>) -> io::Result<()> {
        let stub = Arc::new(stub);
        stub.set_nonblocking(true)?;
        in_thread(move || {
            let mut buffer = [0; LONGEST_MESSAGE];
            while is_readable(&*stub, &end) {
                let Ok((length, client)) = stub.recv_from(&mut buffer) else {
                    continue;
                };
                if let Some(reply) = self.answer(&buffer[..length], false) {
                    let _ = stub.send_to(&reply, client);
                    continue;
                }
                let (resolver, replies) = (Arc::clone(&self), Arc::clone(&stub));
                let query = buffer[..length].to_vec();
                if Arc::strong_count(&stub) < MOST_AT_ONCE {
                    let _ = in_thread(move || {
                        if let Some(reply) = resolver.answer(&query, true) {
                            let _ = replies.send_to(&reply, client);
                        }
                    });
                }
            }
        })
    }

    /// Unless it `may_wait`, it answers only what needs no other resolver.
    pub(super) fn answer(&self, query: &[u8], may_wait: bool) -> Option<Vec<u8>> {
        let query = Packet::parse(query).ok()?;
        let question = query.questions.first()?;
        let mut reply = Packet::new_reply(query.id());
        reply.set_flags(PacketFlag::RECURSION_DESIRED | PacketFlag::RECURSION_AVAILABLE);
        reply.questions.push(question.clone());
        let addresses = match (self.meant(&question.qname.to_string()), question.qtype) {
            (Some(name), QTYPE::TYPE(TYPE::A)) => self.addresses(&name, false, may_wait)?,
            (Some(name), QTYPE::TYPE(TYPE::AAAA)) => self.addresses(&name, true, may_wait)?,
            (Some(name), _) if self.gate.knows(&name) => {
                return may_wait.then(|| self.forward(query.id(), question, &name))?;
            }
            (Some(_), _) => Ok(Vec::new()),
            (None, _) => Err(RCODE::NameError),
        };
        match addresses {
            Ok(addresses) => reply.answers.extend(addresses.into_iter().map(|address| {
                let data = match address {
                    IpAddr::V4(it) => RData::A(it.into()),
                    IpAddr::V6(it) => RData::AAAA(it.into()),
                };
                // With no time to live, a name that has been approved since is resolved anew.
                ResourceRecord::new(question.qname.clone(), CLASS::IN, 0, data)
            })),
            Err(code) => *reply.rcode_mut() = code,
        }
        reply.build_bytes_vec_compressed().ok()
    }

    /// Takes off a search domain that the job's resolver added. A stand-in for the longer name would
    /// end its search at the wrong one.
    fn meant(&self, asked: &str) -> Option<Place> {
        let asked = Place::exact(asked).filter(|it| it.address().is_none())?;
        let text = asked.to_string();
        let shorter = self
            .settings
            .get_last_search_or_domain()
            .find_map(|domain| {
                let start = text.strip_suffix(&domain.trim_end_matches('.').to_lowercase())?;
                let typed = start.strip_suffix('.')?;
                let was_tried_first =
                    (1..self.settings.ndots as usize).contains(&typed.matches('.').count());
                Place::exact(typed).filter(|it| was_tried_first || self.gate.knows(it))
            });
        Some(
            shorter
                .filter(|_| !self.gate.knows(&asked))
                .unwrap_or(asked),
        )
    }

    fn addresses(
        &self,
        name: &Place,
        is_six: bool,
        may_wait: bool,
    ) -> Option<Result<Vec<IpAddr>, RCODE>> {
        let target = Target {
            place: name.clone(),
            port: HTTPS_PORT,
        };
        // Development servers use names such as `app.localhost`, which always mean the loopback.
        if name.to_string().rsplit('.').next() == Some("localhost") {
            return Some(Ok(vec![match is_six {
                true => Ipv6Addr::LOCALHOST.into(),
                false => Ipv4Addr::LOCALHOST.into(),
            }]));
        }
        // Behind a proxy, this machine may not be able to resolve the name at all.
        if !self.gate.knows(name) || self.gate.upstream.may_carry(&target) {
            return Some(Ok(vec![self.names.stand_in(name, is_six)]));
        }
        let is_same = |it: &&Lookup| it.name == *name && it.is_six == is_six;
        if let Some(lookup) = self.recent().iter().find(is_same) {
            return Some(Ok(lookup.addresses.clone()));
        }
        let found = may_wait.then(|| self.look_up(name, is_six))?;
        self.recent().extend(found.iter().map(|addresses| Lookup {
            name: name.clone(),
            is_six,
            at: Instant::now(),
            addresses: addresses.clone(),
        }));
        Some(found)
    }

    fn recent(&self) -> MutexGuard<'_, Vec<Lookup>> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        recent.retain(|it| it.at.elapsed() < FRESH);
        recent
    }

    fn look_up(&self, name: &Place, is_six: bool) -> Result<Vec<IpAddr>, RCODE> {
        let hints = AddrInfoHints {
            address: if is_six {
                AddrFamily::Inet6
            } else {
                AddrFamily::Inet
            }
            .into(),
            socktype: SockType::Stream.into(),
            ..AddrInfoHints::default()
        };
        let found = match dns_lookup::getaddrinfo(Some(&name.to_string()), None, Some(hints)) {
            Ok(found) => Vec::from_iter(found.flatten().map(|it| it.sockaddr.ip())),
            Err(error) if matches!(error.kind(), LookupErrorKind::Again) => {
                return Err(RCODE::ServerFailure);
            }
            // "No such name" for one family would make musl give up the other too.
            Err(_) => Vec::new(),
        };
        // The connection is then refused under its name, with the reason.
        if !found.is_empty() && found.iter().all(|&it| is_link_local_or_metadata(it)) {
            return Ok(vec![self.names.stand_in(name, is_six)]);
        }
        let usable = found
            .into_iter()
            .filter(|&it| !is_link_local_or_metadata(it) && has_route(it));
        let usable = Vec::from_iter(usable.take(MOST_ADDRESSES));
        usable
            .iter()
            .for_each(|&address| self.names.note(name, address));
        Ok(usable)
    }

    /// Asks the real resolver for a record such as SRV, in a query that holds nothing else of the job's.
    fn forward(&self, id: u16, question: &Question<'_>, name: &Place) -> Option<Vec<u8>> {
        (Place::exact(&question.qname.to_string()).as_ref() == Some(name)).then_some(())?;
        let mut query = Packet::new_query(fastrand::u16(..));
        query.set_flags(PacketFlag::RECURSION_DESIRED);
        query.questions.push(question.clone());
        let query = query.build_bytes_vec().ok()?;
        self.servers().into_iter().find_map(|server| {
            let socket = toward(server, 53).ok()?;
            socket.set_read_timeout(Some(UPSTREAM_LIMIT)).ok()?;
            let mut reply = vec![0; LONGEST_MESSAGE];
            let length = socket
                .send(&query)
                .and_then(|_| socket.recv(&mut reply))
                .ok()?;
            reply.truncate(length);
            (reply.get(..2) == query.get(..2)).then_some(())?;
            reply[..2].copy_from_slice(&id.to_be_bytes());
            Some(reply)
        })
    }
}

/// A job's UDP sockets see no routes, so it could not tell that this machine has no IPv6.
fn has_route(address: IpAddr) -> bool {
    address.is_ipv4() || toward(address, HTTPS_PORT).is_ok()
}

/// Connects a UDP socket, which sends nothing.
fn toward(address: IpAddr, port: u16) -> io::Result<UdpSocket> {
    let any: IpAddr = match address {
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((any, 0))?;
    socket.connect((address, port)).map(|()| socket)
}
