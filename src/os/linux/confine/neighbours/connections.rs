//! Connecting a job's socket on its behalf, to one that a neighbour serves.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use rustix::fs::{Gid, Mode, OFlags, Uid, major, minor};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::SocketAddrUnix;
use rustix::process::{self, DumpableBehavior, PidfdGetfdFlags, pidfd_getfd};
use rustix::thread::{set_thread_groups, set_thread_res_gid, set_thread_res_uid};

use super::bound::{self, Address};
use super::status::{self, Status};
use super::{Neighbours, identity, own_id};
use crate::os::linux::confine::entries::{find, link_to};
use crate::os::linux::confine::{calls::Call, support};
use crate::os::{self, Access, Confinement, ProcessId};

/// This many connections of one command may wait for a busy server.
const MOST_WAITING: usize = 256;
const STACK_BYTES: usize = 128 << 10;

/// All that a connection needs, out of the caller's reach.
struct Connection {
    socket: OwnedFd,
    address: SocketAddrUnix,
    /// The address leads here, whatever has since come to be at the file's path.
    _file: Option<File>,
    caller: Status,
}

impl Neighbours {
    /// Answers `connect`.
    pub(in crate::os::linux::confine) fn connect(&mut self, call: Call, usual: &Confinement) {
        match self.prepare(&call, usual) {
            Some(connection) => connection.answer(call),
            None => call.go_on(),
        }
    }

    fn prepare(&mut self, call: &Call, usual: &Confinement) -> Option<Connection> {
        self.are_any().then_some(())?;
        let [descriptor, pointer, length, ..] = call.arguments;
        let mut written = [0; size_of::<libc::sockaddr_un>()];
        let written = written.get_mut(..length as u32 as usize)?;
        call.read(pointer, written)?;
        let name = written.strip_prefix(&(libc::AF_UNIX as u16).to_ne_bytes())?;
        let file = match name.split(|&byte| byte == 0).next()? {
            [] => None,
            path => Some(guarded_socket(call.thread, path, usual)?),
        };
        let caller = Status::of(call.thread)?;
        let held = status::hold(caller.process)?;
        let socket = pidfd_getfd(held, descriptor as i32, PidfdGetfdFlags::empty()).ok()?;
        call.is_waiting().then_some(())?;
        let (bound, address) = match &file {
            Some(file) => (
                file_address(call.thread, file)?,
                SocketAddrUnix::new(link_to(file)),
            ),
            None => (
                Address::Abstract {
                    name: name.to_vec(),
                    network: bound::network_of(socket.as_fd())?,
                },
                SocketAddrUnix::new_abstract_name(name.get(1..)?),
            ),
        };
        let everyone = || Vec::from_iter(os::processes().iter().map(|it| it.id));
        let server = (self.last_server)
            .and_then(|last| self.server_among(vec![last], &bound))
            .or_else(|| self.server_among(everyone(), &bound))?;
        self.last_server = Some(server);
        self.is_neighbour(&caller, server).then_some(Connection {
            socket,
            address: address.ok()?,
            _file: file,
            caller,
        })
    }

    /// Finds a listed job's process that serves an address. Inode numbers can repeat within a
    /// device, so every socket that fits must be such a process's.
    fn server_among(&self, mut processes: Vec<ProcessId>, address: &Address) -> Option<ProcessId> {
        processes.retain(|&id| self.supervisor_of(id).is_some());
        let networks = processes.iter().map(|&id| (identity(id, "ns/net"), id));
        let mut networks = BTreeMap::from_iter(networks);
        networks.remove(&identity(own_id(), "ns/net"));
        let mut sockets = bound::sockets_at(address, None)?;
        let elsewhere = networks.values();
        sockets.extend(
            elsewhere
                .flat_map(|&id| bound::sockets_at(address, Some(id)))
                .flatten(),
        );
        // The second look is for an id that has passed to another process meanwhile.
        let holder = |&socket: &u32| {
            (processes.iter().copied())
                .find(|&id| holds(id, socket) && self.supervisor_of(id).is_some())
        };
        let holders: Option<Vec<ProcessId>> = sockets.iter().map(holder).collect();
        holders?.pop()
    }
}

