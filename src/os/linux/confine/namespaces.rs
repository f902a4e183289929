//! Makes namespaces in a short-lived child, and keeps them by descriptor for commands to join.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::sync::OnceLock;

use rustix::io::Errno;
use rustix::mount::{MountPropagationFlags, mount_change};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::{Pid, WaitOptions, getegid, geteuid, waitpid};
use rustix::thread::{self, CapabilitySet};

use super::{mounts, terminals};
use crate::os::ProcessId;
use crate::os::linux::{checked, spawn::in_shared_memory};

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("namespaces are not available")]
    Unavailable,
    #[error(transparent)]
    Failed(#[from] io::Error),
}

#[derive(Default)]
pub struct Namespaces {
    /// The user namespace is absent for a process that may make the others without one.
    pub user: Option<OwnedFd>,
    pub network: Option<OwnedFd>,
    pub mount: Option<OwnedFd>,
    /// This is the directory of the pseudo-terminals that are made inside.
    pub terminals: Option<OwnedFd>,
}

/// Returns whether a process can get a mount namespace and use it. Ubuntu allows only the first.
pub fn has_namespaces() -> bool {
    static IS_AVAILABLE: OnceLock<bool> = OnceLock::new();
    *IS_AVAILABLE.get_or_init(|| {
        // The outer sandbox would record the attempt as an anomaly.
        if super::filter::is_in_force() {
            return false;
        }
        let mut result = Err(Errno::PERM);
        let child = in_shared_memory(first_flags(), &mut || result = stop_propagation());
        child.is_ok_and(|child| {
            let _ = waitpid(Pid::from_raw(child), WaitOptions::empty());
            result.is_ok()
        })
    })
}

fn first_flags() -> i32 {
    let is_privileged = thread::capabilities(None)
        .is_ok_and(|sets| sets.effective.contains(CapabilitySet::SYS_ADMIN));
    libc::CLONE_NEWNS
        | if is_privileged {
            0
        } else {
            libc::CLONE_NEWUSER
        }
}

/// The machine's new mounts still arrive, and ours stay here.
fn stop_propagation() -> Result<(), Errno> {
    mount_change(
        c"/",
        MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC,
    )
}

impl Namespaces {
    /// Adds a mount namespace to `base`. Only for a process that has one thread.
    pub fn create(
        base: Option<&Self>,
        has_own_network: bool,
        mounts: &mounts::Mounts<'_>,
    ) -> Result<Self, SetupError> {
        let needs_users = base.is_none() && first_flags() & libc::CLONE_NEWUSER != 0;
        let for_root = (needs_users && geteuid().is_root()).then(Self::with_all_users);
        let for_root = for_root.and_then(Result::ok);
        let makes_users = needs_users && for_root.is_none();
        let has_network = has_own_network || base.is_some();
        let base = base.or(for_root.as_ref());
        let has_users = makes_users || base.is_some_and(Self::has_own_users);
        let set_up = || {
            base.map_or(Ok(()), Self::enter).map_err(io::Error::from)?;
            leave_mounts(makes_users).map_err(|_| SetupError::Unavailable)?;
            if has_own_network {
                let raised = unshare(libc::CLONE_NEWNET).and_then(|()| raise_loopback());
                raised.map_err(io::Error::from)?;
            }
            mounts::apply(mounts)?;
            Ok(Self {
                user: has_users.then(|| own("user")).transpose()?,
                network: has_network.then(|| own("net")).transpose()?,
                mount: Some(own("mnt")?),
                terminals: terminals::mount_own(),
            })
        };
        in_child(0, set_up, |_| Ok(()))
    }

    /// Makes a user namespace in which everyone keeps their number. Only a process outside can map
    /// them.
    fn with_all_users() -> Result<Self, SetupError> {
        let hold = || {
            Ok(Self {
                user: Some(own("user")?),
                ..Self::default()
            })
        };
        in_child(libc::CLONE_NEWUSER, hold, map_everyone)
    }

    pub fn has_own_users(&self) -> bool {
        self.user.is_some()
    }

    /// The user namespace comes first, since it gives the right to join the others.
    pub fn enter(&self) -> Result<(), Errno> {
        let mut all = [&self.user, &self.network, &self.mount]
            .into_iter()
            .flatten();
        all.try_for_each(|namespace| thread::move_into_link_name_space(namespace.as_fd(), None))
    }
}

/// Runs `task` in a child that shares our memory and descriptors, which saves a fork's copying. It
/// may allocate, since we have one thread and that is suspended. `then` gets the ended child's id.
fn in_child<T>(
    flags: i32,
    task: impl Fn() -> Result<T, SetupError>,
    then: impl FnOnce(ProcessId) -> io::Result<()>,
) -> Result<T, SetupError> {
    let mut result = None;
    let child = in_shared_memory(flags | libc::CLONE_FILES, &mut || result = Some(task()))?;
    let finished = then(child);
    let _ = waitpid(Pid::from_raw(child), WaitOptions::empty());
    finished?;
    // A sandbox around us may end a process for trying.
    result.unwrap_or(Err(SetupError::Unavailable))
}

fn own(kind: &str) -> io::Result<OwnedFd> {
    File::open(format!("/proc/self/ns/{kind}")).map(OwnedFd::from)
}

fn unshare(flags: i32) -> Result<(), Errno> {
    // SAFETY: the call takes no pointer, and these flags do not touch the descriptor table.
    checked(unsafe { libc::unshare(flags) }.into()).map(drop)
}

/// Moves to a new mount namespace, inside a new user namespace that knows only us if asked.
fn leave_mounts(makes_users: bool) -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    if makes_users {
        unshare(libc::CLONE_NEWUSER)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    unshare(libc::CLONE_NEWNS)?;
    Ok(stop_propagation()?)
}

fn map_everyone(child: ProcessId) -> io::Result<()> {
    for file in ["uid_map", "gid_map"] {
        let identity = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [first, _, count] => format!("{first} {first} {count}\n"),
            _ => String::new(),
        };
        let ours = fs::read_to_string(format!("/proc/self/{file}"))?;
        let map: String = ours.lines().map(identity).collect();
        fs::write(format!("/proc/{child}/{file}"), map)?;
    }
    Ok(())
}

fn raise_loopback() -> Result<(), Errno> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: all zeroes is a valid request, and the call reads exactly that structure.
    let result = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as libc::c_char, b'o' as libc::c_char]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        libc::ioctl(
            socket.as_raw_fd(),
            libc::SIOCSIFFLAGS as _,
            &raw const request,
        )
    };
    checked(result.into()).map(drop)
}
