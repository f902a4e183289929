//! Under the name `probe`, this binary is a small program that does one act and exits, so that the
//! tests need no compiler or interpreter.

#![allow(unsafe_code, reason = "some acts are system calls with no safe form")]

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::mount::{MountPropagationFlags, mount_change};
use rustix::process::{Pid, Resource, Rlimit, prlimit};

/// Runs before the test harness, while there is one thread, as joining a namespace requires.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = act_if_probe;

extern "C" fn act_if_probe() {
    let line = fs::read_to_string("/proc/self/cmdline").unwrap_or_default();
    let words: Vec<&str> = line.split_terminator('\0').collect();
    if let [name, words @ ..] = &words[..]
        && name.rsplit('/').next() == Some("probe")
    {
        let result = act(words).inspect_err(|error| eprintln!("probe: {error}"));
        std::process::exit(result.is_err().into());
    }
}

fn act(words: &[&str]) -> io::Result<()> {
    match *words {
        ["listen", "tcp"] => stay(&TcpListener::bind("127.0.0.1:0").map(leak)?.local_addr()?),
        ["listen", name] => UnixListener::bind_addr(&unix(name)?)
            .map(leak)
            .and_then(|_| stay(&name)),
        ["connect", "tcp", address] => TcpStream::connect(address).map(drop),
        ["connect", name] => UnixStream::connect_addr(&unix(name)?).map(drop),
        ["greet", name] => {
            let listener = UnixListener::bind_addr(&unix(name)?)?;
            std::thread::spawn(move || {
                for mut client in listener.incoming().flatten() {
                    let user = rustix::net::sockopt::socket_peercred(&client).unwrap().uid;
                    let _ = writeln!(client, "hello {}", user.as_raw());
                }
            });
            stay(&std::process::id())
        }
        ["hear", name] => {
            let mut server = UnixStream::connect_addr(&unix(name)?)?;
            io::copy(&mut server, &mut io::stdout()).map(drop)
        }
        ["as", user, program, ref arguments @ ..] => {
            let user = user.parse().map_err(io::Error::other)?;
            Err(Command::new(program)
                .args(arguments)
                .uid(user)
                .gid(user)
                .exec())
        }
        ["end-by-descriptor", id] => {
            let id = Pid::from_raw(id.parse().map_err(io::Error::other)?).unwrap();
            let held = rustix::process::pidfd_open(id, rustix::process::PidfdFlags::empty())?;
            let signal = rustix::process::Signal::TERM;
            Ok(rustix::process::pidfd_send_signal(held, signal)?)
        }
        ["truncate", path] => {
            let path = std::ffi::CString::new(path)?;
            // SAFETY: the path is a C string.
            match unsafe { libc::truncate(path.as_ptr(), 0) } {
                0 => Ok(()),
                _ => Err(io::Error::last_os_error()),
            }
        }
        ["open-emptied", path] => {
            let flags = OFlags::RDONLY | OFlags::CREATE | OFlags::TRUNC;
            Ok(rustix::fs::open(path, flags, Mode::RWXU).map(drop)?)
        }
        // `mv` would copy where this fails.
        ["rename", from, to] => fs::rename(from, to),
        ["datagram", address] => {
            let socket = UdpSocket::bind("127.0.0.1:0")?;
            socket.send_to(words[0].as_bytes(), address).map(drop)
        }
        ["reach-own", "tcp"] => {
            let listener = TcpListener::bind("127.0.0.1:0")?;
            TcpStream::connect(listener.local_addr()?).map(drop)
        }
        ["reach-own", name] => {
            let _listener = UnixListener::bind_addr(&unix(name)?)?;
            UnixStream::connect_addr(&unix(name)?).map(drop)
        }
        ["terminal"] => new_terminal().and_then(|name| stay(&name)),
        ["use-own-terminal"] => {
            let device = File::options()
                .read(true)
                .write(true)
                .open(new_terminal()?)?;
            Ok(rustix::termios::ttyname(device, Vec::new()).map(drop)?)
        }
        ["socket-pair"] => {
            let (mut one, mut other) = UnixStream::pair()?;
            one.write_all(b"x")?;
            other.read_exact(&mut [0])
        }
        ["stay"] => {
            // SAFETY: no pointer is passed. It fails without Yama, which then restricts nothing.
            unsafe { libc::prctl(libc::PR_SET_PTRACER, libc::PR_SET_PTRACER_ANY) };
            stay(&std::process::id())
        }
        ["trace", "child"] => {
            let mut child = Command::new("probe")
                .arg("stay")
                .stdout(Stdio::piped())
                .spawn()?;
            let mut id = String::new();
            BufReader::new(child.stdout.take().unwrap()).read_line(&mut id)?;
            let traced = trace(id.trim());
            child.kill().and_then(|()| child.wait()).and(traced)
        }
        ["trace", id] => trace(id),
        ["limit", id] => {
            let id = Pid::from_raw(id.parse().map_err(io::Error::other)?);
            let none = Rlimit {
                current: Some(0),
                maximum: Some(0),
            };
            Ok(prlimit(id, Resource::Core, none).map(drop)?)
        }
        // SAFETY: the call reads one byte.
        ["push-input"] => checked(unsafe { libc::ioctl(0, libc::TIOCSTI, c" ".as_ptr()) }),
        ["keyctl"] => {
            let (request, own) = (libc::KEYCTL_GET_KEYRING_ID, libc::KEY_SPEC_THREAD_KEYRING);
            // SAFETY: no pointer is passed. The keyring that it makes ends with this thread.
            checked(unsafe { libc::syscall(libc::SYS_keyctl, request, own, 1) })
        }
        ["allocate", mebibytes] => {
            let mut memory = Vec::<u8>::new();
            memory.try_reserve(mebibytes.parse::<usize>().unwrap() << 20)?;
            std::hint::black_box(memory);
            Ok(())
        }
        ["forbid-namespaces"] => forbid_namespaces().and_then(|()| stay(&std::process::id())),
        ["use-namespaces"] => {
            let is_root = rustix::process::geteuid().is_root();
            // SAFETY: no pointer is passed.
            let unshare = |flags| checked(unsafe { libc::unshare(flags) });
            unshare(libc::CLONE_NEWNS | libc::CLONE_NEWUSER).or_else(|error| {
                if is_root {
                    unshare(libc::CLONE_NEWNS)
                } else {
                    Err(error)
                }
            })?;
            Ok(mount_change("/", MountPropagationFlags::DOWNSTREAM)?)
        }
        ["beside", holder, program, ref arguments @ ..] => {
            let namespace = File::open(format!("/proc/{holder}/ns/user"))?;
            // SAFETY: no pointer is passed.
            checked(unsafe { libc::setns(namespace.as_raw_fd(), libc::CLONE_NEWUSER) })?;
            Err(Command::new(program).args(arguments).exec())
        }
        _ => Err(io::Error::other(format!("no such act: {words:?}"))),
    }
}

