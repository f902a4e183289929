//! A job's paused network calls, under a list of hosts.
//!
//! The job's TCP sockets are in our own network namespace, and it can connect none itself. We connect
//! a copy, to an address that we have read once, so its bytes then pass through no process of ours.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6, TcpListener, TcpStream};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{self, AddressFamily, SocketType, sockopt};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::Datagrams;
use super::calls::{Answered, Call};
use super::neighbours::{
    self,
    status::{self, Status},
};
use crate::os::linux::checked;
use crate::os::{self, RESOLVER_SOCKETS, Ready};

/// From this version on, Landlock refuses a TCP connection that we did not make.
pub const JUDGES_TCP: i64 = 4;
const DNS_PORT: u16 = 53;
/// With this flag a process descriptor can be had for any thread.
const OF_THREAD: PidfdFlags = PidfdFlags::from_bits_retain(libc::O_EXCL as u32);
/// So many calls of one command may wait for a slow host, or for a person.
const MOST_WAITING: usize = 512;
const STACK_BYTES: usize = 256 << 10;
const ATTACH_LIMIT: Duration = Duration::from_secs(5);
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// This is the kernel's `ERESTARTSYS`. It runs the handler, and then repeats the call or gives `EINTR`.
const RESTART_IF_ASKED: i32 = 512;

/// A call that needs the gateway.
pub enum Traffic {
    Connecting(Connecting),
    /// The call needs the job's UDP sockets, which are made when they are first needed.
    Datagram(Datagram),
}

/// A TCP socket's `connect`.
pub struct Connecting {
    call: Call,
    socket: OwnedFd,
    address: SocketAddr,
}

pub struct Datagram {
    call: Call,
    /// A query is on its way to this resolver. Without one, the call is for a new socket.
    resolver: Option<SocketAddr>,
    pub has_namespaces: bool,
}

/// Gives the call back if it is not about the network.
pub(super) fn take_up(call: Call, has_namespaces: bool) -> Result<Answered, Call> {
    let datagram = |call, resolver| {
        Ok(Answered::Not(Traffic::Datagram(Datagram {
            call,
            resolver,
            has_namespaces,
        })))
    };
    match (call.number, call.arguments) {
        (libc::SYS_socket, _) => return datagram(call, None),
        (libc::SYS_listen, [_, backlog, ..]) => {
            let result = socket_of(&call).and_then(|it| listen(&it, backlog as i32));
            call.end_with(result);
        }
        (libc::SYS_sendto, [.., pointer, length]) => {
            match ip_address(&written(&call, pointer, length)) {
                Some(resolver) if resolver.port() == DNS_PORT => {
                    return datagram(call, Some(resolver));
                }
                _ => call.go_on(),
            }
        }
        (libc::SYS_connect, [_, pointer, length, ..]) => {
            let written = written(&call, pointer, length);
            let Some(address) = ip_address(&written) else {
                if !names_resolver(&written) {
                    return Err(call);
                }
                call.end_with(Err(Errno::NOENT));
                return Ok(Answered::Quietly);
            };
            match socket_of(&call).and_then(|it| Ok((sockopt::socket_type(&it)?, it))) {
                Ok((SocketType::STREAM, socket)) => {
                    let connecting = Connecting {
                        call,
                        socket,
                        address,
                    };
                    return Ok(Answered::Not(Traffic::Connecting(connecting)));
                }
                Ok(_) if address.port() == DNS_PORT => return datagram(call, Some(address)),
                Ok(_) => call.go_on(),
                Err(error) => call.end_with(Err(error)),
            }
        }
        _ => return Err(call),
    }
    Ok(Answered::Quietly)
}

/// Makes a `connect` that is not TCP's, where the kernel cannot be left to.
pub(super) fn connect_for(call: Call) {
    let written = written(&call, call.arguments[1], call.arguments[2]);
    let (family, name) = written.split_at(written.len().min(2));
    let is_family = |it: i32| family == (it as u16).to_ne_bytes();
    let socket = socket_of(&call)
        .and_then(|it| Ok((sockopt::socket_domain(&it)?, sockopt::socket_type(&it)?, it)));
    let result = match socket {
        Err(error) => Err(error),
        Ok((AddressFamily::UNIX, _, socket)) if is_family(libc::AF_UNIX) => {
            return neighbours::connect_locally(call, socket, name);
        }
        Ok((_, SocketType::STREAM, _)) if !is_family(libc::AF_UNSPEC) => Err(Errno::ACCESS),
        Ok((.., socket)) => {
            let (address, length) = (written.as_ptr().cast(), written.len() as libc::socklen_t);
            // SAFETY: the kernel copies so many bytes, which need no alignment.
            checked(unsafe { libc::connect(socket.as_raw_fd(), address, length) }.into()).map(drop)
        }
    };
    call.end_with(result);
}

impl Traffic {
    pub fn refuse(self) {
        match self {
            Self::Connecting(call) => call.refuse(),
            Self::Datagram(call) => call.fail(&Errno::ACCESS.into()),
        }
    }
}

