//! The seccomp filter. Rare calls go to the supervisor, which refuses and records them. So do
//! the calls that it may have to make on the job's behalf.

use std::os::fd::RawFd;

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_K, BPF_LD, BPF_RET, BPF_W,
    c_long, sock_filter,
};
use rustix::io::Errno;

use super::entries;
use crate::os::linux::checked;

const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xc000_003e)
} else if cfg!(target_arch = "aarch64") {
    Some(0xc000_00b7)
} else if cfg!(target_arch = "riscv64") {
    Some(0xc000_00f3)
} else {
    None
};
/// x32 calls have the same architecture, and numbers from here on.
const FIRST_X32_CALL: u32 = 0x4000_0000;

/// Offsets in `seccomp_data`. Those of arguments are of their low halves.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const FIRST_ARGUMENT: u32 = 16;
const SECOND_ARGUMENT: u32 = 24;
const THIRD_ARGUMENT: u32 = 32;
const FOURTH_ARGUMENT: u32 = 40;
const SIXTH_ARGUMENT: u32 = 56;
/// With both of these bits a file is opened for neither reading nor writing.
const ACCESS_BITS: i32 = libc::O_WRONLY | libc::O_RDWR;
/// The other bits of a socket's type are flags.
pub const SOCKET_TYPE_BITS: u32 = 0xf;

/// What the filter does about IP sockets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sockets {
    Free,
    /// The supervisor makes or answers each call that could send a first packet.
    Paused,
    Blocked,
}

macro_rules! calls {
    ($($call:ident)*) => { &[$((libc::$call, stringify!($call))),*] };
}

const RARE: &[(c_long, &str)] = calls!(
    SYS_mount SYS_umount2 SYS_pivot_root SYS_chroot SYS_open_tree SYS_move_mount SYS_fsopen SYS_fspick
    SYS_mount_setattr SYS_setns SYS_bpf SYS_init_module SYS_finit_module SYS_delete_module
    SYS_kexec_load SYS_reboot SYS_swapon SYS_swapoff SYS_acct SYS_open_by_handle_at SYS_settimeofday
    SYS_clock_settime SYS_add_key SYS_request_key SYS_keyctl
);
/// This is `open_tree_attr`, which can also take the read-only flag off a copy of a mount.
const OPEN_TREE_ATTR: c_long = 467;

/// No process has this id. Asking for its group is how a process learns that it is under the filter.
const MARK: i32 = -0x6f61_726c;

/// Returns whether this process is itself part of a confined job.
pub fn is_in_force() -> bool {
    // SAFETY: the call takes no pointer.
    checked(unsafe { libc::getpgid(MARK) }.into()) == Err(Errno::ALREADY)
}

pub fn call_name(number: c_long) -> &'static str {
    match number {
        libc::SYS_ptrace => "ptrace",
        libc::SYS_prlimit64 => "prlimit",
        libc::SYS_ioctl => "ioctl(TIOCSTI)",
        OPEN_TREE_ATTR => "open_tree_attr",
        _ => RARE
            .iter()
            .find(|(call, _)| *call == number)
            .map_or("unknown", |(_, name)| name.trim_start_matches("SYS_")),
    }
}

pub fn is_available() -> bool {
    let action = libc::SECCOMP_RET_ERRNO;
    // SAFETY: the call reads one 32-bit action.
    ARCHITECTURE.is_some()
        && unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_GET_ACTION_AVAIL,
                0,
                &raw const action,
            )
        } == 0
}

pub struct Filter {
    reporting: Vec<sock_filter>,
    /// A process can have one listener, so inside another sandbox calls only fail.
    silent: Vec<sock_filter>,
}

impl Filter {
    /// `landlock` is the version that confines the job, if one does.
    pub fn new(sockets: Sockets, landlock: Option<i64>, has_neighbours: bool) -> Self {
        let refused = fails_with(libc::EPERM);
        let notified = libc::SECCOMP_RET_USER_NOTIF;
        // Landlock itself keeps a tracer to its own job.
        let silent_attach = if landlock.is_some() {
            libc::SECCOMP_RET_ALLOW
        } else {
            refused
        };
        let unwatched = match sockets {
            Sockets::Paused => Sockets::Blocked,
            other => other,
        };
        let (mut paused, mut unpaused) = (Vec::new(), Vec::new());
        if landlock.is_some_and(|it| it < entries::JUDGES_TRUNCATION) {
            paused = truncations(notified);
            unpaused = truncations(fails_with(libc::EACCES));
        }
        if landlock.is_some_and(|it| it < entries::JUDGES_MOVES) {
            paused.extend(any_of(entries::MOVES.iter().map(|&it| it as u32), notified));
        }
        Self {
            reporting: program(notified, notified, sockets, has_neighbours, paused),
            silent: program(refused, silent_attach, unwatched, false, unpaused),
        }
    }

