//! The gateway as an HTTP proxy on the loopback, for systems that cannot pause a job's calls.

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;

use subtle::ConstantTimeEq;

use super::gate::{Gate, Target, is_local_place};
use super::http::{self, Head};
use super::proxies::Proxy;
use super::{in_thread, relay};
use crate::os::Interrupt;

/// Starts the proxy, and gives its URL. The password in that keeps other workspaces' jobs out.
pub fn start(gate: Arc<Gate>, end: Arc<Interrupt>) -> io::Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(io::Error::other)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?;
    let url = format!("http://job:{}@{address}", hex::encode(secret));
    let proxy = Proxy::at(&url);
    let login = proxy.as_ref().and_then(Proxy::authorization);
    let login: Arc<str> = login.ok_or(io::ErrorKind::InvalidInput)?.into();
    in_thread(move || {
        while is_called(&listener, &end) {
            let (gate, login) = (Arc::clone(&gate), Arc::clone(&login));
            let served = (listener.accept())
                .and_then(|(client, _)| in_thread(move || drop(serve(&gate, client, &login))));
            if served.is_err() {
                // Descriptors or threads are short, and the next try would come at once.
                std::thread::sleep(std::time::Duration::from_millis(50));
            }
        }
    })?;
    Ok(url)
}

#[cfg(unix)]
fn is_called(listener: &TcpListener, end: &Interrupt) -> bool {
    super::is_readable(listener, end)
}

/// There is no sandbox here, and so no list of hosts.
#[cfg(not(unix))]
fn is_called(_: &TcpListener, _: &Interrupt) -> bool {
    false
}

pub fn variables(url: &str) -> Vec<(String, String)> {
    let values = [
        ("http_proxy", url),
        ("https_proxy", url),
        ("all_proxy", url),
        ("no_proxy", "localhost,127.0.0.1,::1"),
    ];
    let both = values.iter().flat_map(|&(name, value)| {
        [name.to_owned(), name.to_uppercase()].map(|name| (name, value.to_owned()))
    });
    // Without the first, Node's `fetch` ignores them. Without the second, git offers no password.
    let switches = [
        ("NODE_USE_ENV_PROXY", "1"),
        ("GIT_HTTP_PROXY_AUTHMETHOD", "basic"),
    ];
    both.chain(switches.map(|(name, value)| (name.into(), value.into())))
        .collect()
}

fn serve(gate: &Gate, client: TcpStream, login: &str) -> io::Result<()> {
    let _under_way = relay::UnderWay::begin();
    let mut replies = client.try_clone()?;
    let mut reply = |status: &str| {
        replies.write_all(
            format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
                .as_bytes(),
        )
    };
    let mut client = relay::end(client);
    let head = Head::parse(&http::read_head(&mut client)?);
    let Some(((place, port, path), head)) = head.and_then(|it| Some((it.aim()?, it))) else {
        return reply("400 Bad Request");
    };
    let target = Target { place, port };
    let given = head.header("proxy-authorization").unwrap_or_default();
    if !bool::from(given.ct_eq(login.as_bytes())) {
        return reply(
            "407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm=\"oarlock\"",
        );
    } else if !is_local_place(&target.place) && gate.admit(&target).is_err() {
        return reply("403 Forbidden");
    }
    let Some(path) = path else {
        return match relay::tunnel(gate, &target) {
            Ok(server) => {
                client.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
                relay::join(client, server)
            }
            Err(_) => reply("502 Bad Gateway"),
        };
    };
    relay::forward(gate, &target, client, &head, &path)
}