/// Connects a job's socket to whatever the job itself could reach at a Unix address.
pub(in crate::os::linux::confine) fn connect_locally(call: Call, socket: OwnedFd, name: &[u8]) {
    let prepare = || {
        let (address, file) = match name.split(|&byte| byte == 0).next().unwrap_or_default() {
            [] => (
                SocketAddrUnix::new_abstract_name(name.get(1..).ok_or(Errno::INVAL)?)?,
                None,
            ),
            path => {
                let (file, _) = find(
                    call.thread,
                    libc::AT_FDCWD as u64,
                    OsStr::from_bytes(path).as_ref(),
                )?;
                (SocketAddrUnix::new(link_to(&file))?, Some(file))
            }
        };
        Ok(Connection {
            socket,
            address,
            _file: file,
            caller: Status::of(call.thread).ok_or(Errno::SRCH)?,
        })
    };
    match prepare() {
        Ok(connection) => connection.answer(call),
        Err(error) => call.end_with(Err(error)),
    }
}

impl Connection {
    fn answer(self, call: Call) {
        if call.unanswered() > MOST_WAITING {
            return call.end_with(Err(Errno::AGAIN));
        }
        // A server that accepts nothing must not hold up the supervisor.
        let (thread, waiting) = (std::thread::Builder::new(), call.clone());
        let connect = move || waiting.end_with(self.make());
        if thread.stack_size(STACK_BYTES).spawn(connect).is_err() {
            call.end_with(Err(Errno::AGAIN));
        }
    }

    /// The server learns who connects, so this thread takes on the caller's user. It ends next.
    fn make(self) -> Result<(), Errno> {
        let user = Uid::from_raw(self.caller.users[1]);
        let group = Gid::from_raw(self.caller.effective_group);
        if (user, group) != (process::geteuid(), process::getegid()) {
            let groups = self.caller.groups.iter().map(|&it| Gid::from_raw(it));
            set_thread_groups(&Vec::from_iter(groups))?;
            set_thread_res_gid(None, group, None)?;
            set_thread_res_uid(None, user, None)?;
            // That closed our `/proc` directory, through which supervisors share a loopback.
            process::set_dumpable_behavior(DumpableBehavior::Dumpable)?;
        }
        retry_on_intr(|| rustix::net::connect(&self.socket, &self.address))
    }
}

/// Opens the socket at a path as a thread sees it, unless Landlock's answer is right in any case.
fn guarded_socket(thread: ProcessId, path: &[u8], usual: &Confinement) -> Option<File> {
    support().confines_sockets.then_some(())?;
    let start = if path.starts_with(b"/") {
        "root"
    } else {
        "cwd"
    };
    let path = [format!("/proc/{thread}/{start}/").as_bytes(), path].concat();
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(OsStr::from_bytes(&path), flags, Mode::empty()).ok()?);
    let real = fs::read_link(link_to(&file)).ok()?;
    let is_open = usual.sockets.iter().any(|it| real.starts_with(it));
    // Many programs try the system's own services as they start.
    let is_systems = real.starts_with("/run") && usual.access(&real) != Access::Write;
    (file.metadata().ok()?.file_type().is_socket() && !is_open && !is_systems).then_some(file)
}

/// The kernel names a socket's file by its mount's device, which on btrfs is not the one in `stat`.
fn file_address(thread: ProcessId, file: &File) -> Option<Address> {
    let facts = file.metadata().ok()?;
    let details = fs::read_to_string(format!("/proc/self/fdinfo/{}", file.as_raw_fd())).ok()?;
    let mount = details.lines().find_map(|it| it.strip_prefix("mnt_id:"))?;
    let device_in = |id: ProcessId| {
        let mounts = fs::read(format!("/proc/{id}/mountinfo")).ok()?;
        let mounts = String::from_utf8_lossy(&mounts);
        let is_meant = |line: &&str| line.split(' ').next() == Some(mount.trim());
        let line = mounts.lines().find(is_meant)?;
        let (major, minor) = line.split(' ').nth(2)?.split_once(':')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    };
    let (major, minor) = (device_in(thread).or_else(|| device_in(own_id())))
        .unwrap_or((major(facts.dev()), minor(facts.dev())));
    Some(Address::File {
        inode: facts.ino() as u32,
        device: major << 20 | minor,
    })
}

fn holds(id: ProcessId, socket: u32) -> bool {
    let name = format!("socket:[{socket}]");
    let open = fs::read_dir(format!("/proc/{id}/fd")).into_iter().flatten();
    (open.flatten()).any(|it| it.path().read_link().is_ok_and(|it| it == Path::new(&name)))
}
