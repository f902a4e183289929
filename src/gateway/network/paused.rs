//! Answers a job's paused calls: from an address back to its name, and on to the gate.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use super::addresses::{is_link_local_or_metadata, is_local};
use super::dns::Resolver;
use super::gate::{Gate, Target};
use super::names::Names;
use super::{Network, relay};
use crate::os::{Connecting, Datagrams, Traffic};
use crate::store::Reach;

#[derive(Default)]
pub struct Paused {
    names: Arc<Names>,
    /// Those without namespaces come first, and then those with.
    datagrams: [Option<Datagrams>; 2],
}

impl Network {
    pub fn take(&mut self, traffic: Traffic) {
        match traffic {
            Traffic::Connecting(call) => connect(&self.gate, &self.paused.names, call),
            Traffic::Datagram(call) => match self.datagrams(call.has_namespaces) {
                Ok(datagrams) => call.answer(datagrams),
                Err(error) => call.fail(&error),
            },
        }
    }

    fn datagrams(&mut self, has_namespaces: bool) -> io::Result<&mut Datagrams> {
        let place = usize::from(has_namespaces);
        let datagrams = match self.paused.datagrams[place].take() {
            Some(datagrams) => datagrams,
            None => {
                let resolver =
                    Resolver::new(Arc::clone(&self.gate), Arc::clone(&self.paused.names));
                let servers = resolver.servers().into_iter().filter_map(|it| match it {
                    IpAddr::V4(four) => Some(four),
                    IpAddr::V6(_) => None,
                });
                let (datagrams, stubs) = Datagrams::new(&Vec::from_iter(servers), has_namespaces)?;
                let resolver = Arc::new(resolver);
                for stub in stubs {
                    Arc::clone(&resolver).serve(stub, self.end()?)?;
                }
                datagrams
            }
        };
        Ok(self.paused.datagrams[place].insert(datagrams))
    }
}

fn connect(gate: &Arc<Gate>, names: &Names, call: Connecting) {
    let address = SocketAddr::new(call.address().ip().to_canonical(), call.address().port());
    let stand_in = names.behind_stand_in(address.ip());
    let is_direct = stand_in.is_none();
    let target = match stand_in {
        Some(place) => Target {
            place,
            port: address.port(),
        },
        None => meant(gate, names, address),
    };
    let is_here = is_local(address.ip());
    let is_plain = is_direct
        && (is_here || (gate.is_listed(&target) && !gate.upstream.may_carry(&target)))
        && !gate.upstream.is_unsure_of(address.port())
        && gate.why_closed(address).is_none();
    if is_plain {
        gate.note(&target, Reach::Reached);
        return call.connect();
    }
    let gate = Arc::clone(gate);
    call.in_thread(move |call| {
        let _under_way = relay::UnderWay::begin();
        if let Some(why) = gate.why_closed(address).filter(|_| is_direct) {
            gate.withhold(&target, why);
            call.refuse();
        } else if !is_here && gate.admit(&target).is_err() {
            call.refuse();
        } else if gate.upstream.may_carry(&target) {
            if let Some(client) = call.attach() {
                let _ = relay::carry_by_first_bytes(&gate, &target, relay::end(client));
            }
        } else if is_direct {
            gate.note(&target, Reach::Reached);
            call.connect();
        } else {
            match gate.dial(&target) {
                Ok(server) => drop(
                    call.attach()
                        .map(|it| relay::join(relay::end(it), relay::end(server))),
                ),
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => call.refuse(),
                Err(error) => call.fail(&error),
            }
        }
    });
}

/// Finds the name that a real address was given for: a listed one if there is one. What the job goes on
/// to say, in a `Host` header or in TLS, never counts.
fn meant(gate: &Gate, names: &Names, address: SocketAddr) -> Target {
    let bare = Target::from(address);
    if is_local(address.ip()) || is_link_local_or_metadata(address.ip()) {
        return bare;
    }
    let port = address.port();
    let mut named = Vec::from_iter(
        names
            .resolved_to(address.ip())
            .into_iter()
            .map(|place| Target { place, port }),
    );
    if !named.iter().any(|it| gate.is_listed(it)) {
        named.extend(
            names
                .in_hosts_file(address.ip())
                .map(|place| Target { place, port }),
        );
    }
    let listed = named.iter().find(|it| gate.is_listed(it));
    let denied = || named.iter().find(|it| gate.is_denied(it));
    let chosen = (listed.or_else(denied))
        .or_else(|| gate.is_listed(&bare).then_some(&bare))
        .or(named.first());
    chosen.unwrap_or(&bare).clone()
}
