//! The proxy that jobs get on macOS, tried on this machine's loopback.

use std::io::{BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use super::addresses::is_link_local_or_metadata;
use super::proxies::Proxy;
use super::{Gate, Network, Proxies, http};
use crate::gateway::{Approver, Asking, Desk, Need, Settings};
use crate::store::Status;

struct Nobody;

impl Approver for Nobody {
    fn has_approved(&self, _: &Need) -> bool {
        false
    }

    fn ask(&self, _: &[Need]) -> Option<String> {
        Some("ask_1".into())
    }

    fn log(&self, _: &str, _: &str) {}
}

/// A gateway that lists `listed.test`, with the URL of its proxy.
fn gateway(upstream: Option<String>) -> (Network, Arc<Desk>, String) {
    let settings = Settings {
        asking: Asking::Later,
        patience: Duration::ZERO,
        state_dir: "/none".into(),
        expiry: Duration::ZERO,
        proxies: Proxies::from_variables(|name| upstream.as_ref().filter(|_| name == "ALL_PROXY")),
    };
    let (granted, bell) = (
        vec!["host:listed.test".parse().unwrap()],
        tempfile::tempfile().unwrap(),
    );
    let desk = Arc::new(Desk::new(&settings, granted, Box::new(Nobody), bell));
    let mut network = Network::behind(Gate::new(Arc::clone(&desk), Vec::new(), &settings.proxies));
    let url = network.proxy_variables().unwrap().remove(0).1;
    (network, desk, url)
}

/// Sends a request in which `@` stands for the login, and gives all that comes back.
fn exchange(url: &str, request: &str) -> String {
    let proxy = Proxy::at(url).unwrap();
    let mut stream = proxy.connect().unwrap();
    stream
        .write_all(request.replace('@', &proxy.login()).as_bytes())
        .unwrap();
    stream.shutdown(std::net::Shutdown::Write).unwrap();
    std::io::read_to_string(stream).unwrap()
}

/// Takes one connection, answers its first head, and gives all that it was sent.
fn server() -> (u16, JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let serve = move || {
        let mut stream: BufReader<TcpStream> = BufReader::new(listener.accept().unwrap().0);
        let mut sent = http::read_head(&mut stream).unwrap();
        stream
            .get_mut()
            .write_all(b"HTTP/1.1 200 OK\r\n\r\nhello")
            .unwrap();
        stream.read_to_end(&mut sent).unwrap();
        String::from_utf8(sent).unwrap()
    };
    (port, std::thread::spawn(serve))
}

#[test]
fn the_proxy_needs_its_password_and_refuses_what_is_not_listed() {
    let (_network, desk, url) = gateway(None);
    assert!(exchange(&url, "CONNECT listed.test:443 HTTP/1.1\r\n\r\n").contains(" 407 "));
    assert!(exchange(&url, "CONNECT other.test:443 HTTP/1.1\r\n@\r\n").contains(" 403 "));
    assert!(
        exchange(
            &url,
            "GET http://other.test/ HTTP/1.1\r\nHost: listed.test\r\n@\r\n"
        )
        .contains(" 403 ")
    );
    assert!(exchange(&url, "CONNECT 127.0.0.1:53 HTTP/1.1\r\n@\r\n").contains(" 502 "));
    let mut status = Status::default();
    desk.describe(&mut status);
    let refused = Vec::from_iter(status.refusals.iter().map(|it| it.what.as_str()));
    assert_eq!(refused, ["host:other.test", "host:127.0.0.1:53"]);

    let (port, server) = server();
    let reply = exchange(
        &url,
        &format!("GET http://127.0.0.1:{port}/a?b HTTP/1.1\r\n@\r\n"),
    );
    assert!(reply.ends_with("hello"), "{reply}");
    let sent = server.join().unwrap();
    assert!(
        sent.starts_with("GET /a?b ") && !sent.contains("Proxy"),
        "{sent}"
    );
}

#[test]
fn an_upstream_proxy_gets_one_request_for_the_listed_host() {
    let second = "GET http://other.test/ HTTP/1.1\r\n\r\n";
    for (body, expected) in [
        ("Content-Length: 2\r\n\r\nab", "\r\n\r\nab"),
        (
            "Content-Length: 99\r\nTransfer-Encoding: chunked\r\n\r\n2;x\r\nab\r\n0\r\n\r\n",
            "\r\n\r\n2\r\nab\r\n0\r\n\r\n",
        ),
    ] {
        let (port, upstream) = server();
        let (_network, _, url) = gateway(Some(format!("http://u:p@127.0.0.1:{port}")));
        let request =
            format!("POST http://listed.test/x HTTP/1.1\r\nHost: other.test\r\n@{body}{second}");
        assert!(exchange(&url, &request).ends_with("hello"));
        let sent = upstream.join().unwrap();
        assert!(
            sent.starts_with("POST http://listed.test/x ") && sent.ends_with(expected),
            "{sent}"
        );
        assert!(
            sent.contains("Basic dTpw") && !sent.contains("other.test") && !sent.contains("99"),
            "{sent}"
        );
    }
}

#[test]
fn a_tunnel_goes_through_the_upstream_proxy() {
    let (port, upstream) = server();
    let (_network, _, url) = gateway(Some(format!("127.0.0.1:{port}")));
    let reply = exchange(&url, "CONNECT listed.test:443 HTTP/1.1\r\n@\r\nsecret");
    assert_eq!(reply, "HTTP/1.1 200 OK\r\n\r\nhello");
    let sent = upstream.join().unwrap();
    assert!(
        sent.starts_with("CONNECT listed.test:443 ") && sent.ends_with("\r\n\r\nsecret"),
        "{sent}"
    );
}

#[test]
fn a_link_local_address_is_known_in_every_wrapping() {
    for address in [
        "169.254.1.1",
        "::ffff:169.254.1.1",
        "64:ff9b::a9fe:101",
        "2002:a9fe:101::",
        "fe80::1",
    ] {
        assert!(
            is_link_local_or_metadata(address.parse().unwrap()),
            "{address}"
        );
    }
    for address in ["10.0.0.1", "::1", "2001:db8::a9fe:101"] {
        assert!(
            !is_link_local_or_metadata(address.parse().unwrap()),
            "{address}"
        );
    }
}

#[test]
fn git_finds_the_gateway_by_the_variables_alone() {
    let upstream = TcpListener::bind("127.0.0.1:0").unwrap();
    let (mut network, desk, _) = gateway(Some(upstream.local_addr().unwrap().to_string()));
    let served = std::thread::spawn(move || {
        let mut stream = BufReader::new(upstream.accept().unwrap().0);
        let head = http::read_head(&mut stream).unwrap();
        let reply = b"HTTP/1.1 418 Teapot\r\nContent-Length: 0\r\n\r\n";
        stream.get_mut().write_all(reply).unwrap();
        String::from_utf8(head).unwrap()
    });
    let (variables, home) = (
        network.proxy_variables().unwrap(),
        tempfile::tempdir().unwrap(),
    );
    let complaint = |url: &str| {
        let mut git = std::process::Command::new("git");
        git.args(["ls-remote", url]).current_dir(&home).env_clear();
        git.env("PATH", std::env::var_os("PATH").unwrap());
        git.env("GIT_CONFIG_NOSYSTEM", "1").envs(variables.clone());
        String::from_utf8(git.output().unwrap().stderr).unwrap()
    };
    let (listed, other) = (
        complaint("http://listed.test/r"),
        complaint("https://other.test/r"),
    );
    assert!(
        listed.contains("418") && other.contains("403"),
        "{listed}{other}"
    );
    assert!(
        served
            .join()
            .unwrap()
            .starts_with("GET http://listed.test/r/info/refs")
    );
    let mut status = Status::default();
    desk.describe(&mut status);
    assert_eq!(status.refusals[0].what, "host:other.test");
}