impl Connecting {
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Goes on in a thread, so that the supervisor does not wait.
    pub fn in_thread(self, rest: impl FnOnce(Self) + Send + 'static) {
        let call = self.call.clone();
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        if call.unanswered() > MOST_WAITING || thread.spawn(move || rest(self)).is_err() {
            call.end_with(Err(Errno::AGAIN));
        }
    }

    /// Connects to the address that the job gave. This does not block.
    pub fn connect(self) {
        let flags = fcntl_getfl(&self.socket).unwrap_or(OFlags::NONBLOCK);
        let blocks = !flags.contains(OFlags::NONBLOCK);
        if blocks {
            let _ = fcntl_setfl(&self.socket, flags | OFlags::NONBLOCK);
        }
        let mut result = net::connect(&self.socket, &self.address);
        if blocks {
            // A near host has answered by now.
            if result == Err(Errno::INPROGRESS) {
                result = net::connect(&self.socket, &self.address);
            }
            let _ = fcntl_setfl(&self.socket, flags);
        }
        match result {
            Err(Errno::ALREADY) if blocks => self.in_thread(|it| {
                let result = it.await_connection();
                it.end(result);
            }),
            result => self.end(result),
        }
    }

    /// Waits as the kernel would. The caller sleeps through signals now, so we look for them: a program
    /// that ends a slow `connect` with an alarm or with Ctrl-C would hang for minutes.
    fn await_connection(&self) -> Result<(), Errno> {
        let limit = sockopt::socket_timeout(&self.socket, sockopt::Timeout::Send)?;
        let (started, mut was_signalled) = (Instant::now(), false);
        let writable = [(self.socket.as_fd(), Ready::ToWrite)];
        while !os::wait_for_any(&writable, Some(Instant::now() + SIGNAL_INTERVAL))[0] {
            // A signal that another thread takes is gone by the second look.
            let is_signalled = Status::of(self.call.thread).is_some_and(|it| it.is_signalled);
            if !self.call.is_waiting() || limit.is_some_and(|it| started.elapsed() >= it) {
                return Err(Errno::INPROGRESS);
            } else if is_signalled && was_signalled {
                return Err(Errno::from_raw_os_error(RESTART_IF_ASKED));
            }
            was_signalled = is_signalled;
        }
        retry_on_intr(|| net::connect(&self.socket, &self.address))
    }

    /// Connects the job's socket to us instead, and gives our end.
    pub fn attach(self) -> Option<TcpStream> {
        match self.through_loopback() {
            Ok(ours) => {
                self.end(Ok(()));
                Some(ours)
            }
            Err(error) => {
                self.fail(&error);
                None
            }
        }
    }

    fn through_loopback(&self) -> io::Result<TcpStream> {
        let (four, six) = (Ipv4Addr::LOCALHOST, Ipv6Addr::LOCALHOST);
        let is_six = self.address.is_ipv6();
        let here: IpAddr = match is_six && sockopt::ipv6_v6only(&self.socket)? {
            true => six.into(),
            false => four.into(),
        };
        let listener = TcpListener::bind((here, 0))?;
        let mut address = listener.local_addr()?;
        if is_six && here.is_ipv4() {
            address.set_ip(four.to_ipv6_mapped().into());
        }
        match retry_on_intr(|| net::connect(&self.socket, &address)) {
            Ok(()) | Err(Errno::INPROGRESS) => {}
            Err(error) => return Err(error.into()),
        }
        let theirs = SocketAddr::try_from(net::getsockname(&self.socket)?)?;
        let deadline = Instant::now() + ATTACH_LIMIT;
        while Instant::now() < deadline {
            if os::wait_for_any(&[(listener.as_fd(), Ready::ToRead)], Some(deadline))[0] {
                // Any process can knock at this port.
                let (ours, peer) = listener.accept()?;
                if (peer.ip(), peer.port()) == (theirs.ip().to_canonical(), theirs.port()) {
                    return Ok(ours);
                }
            }
        }
        Err(Errno::TIMEDOUT.into())
    }

    /// Clients try again after most errors, for a minute or more, but not after this one.
    pub fn refuse(self) {
        self.end(Err(Errno::ACCESS));
    }

    pub fn fail(self, error: &io::Error) {
        self.end(Err(
            Errno::from_io_error(error).unwrap_or(Errno::HOSTUNREACH)
        ));
    }

    /// Our copy goes first, or it would keep open a socket that the job closes at once.
    fn end(self, result: Result<(), Errno>) {
        drop(self.socket);
        self.call.end_with(result);
    }
}

