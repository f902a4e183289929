//! Asks the kernel which Unix socket is bound to a file or an abstract name.
//!
//! The path that a socket was bound to proves nothing, since another file can be moved there.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

use rustix::io::Errno;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};
use rustix::process::{Pid, WaitOptions, waitpid};
use rustix::thread::move_into_link_name_space;

use crate::os::ProcessId;
use crate::os::linux::{checked, spawn::in_shared_memory};

// These are from `linux/sock_diag.h` and `linux/unix_diag.h`.
const BY_FAMILY: u16 = 20;
const SHOW_NAME_AND_FILE: u32 = 3;
const NAME: u16 = 0;
const FILE: u16 = 1;
const CONNECTED: u8 = 1;
const HEADER_BYTES: usize = 16;
const DESCRIPTION_BYTES: usize = 16;
const NS_GET_USERNS: u32 = 0xb701;
const SO_NETNS_COOKIE: i32 = 71;

#[derive(PartialEq, Eq)]
pub enum Address {
    /// The device is in the kernel's own form.
    File { inode: u32, device: u32 },
    /// The name has its leading zero, and holds within one network namespace.
    Abstract { name: Vec<u8>, network: u64 },
}

/// Lists the inodes of the sockets at an address, in our network namespace or in a process's.
pub fn sockets_at(address: &Address, beside: Option<ProcessId>) -> Option<Vec<u32>> {
    let kernel = match beside {
        Some(id) => open_beside(id)?,
        None => open().ok()?,
    };
    let network = network_of(kernel.as_fd())?;
    let request = [
        &40_u32.to_ne_bytes()[..],
        &BY_FAMILY.to_ne_bytes(),
        &((libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16).to_ne_bytes(),
        &[0; 8],
        &[libc::AF_UNIX as u8, 0, 0, 0],
        &u32::MAX.to_ne_bytes(),
        &[0; 4],
        &SHOW_NAME_AND_FILE.to_ne_bytes(),
        &[0; 8],
    ];
    net::send(&kernel, &request.concat(), SendFlags::empty()).ok()?;
    let (mut found, mut buffer) = (Vec::new(), vec![0; 32 << 10]);
    loop {
        let (length, _) = net::recv(&kernel, &mut buffer[..], RecvFlags::DONTWAIT).ok()?;
        let mut rest = buffer.get(..length)?;
        while !rest.is_empty() {
            let (length, kind) = (word(rest, 0)? as usize, half_word(rest, 4)?);
            if kind != BY_FAMILY {
                return (i32::from(kind) == libc::NLMSG_DONE).then_some(found);
            }
            let socket = rest.get(HEADER_BYTES..length)?;
            if address_of(socket, network).as_ref() == Some(address) {
                found.push(word(socket, 4)?);
            }
            rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
        }
    }
}

fn address_of(socket: &[u8], network: u64) -> Option<Address> {
    // An accepted connection bears its listener's address.
    let (kind, state) = (*socket.get(1)?, *socket.get(2)?);
    (state != CONNECTED || i32::from(kind) == libc::SOCK_DGRAM).then_some(())?;
    let mut rest = socket.get(DESCRIPTION_BYTES..)?;
    loop {
        let length = usize::from(half_word(rest, 0)?);
        match (half_word(rest, 2)?, rest.get(4..length)?) {
            (NAME, name @ [0, ..]) => {
                let name = name.to_vec();
                return Some(Address::Abstract { name, network });
            }
            (FILE, file) => {
                let (inode, device) = (word(file, 0)?, word(file, 4)?);
                return Some(Address::File { inode, device });
            }
            _ => rest = rest.get(length.next_multiple_of(4)..)?,
        }
    }
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn half_word(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// Identifies the network namespace that a socket was made in.
pub fn network_of(socket: BorrowedFd<'_>) -> Option<u64> {
    let (mut cookie, mut length) = (0_u64, size_of::<u64>() as libc::socklen_t);
    // SAFETY: the call writes at most `length` bytes to the cookie, and the length itself.
    let result = unsafe {
        libc::getsockopt(
            socket.as_raw_fd(),
            libc::SOL_SOCKET,
            SO_NETNS_COOKIE,
            (&raw mut cookie).cast(),
            &raw mut length,
        )
    };
    (result == 0).then_some(cookie)
}

fn open() -> Result<OwnedFd, Errno> {
    let (family, protocol) = (AddressFamily::NETLINK, Some(netlink::SOCK_DIAG));
    net::socket_with(family, SocketType::RAW, SocketFlags::CLOEXEC, protocol)
}

/// A socket stays in the namespace that it was made in, so a short-lived child makes it there.
fn open_beside(id: ProcessId) -> Option<OwnedFd> {
    let network = File::open(format!("/proc/{id}/ns/net")).ok()?;
    // SAFETY: the call takes no pointer.
    let owner = checked(unsafe { libc::ioctl(network.as_raw_fd(), NS_GET_USERNS as _) }.into());
    // SAFETY: the kernel made this descriptor for us, and nothing else holds it.
    let owner = unsafe { OwnedFd::from_raw_fd(owner.ok()? as i32) };
    let mut opened = None;
    let child = in_shared_memory(libc::CLONE_FILES, &mut || {
        // This fails if we are in that user namespace already.
        let _ = move_into_link_name_space(owner.as_fd(), None);
        let entered = move_into_link_name_space(network.as_fd(), None);
        opened = entered.and_then(|()| open()).ok();
    });
    let _ = waitpid(Pid::from_raw(child.ok()?), WaitOptions::empty());
    opened
}
