//! What a copy of this program does as one of doctor's jobs. No probe changes or shows anything.

use std::fs::File;
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use crate::os;

/// The exit status of a probe that was stopped, which no other failure of ours has.
pub const STOPPED: u8 = 3;
const CONNECT_LIMIT: Duration = Duration::from_secs(3);

/// `announce` is given a line that the starter of a lasting probe waits for.
pub fn attempt(name: &str, target: &str, announce: impl Fn(&str)) -> io::Result<()> {
    match name {
        "write" => File::options().append(true).open(target).map(drop),
        "read" => File::open(target)?.read_exact(&mut [0]),
        "connect" => {
            let address = (Ipv4Addr::LOCALHOST, number::<u16>(target)?).into();
            TcpStream::connect_timeout(&address, CONNECT_LIMIT).map(drop)
        }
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

fn number<T: FromStr>(text: &str) -> io::Result<T> {
    text.parse().map_err(|_| io::ErrorKind::InvalidInput.into())
}
