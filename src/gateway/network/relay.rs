//! Carries a connection that the job could not be given directly, to a host or through a proxy.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::gate::{Gate, Target};
use super::http::{self, Head};
use super::in_thread;
use super::proxies::Proxy;
use crate::store::Reach;

const BUFFER_BYTES: usize = 32 << 10;
/// A proxy could echo any other request, with our login in it.
const FORWARDED_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "DELETE", "PATCH", "OPTIONS"];

/// Once its jobs are over, a process goes on sending what they wrote for this long.
const LINGER: Duration = Duration::from_secs(60);

static UNDER_WAY: (Mutex<usize>, Condvar) = (Mutex::new(0), Condvar::new());

/// While this lives, we may hold bytes that a job takes for sent.
pub struct UnderWay(());

impl UnderWay {
    pub fn begin() -> Self {
        *under_way() += 1;
        Self(())
    }
}

impl Drop for UnderWay {
    fn drop(&mut self) {
        *under_way() -= 1;
        UNDER_WAY.1.notify_all();
    }
}

fn under_way() -> MutexGuard<'static, usize> {
    UNDER_WAY.0.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The kernel goes on sending for a program that has ended, so a relay must do that too.
pub fn finish_sending() {
    drop((UNDER_WAY.1).wait_timeout_while(under_way(), LINGER, |count| *count > 0));
}

/// One end of a relay, with what was read ahead from it.
pub type End = BufReader<TcpStream>;

pub fn end(stream: TcpStream) -> End {
    let _ = stream.set_nodelay(true);
    BufReader::with_capacity(BUFFER_BYTES, stream)
}

/// Opens a tunnel to an admitted target: through the proxy for it, or else directly.
pub fn tunnel(gate: &Gate, target: &Target) -> io::Result<End> {
    match gate.upstream.proxy_for(target, false) {
        Some(proxy) => through(gate, &proxy, target),
        None => gate.dial(target).map(end),
    }
}

fn through(gate: &Gate, proxy: &Proxy, target: &Target) -> io::Result<End> {
    let open = || {
        let (mut server, authority) = (end(proxy.connect()?), target.entry());
        let request = format!(
            "CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n{}\r\n",
            proxy.login()
        );
        server.get_mut().write_all(request.as_bytes())?;
        match http::status_of(&http::read_head(&mut server)?) {
            Some(200..300) => Ok(server),
            Some(status) => Err(io::Error::other(format!("it answered {status}"))),
            None => Err(io::Error::other("its answer is not HTTP")),
        }
    };
    noted(gate, target, open())
}

/// The job sees only a closed connection, so its status tells of the proxy's failure.
fn noted(gate: &Gate, target: &Target, opened: io::Result<End>) -> io::Result<End> {
    match &opened {
        Ok(_) => gate.note(target, Reach::Reached),
        Err(error) => _ = gate.withhold(target, &format!("the user's proxy failed: {error}")),
    }
    opened
}

/// Sends one plain HTTP request for `path` on to an admitted target, and relays the response.
pub fn forward(
    gate: &Gate,
    target: &Target,
    client: End,
    head: &Head,
    path: &str,
) -> io::Result<()> {
    let authority = target.entry().to_string();
    let authority = authority.strip_suffix(":80").unwrap_or(&authority);
    let is_simple = FORWARDED_METHODS.contains(&head.method.as_str()) && !head.is_upgrade();
    let mut server = match gate.upstream.proxy_for(target, true) {
        Some(proxy) if is_simple => {
            let mut server = noted(gate, target, proxy.connect().map(end))?;
            let uri = format!("http://{authority}{path}");
            (server.get_mut()).write_all(&head.rewritten(&uri, authority, &proxy.login()))?;
            return join_by(client, server, |from, mut to| {
                head.copy_body(from, &mut to)?;
                io::copy(from, &mut io::sink()).map(drop)
            });
        }
        Some(proxy) => through(gate, &proxy, target)?,
        None => end(gate.dial(target)?),
    };
    server
        .get_mut()
        .write_all(&head.rewritten(path, authority, ""))?;
    join(client, server)
}

/// Carries a connection whose protocol is not known, as the person's own tools would.
#[cfg(target_os = "linux")]
pub fn carry_by_first_bytes(gate: &Gate, target: &Target, mut client: End) -> io::Result<()> {
    const TLS_HANDSHAKE: u8 = 0x16;
    // In some protocols the server speaks first.
    let milliseconds = if matches!(target.port, 80 | 443) {
        60_000
    } else {
        500
    };
    let limit = Duration::from_millis(milliseconds);
    client.get_ref().set_read_timeout(Some(limit))?;
    let first = client.fill_buf().unwrap_or_default().to_vec();
    client.get_ref().set_read_timeout(None)?;
    let starts_request = |method: &&str| first.starts_with(format!("{method} /").as_bytes());
    if FORWARDED_METHODS.iter().any(starts_request)
        && gate.upstream.proxy_for(target, true).is_some()
    {
        let head = Head::parse(&http::read_head(&mut client)?).ok_or(io::ErrorKind::InvalidData)?;
        return forward(gate, target, client, &head, &head.target);
    }
    let server = match first.first() {
        Some(&TLS_HANDSHAKE) => tunnel(gate, target)?,
        // ssh and databases know no proxy variables.
        _ => match (gate.dial(target), gate.upstream.proxy_for(target, false)) {
            (Err(error), Some(proxy)) if error.kind() != io::ErrorKind::PermissionDenied => {
                through(gate, &proxy, target)?
            }
            (dialled, _) => end(dialled?),
        },
    };
    join(client, server)
}

/// Copies both ways until each side has closed.
pub fn join(client: End, server: End) -> io::Result<()> {
    join_by(client, server, copy)
}

fn join_by(
    mut client: End,
    mut server: End,
    send: impl FnOnce(&mut End, &TcpStream) -> io::Result<()>,
) -> io::Result<()> {
    let to_client = client.get_ref().try_clone()?;
    let to_server = server.get_ref().try_clone()?;
    in_thread(move || {
        let how = copy(&mut server, &to_client).map_or(Shutdown::Both, |()| Shutdown::Write);
        let _ = to_client.shutdown(how);
    })?;
    let sent = send(&mut client, &to_server);
    to_server.shutdown(if sent.is_ok() {
        Shutdown::Write
    } else {
        Shutdown::Both
    })?;
    sent
}

/// `io::copy` would splice, which takes two more descriptors for each direction.
fn copy(from: &mut End, mut to: &TcpStream) -> io::Result<()> {
    loop {
        let count = match from.fill_buf() {
            Ok([]) => return Ok(()),
            Ok(bytes) => to.write_all(bytes).map(|()| bytes.len())?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => 0,
            Err(error) => return Err(error),
        };
        from.consume(count);
    }
}