    /// Gives the listener, if there can be one. It does not allocate.
    pub fn install(&self, reports: bool) -> Result<Option<RawFd>, Errno> {
        let load = |program: &[sock_filter], flags: libc::c_ulong| {
            let program = libc::sock_fprog {
                len: program.len() as u16,
                filter: program.as_ptr().cast_mut(),
            };
            // Without the second flag, older kernels slow the whole job with a Spectre mitigation.
            let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
            // SAFETY: the kernel only reads the instructions, which outlive the call.
            checked(unsafe {
                libc::syscall(
                    libc::SYS_seccomp,
                    libc::SECCOMP_SET_MODE_FILTER,
                    flags,
                    &raw const program,
                )
            })
        };
        // Without the second flag, a signal could restart a call that the supervisor has made.
        let (listening, patient) = (
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
            libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
        );
        let listen = || match load(&self.reporting, listening | patient) {
            // Linux has that flag from 5.19.
            Err(Errno::INVAL) => load(&self.reporting, listening),
            result => result,
        };
        match reports.then(listen) {
            Some(Ok(listener)) => Ok(Some(listener as RawFd)),
            _ => load(&self.silent, 0).map(|_| None),
        }
    }
}

fn program(
    rare: u32,
    attach: u32,
    sockets: Sockets,
    has_neighbours: bool,
    for_old_landlock: Vec<sock_filter>,
) -> Vec<sock_filter> {
    let (allowed, absent) = (libc::SECCOMP_RET_ALLOW, fails_with(libc::ENOSYS));
    let mut program = vec![
        load(ARCH),
        jump(BPF_JEQ, ARCHITECTURE.unwrap_or(0), 1, 0),
        give(absent),
    ];
    program.extend([
        load(NUMBER),
        jump(BPF_JGE, FIRST_X32_CALL, 0, 1),
        give(absent),
    ]);
    // io_uring would open sockets unseen. Its users fall back quietly when it seems absent.
    program.extend(any_of([libc::SYS_io_uring_setup as u32], absent));
    program.extend(any_of(
        RARE.iter()
            .map(|&(call, _)| call as u32)
            .chain([OPEN_TREE_ATTR as u32]),
        rare,
    ));
    program.extend(for_old_landlock);
    if has_neighbours {
        // Runtimes signal their own threads all the time, with calls that are not among these.
        let calls = [
            libc::SYS_kill,
            libc::SYS_pidfd_send_signal,
            libc::SYS_connect,
        ];
        program.extend(any_of(
            calls.map(|it| it as u32),
            libc::SECCOMP_RET_USER_NOTIF,
        ));
    }

    if sockets == Sockets::Paused {
        program.extend(paused_sockets());
    }

    let mut by_argument =
        |call: c_long, argument: u32, values: &[u32], action: u32, otherwise: u32| {
            program.extend(when(
                call as u32,
                &[choose(argument, values, action, otherwise)],
            ));
        };
    by_argument(
        libc::SYS_ioctl,
        SECOND_ARGUMENT,
        &[libc::TIOCSTI as u32, libc::TIOCLINUX as u32],
        rare,
        allowed,
    );
    #[allow(
        clippy::unnecessary_cast,
        reason = "the requests are signed under musl"
    )]
    by_argument(
        libc::SYS_ptrace,
        FIRST_ARGUMENT,
        &[libc::PTRACE_ATTACH as u32, libc::PTRACE_SEIZE as u32],
        attach,
        allowed,
    );
    // A limit on processor time would end another process as a signal does.
    by_argument(libc::SYS_prlimit64, FIRST_ARGUMENT, &[0], allowed, attach);
    by_argument(
        libc::SYS_getpgid,
        FIRST_ARGUMENT,
        &[MARK as u32],
        fails_with(libc::EALREADY),
        allowed,
    );
    if sockets == Sockets::Blocked {
        by_argument(
            libc::SYS_socket,
            FIRST_ARGUMENT,
            &[libc::AF_UNIX as u32, libc::AF_NETLINK as u32],
            allowed,
            fails_with(libc::ENETUNREACH),
        );
    } else {
        // It reaches a virtual machine's host from any namespace.
        by_argument(
            libc::SYS_socket,
            FIRST_ARGUMENT,
            &[libc::AF_VSOCK as u32],
            fails_with(libc::EAFNOSUPPORT),
            allowed,
        );
    }
    program.push(give(allowed));
    program
}

/// Gives `action` for each call that empties a file with no need of the right to write it.
fn truncations(action: u32) -> Vec<sock_filter> {
    let opening = |flags| {
        let ways = [libc::O_RDONLY, ACCESS_BITS].map(|it| (it | libc::O_TRUNC) as u32);
        [
            vec![load(flags), keep_bits((libc::O_TRUNC | ACCESS_BITS) as u32)],
            any_of(ways, action),
            vec![give(libc::SECCOMP_RET_ALLOW)],
        ]
    };
    [
        any_of([libc::SYS_truncate as u32], action),
        // Its flags are out of a filter's sight. Its users fall back when it seems absent.
        any_of([libc::SYS_openat2 as u32], fails_with(libc::ENOSYS)),
        when(libc::SYS_openat as u32, &opening(THIRD_ARGUMENT)),
        #[cfg(target_arch = "x86_64")]
        when(libc::SYS_open as u32, &opening(SECOND_ARGUMENT)),
    ]
    .concat()
}