impl Datagram {
    pub fn answer(self, datagrams: &mut Datagrams) {
        let Self { call, resolver, .. } = self;
        let Some(asked) = resolver else {
            let [family, kind, ..] = call.arguments;
            let has = |flag: i32| kind as i32 & flag != 0;
            let socket = datagrams.socket(AddressFamily::from_raw(family as _));
            let socket = socket.and_then(|socket| {
                rustix::io::ioctl_fionbio(&socket, has(libc::SOCK_NONBLOCK)).map(|()| socket)
            });
            return match socket {
                Ok(socket) => call.end_with_file(socket.as_fd(), has(libc::SOCK_CLOEXEC)),
                Err(error) => call.end_with(Err(error)),
            };
        };
        let stub = datagrams.stub_for(asked);
        if stub == asked {
            call.go_on();
        } else if call.number == libc::SYS_connect {
            let result = socket_of(&call).and_then(|it| match sockopt::socket_type(&it)? {
                SocketType::DGRAM => net::connect(&it, &stub),
                _ => Err(Errno::ACCESS),
            });
            call.end_with(result);
        } else {
            // musl drops a reply from any address but the one that this memory holds.
            let mut bytes = stub.port().to_be_bytes().to_vec();
            match stub.ip() {
                IpAddr::V4(ip) => bytes.extend(ip.octets()),
                IpAddr::V6(ip) => bytes.extend([0; 4].into_iter().chain(ip.octets()).chain([0; 4])),
            }
            call.write(
                call.arguments[4] + size_of::<libc::sa_family_t>() as u64,
                &bytes,
            );
            call.go_on();
        }
    }

    pub fn fail(self, error: &io::Error) {
        (self.call).end_with(Err(Errno::from_io_error(error).unwrap_or(Errno::NETUNREACH)));
    }
}

/// A server that the whole network could reach would be a way out.
fn listen(socket: &OwnedFd, backlog: i32) -> Result<(), Errno> {
    if matches!(
        sockopt::socket_domain(socket)?,
        AddressFamily::INET | AddressFamily::INET6
    ) && let Err(error) = keep_to_loopback(socket)
        && device_of(socket) != Ok(LOOPBACK_INDEX)
    {
        return Err(error);
    }
    net::listen(socket, backlog)
}

/// The loopback is the first device of every network namespace.
const LOOPBACK_INDEX: libc::c_int = 1;

/// Only a privilege that no job has can undo this.
pub(super) fn keep_to_loopback(socket: &OwnedFd) -> Result<(), Errno> {
    let (index, length) = (LOOPBACK_INDEX, size_of::<libc::c_int>() as libc::socklen_t);
    let (socket, option) = (socket.as_raw_fd(), libc::SO_BINDTOIFINDEX);
    // SAFETY: the kernel reads one integer.
    let result = unsafe {
        libc::setsockopt(
            socket,
            libc::SOL_SOCKET,
            option,
            (&raw const index).cast(),
            length,
        )
    };
    checked(result.into()).map(drop)
}

fn device_of(socket: &OwnedFd) -> Result<libc::c_int, Errno> {
    let (mut index, mut length) = (0, size_of::<libc::c_int>() as libc::socklen_t);
    let (socket, option) = (socket.as_raw_fd(), libc::SO_BINDTOIFINDEX);
    // SAFETY: the kernel writes at most one integer, and the length.
    let result = unsafe {
        libc::getsockopt(
            socket,
            libc::SOL_SOCKET,
            option,
            (&raw mut index).cast(),
            &raw mut length,
        )
    };
    checked(result.into()).map(|_| index)
}

/// Copies the socket that a call has as its first argument.
fn socket_of(call: &Call) -> Result<OwnedFd, Errno> {
    let thread = Pid::from_raw(call.thread).ok_or(Errno::SRCH)?;
    let held = (pidfd_open(thread, OF_THREAD).ok())
        .or_else(|| status::hold(call.thread))
        .or_else(|| status::hold(Status::of(call.thread)?.process));
    let descriptor = call.arguments[0] as i32;
    let socket = pidfd_getfd(
        held.ok_or(Errno::SRCH)?,
        descriptor,
        PidfdGetfdFlags::empty(),
    )?;
    call.is_waiting().then_some(socket).ok_or(Errno::SRCH)
}

/// Copies a socket address. One that cannot be read is empty, and the kernel then refuses it too.
fn written(call: &Call, pointer: u64, length: u64) -> Vec<u8> {
    let mut bytes = vec![0; (length as u32 as usize).min(size_of::<libc::sockaddr_storage>())];
    call.read(pointer, &mut bytes)
        .map_or(Vec::new(), |()| bytes)
}

fn ip_address(written: &[u8]) -> Option<SocketAddr> {
    let (family, rest) = written.split_first_chunk()?;
    let (port, rest) = rest.split_first_chunk()?;
    let port = u16::from_be_bytes(*port);
    match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => Some((*rest.first_chunk::<4>()?, port).into()),
        libc::AF_INET6 => {
            let (ip, rest) = rest.get(4..)?.split_first_chunk::<16>()?;
            let scope = rest.first_chunk().map_or(0, |it| u32::from_ne_bytes(*it));
            Some(SocketAddrV6::new((*ip).into(), port, 0, scope).into())
        }
        _ => None,
    }
}

/// The C library then turns to DNS, which we answer.
fn names_resolver(written: &[u8]) -> bool {
    let path = written
        .get(2..)
        .and_then(|it| it.split(|&byte| byte == 0).next());
    let path = path.unwrap_or_default();
    let below_run = path
        .strip_prefix(b"/var")
        .unwrap_or(path)
        .strip_prefix(b"/run/");
    below_run.is_some_and(|name| RESOLVER_SOCKETS.iter().any(|it| it.as_bytes() == name))
}