/// `@NAME` is an abstract socket.
fn unix(name: &str) -> io::Result<SocketAddr> {
    match name.strip_prefix('@') {
        Some(name) => SocketAddr::from_abstract_name(name),
        None => SocketAddr::from_pathname(name),
    }
}

/// Makes a pseudo-terminal that lasts as long as this process, and gives its path.
fn new_terminal() -> io::Result<String> {
    use rustix::pty::{self, OpenptFlags};
    let ours = leak(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?);
    pty::unlockpt(ours)?;
    Ok(pty::ptsname(ours, Vec::new())?.to_string_lossy().into())
}

fn leak<T>(listener: T) -> &'static T {
    Box::leak(Box::new(listener))
}

/// Prints a line, and lives for as long as its scratch directory.
fn stay(line: &dyn std::fmt::Display) -> io::Result<()> {
    println!("{line}");
    while std::env::current_dir().is_ok() {
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

/// Seizing does not stop the process, and ends with this one.
fn trace(id: &str) -> io::Result<()> {
    let id: libc::pid_t = id.parse().map_err(io::Error::other)?;
    // SAFETY: no pointer is passed.
    checked(unsafe { libc::ptrace(libc::PTRACE_SEIZE, id, 0_usize, 0_usize) })
}

/// Moves to a new user namespace in which no other can be made.
fn forbid_namespaces() -> io::Result<()> {
    let (user, group) = (rustix::process::geteuid(), rustix::process::getegid());
    // SAFETY: no pointer is passed.
    checked(unsafe { libc::unshare(libc::CLONE_NEWUSER) })?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
    fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))?;
    // Each user namespace has its own limit, so this is not the machine's.
    fs::write("/proc/sys/user/max_user_namespaces", "0")
}

fn checked(result: impl Into<i64>) -> io::Result<()> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