/// Leaves a job only TCP, whose connections we make, and UDP on sockets that we give it.
fn paused_sockets() -> Vec<sock_filter> {
    let (allowed, paused) = (libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF);
    let (no_protocol, unsupported) = (
        fails_with(libc::EPROTONOSUPPORT),
        fails_with(libc::EOPNOTSUPP),
    );
    let of_type = |kind: i32, protocol: i32, action| {
        let protocols = [0, protocol as u32];
        when(
            kind as u32,
            &[choose(THIRD_ARGUMENT, &protocols, action, no_protocol)],
        )
    };
    let socket = [
        vec![load(FIRST_ARGUMENT)],
        any_of([libc::AF_UNIX as u32, libc::AF_NETLINK as u32], allowed),
        vec![
            jump(BPF_JEQ, libc::AF_INET as u32, 2, 0),
            jump(BPF_JEQ, libc::AF_INET6 as u32, 1, 0),
            give(fails_with(libc::EAFNOSUPPORT)),
            load(SECOND_ARGUMENT),
            keep_bits(SOCKET_TYPE_BITS),
        ],
        of_type(libc::SOCK_STREAM, libc::IPPROTO_TCP, allowed),
        of_type(libc::SOCK_DGRAM, libc::IPPROTO_UDP, paused),
        vec![give(no_protocol)],
    ];
    // This flag connects a socket with no call of `connect`.
    let no_fast_open = |flags| {
        let test = jump(BPF_JSET, libc::MSG_FASTOPEN as u32, 0, 1);
        vec![load(flags), test, give(unsupported)]
    };
    let address_lengths = [
        size_of::<libc::sockaddr_in>(),
        size_of::<libc::sockaddr_in6>(),
    ];
    let address_lengths = address_lengths.map(|it| it as u32);
    // A routing header would send a connection's packets by way of any address.
    let routing = [libc::IPV6_RTHDR, libc::IPV6_2292PKTOPTIONS].map(|it| it as u32);
    let routing = choose(THIRD_ARGUMENT, &routing, unsupported, allowed);
    let options = [
        vec![load(SECOND_ARGUMENT)],
        when(libc::IPPROTO_IPV6 as u32, &[routing]),
        vec![give(allowed)],
    ];
    let send_to = [
        no_fast_open(FOURTH_ARGUMENT),
        choose(SIXTH_ARGUMENT, &address_lengths, paused, allowed),
    ];
    let send = |flags| [no_fast_open(flags), vec![give(allowed)]];
    [
        any_of([libc::SYS_connect as u32, libc::SYS_listen as u32], paused),
        when(libc::SYS_socket as u32, &socket),
        when(libc::SYS_setsockopt as u32, &options),
        when(libc::SYS_sendto as u32, &send_to),
        when(libc::SYS_sendmsg as u32, &send(THIRD_ARGUMENT)),
        when(libc::SYS_sendmmsg as u32, &send(FOURTH_ARGUMENT)),
    ]
    .concat()
}

/// Runs the parts, which end in a decision, if the loaded value is this one.
fn when(value: u32, parts: &[Vec<sock_filter>]) -> Vec<sock_filter> {
    let body = parts.concat();
    [vec![jump(BPF_JEQ, value, 0, body.len() as u8)], body].concat()
}

/// Decides by whether an argument is one of these values.
fn choose(argument: u32, values: &[u32], action: u32, otherwise: u32) -> Vec<sock_filter> {
    let tests = any_of(values.iter().copied(), action);
    [vec![load(argument)], tests, vec![give(otherwise)]].concat()
}

/// Gives `action` if the loaded value is one of these, and otherwise goes on.
fn any_of(values: impl IntoIterator<Item = u32>, action: u32) -> Vec<sock_filter> {
    let values: Vec<u32> = values.into_iter().collect();
    let tests = values.iter().enumerate().map(|(index, &value)| {
        let later = (values.len() - index - 1) as u8;
        jump(BPF_JEQ, value, later, u8::from(later == 0))
    });
    tests.chain([give(action)]).collect()
}

const fn fails_with(error: i32) -> u32 {
    libc::SECCOMP_RET_ERRNO | error as u32
}

fn load(offset: u32) -> sock_filter {
    sock_filter {
        code: (BPF_LD | BPF_W | BPF_ABS) as u16,
        jt: 0,
        jf: 0,
        k: offset,
    }
}

fn keep_bits(bits: u32) -> sock_filter {
    sock_filter {
        code: (BPF_ALU | BPF_AND | BPF_K) as u16,
        ..give(bits)
    }
}

fn jump(test: u32, value: u32, skip_if: u8, skip_unless: u8) -> sock_filter {
    sock_filter {
        code: (BPF_JMP | test | BPF_K) as u16,
        jt: skip_if,
        jf: skip_unless,
        k: value,
    }
}

fn give(action: u32) -> sock_filter {
    sock_filter {
        code: (BPF_RET | BPF_K) as u16,
        jt: 0,
        jf: 0,
        k: action,
    }
}
