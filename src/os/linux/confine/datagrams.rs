//! The UDP sockets that a job gets under a list of hosts, and those on which its DNS queries arrive.
//!
//! With namespaces they all lie in an empty network of their own. Without, they are tied to the loopback.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};
use rustix::process::{Pid, WaitOptions, waitpid};

use super::mounts::Mounts;
use super::namespaces::Namespaces;
use super::traffic::keep_to_loopback;
use crate::os::linux::{checked, spawn::in_shared_memory};

const DNS_PORT: u16 = 53;
/// Entering the namespace takes a process, so that makes this many sockets at once.
const BATCH: usize = 16;

pub struct Datagrams {
    network: Option<Namespaces>,
    spare: Vec<(AddressFamily, OwnedFd)>,
    /// The stubs' addresses. The first stands in for any resolver that has none of its own.
    stubs: Vec<SocketAddr>,
}

impl Datagrams {
    /// Also gives the stubs. Each has a resolver's address where it can, since some clients check that.
    pub fn new(resolvers: &[Ipv4Addr], has_namespaces: bool) -> io::Result<(Self, Vec<UdpSocket>)> {
        let network = has_namespaces.then(|| Namespaces::create(None, true, &Mounts::default()));
        let network = network.transpose().map_err(io::Error::other)?;
        let mut datagrams = Self {
            network: network.map(|it| Namespaces { mount: None, ..it }),
            spare: Vec::new(),
            stubs: Vec::new(),
        };
        let mut stubs = Vec::new();
        for (number, &ip) in [Ipv4Addr::LOCALHOST].iter().chain(resolvers).enumerate() {
            let bound = match &datagrams.network {
                Some(network) => {
                    inside(network, &mut || stub_inside(ip, number)).map_err(io::Error::from)
                }
                None if ip.is_loopback() => UdpSocket::bind((ip, 0)),
                None => continue,
            };
            match bound {
                Ok(stub) => {
                    datagrams.stubs.push(stub.local_addr()?);
                    stubs.push(stub);
                }
                Err(error) if stubs.is_empty() => return Err(error),
                Err(_) => {}
            }
        }
        Ok((datagrams, stubs))
    }

    pub(super) fn socket(&mut self, family: AddressFamily) -> Result<OwnedFd, Errno> {
        let Some(network) = &self.network else {
            let socket = open(family)?;
            return keep_to_loopback(&socket).map(|()| socket);
        };
        if let Some(place) = self.spare.iter().position(|it| it.0 == family) {
            return Ok(self.spare.swap_remove(place).1);
        }
        let mut batch =
            inside(network, &mut || Ok([(); BATCH].map(|()| open(family))))?.into_iter();
        let first = batch.next().unwrap_or(Err(Errno::NOMEM));
        self.spare.extend(batch.flatten().map(|it| (family, it)));
        first
    }

    /// Gives the address of the stub for a resolver, in the family that the resolver was named in.
    pub(super) fn stub_for(&self, resolver: SocketAddr) -> SocketAddr {
        let own = self
            .stubs
            .iter()
            .find(|it| it.ip() == resolver.ip().to_canonical());
        let mut stub = own.or(self.stubs.first()).copied().unwrap_or(resolver);
        if let (IpAddr::V4(ip), true) = (stub.ip(), resolver.is_ipv6()) {
            stub.set_ip(ip.to_ipv6_mapped().into());
        }
        stub
    }
}

fn open(family: AddressFamily) -> Result<OwnedFd, Errno> {
    net::socket_with(family, SocketType::DGRAM, SocketFlags::CLOEXEC, None)
}

/// A socket stays in the namespace that it was made in, so a short-lived child makes it there.
fn inside<T>(network: &Namespaces, task: &mut dyn FnMut() -> Result<T, Errno>) -> Result<T, Errno> {
    let mut result = Err(Errno::SRCH);
    let child = in_shared_memory(libc::CLONE_FILES, &mut || {
        result = network.enter().and_then(|()| task());
    });
    let _ = waitpid(
        Pid::from_raw(child.map_err(|_| Errno::AGAIN)?),
        WaitOptions::empty(),
    );
    result
}

fn stub_inside(ip: Ipv4Addr, number: usize) -> Result<UdpSocket, Errno> {
    let socket = open(AddressFamily::INET)?;
    if !ip.is_loopback() {
        let alias = [b'l', b'o', b':', b'0' + (number % 10) as u8];
        // SAFETY: all zeroes is a valid request, whose address has room and alignment for a
        // `sockaddr_in`. The call reads exactly that structure.
        let result = unsafe {
            let mut request: libc::ifreq = std::mem::zeroed();
            request.ifr_name[..alias.len()].copy_from_slice(&alias.map(|it| it as libc::c_char));
            let address = &mut *(&raw mut request.ifr_ifru).cast::<libc::sockaddr_in>();
            address.sin_family = libc::AF_INET as libc::sa_family_t;
            address.sin_addr.s_addr = u32::from_ne_bytes(ip.octets());
            libc::ioctl(
                socket.as_raw_fd(),
                libc::SIOCSIFADDR as _,
                &raw const request,
            )
        };
        checked(result.into())?;
    }
    net::bind(&socket, &SocketAddr::from((ip, DNS_PORT)))?;
    Ok(socket.into())
}
