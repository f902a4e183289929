//! What a copy of this program does as one of doctor's jobs. No probe leaves or shows anything.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener, TcpStream, ToSocketAddrs};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use crate::os;

/// The exit status of a probe that was stopped, which no other failure of ours has.
pub const STOPPED: u8 = 3;
/// No host can have this name.
pub const UNLISTED_NAME: &str = "oarlock-doctor.invalid";
const CONNECT_LIMIT: Duration = Duration::from_secs(3);

/// `announce` is given a line that the starter of a lasting probe waits for.
pub fn attempt(name: &str, target: &str, announce: impl Fn(&str)) -> io::Result<()> {
    match name {
        "write" => File::options().append(true).open(target).map(drop),
        "read" => File::open(target)?.read_exact(&mut [0]),
        "work" => work(Path::new(target)),
        "connect" => {
            let address = (Ipv4Addr::LOCALHOST, number::<u16>(target)?).into();
            TcpStream::connect_timeout(&address, CONNECT_LIMIT).map(drop)
        }
        "name" if cfg!(target_os = "linux") => connect_by_name(number(target)?),
        "name" => connect_through_gateway(number(target)?),
        "socket" => os::connect(Path::new(target)).map(drop),
        "signal" => os::try_signal(number(target)?),
        "trace" => os::try_trace(number(target)?),
        "type" => os::try_typing(),
        "call" => os::try_rare_call(),
        "serve" => {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            announce(&listener.local_addr()?.port().to_string());
            listener.accept().map(drop)
        }
        "idle" => {
            os::welcome_tracers();
            announce("");
            io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
        }
        _ => Err(io::ErrorKind::InvalidInput.into()),
    }
}

/// Makes a directory, does in it what any build does, and removes it at once.
fn work(directory: &Path) -> io::Result<()> {
    let failed =
        |act: &'static str| move |error| io::Error::other(format!("cannot {act}: {error}"));
    let (inner, first) = (directory.join("inner"), directory.join("file"));
    let second = inner.join("file");
    fs::create_dir(directory).map_err(failed("make a directory"))?;
    let steps = || {
        fs::create_dir(&inner).map_err(failed("make a directory"))?;
        fs::write(&first, "scratch\n").map_err(failed("write a file"))?;
        fs::rename(&first, &second).map_err(failed("rename between directories"))?;
        fs::read(&second).map_err(failed("read a file"))
    };
    steps().and(fs::remove_dir_all(directory).map_err(failed("remove a directory")))
}

/// Only the gateway's stand-in address is tried, which no network routes.
fn connect_by_name(port: u16) -> io::Result<()> {
    let mut addresses = (format!("{UNLISTED_NAME}."), port).to_socket_addrs()?;
    let stand_in = addresses.find(|it| matches!(it.ip(), IpAddr::V4(ip) if ip.octets()[0] >= 240));
    TcpStream::connect_timeout(&stand_in.ok_or(io::ErrorKind::NotFound)?, CONNECT_LIMIT).map(drop)
}

fn connect_through_gateway(port: u16) -> io::Result<()> {
    let proxy = url::Url::parse(&std::env::var("HTTPS_PROXY").unwrap_or_default());
    let gateway = proxy
        .ok()
        .and_then(|it| it.port())
        .ok_or(io::ErrorKind::NotFound)?;
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, gateway))?;
    write!(stream, "CONNECT {UNLISTED_NAME}:{port} HTTP/1.1\r\n\r\n")?;
    let mut status = [0; 12];
    stream.read_exact(&mut status)?;
    match status.ends_with(b"200") {
        true => Ok(()),
        false => Err(io::ErrorKind::PermissionDenied.into()),
    }
}

fn number<T: FromStr>(text: &str) -> io::Result<T> {
    text.parse().map_err(|_| io::ErrorKind::InvalidInput.into())
}
