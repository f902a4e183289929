//! The person's own proxies, which lie beyond the gateway and which no job sees.

use std::io;
use std::net::{SocketAddr, TcpStream, ToSocketAddrs, UdpSocket};
use std::sync::OnceLock;

use hyper::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use serde::{Deserialize, Serialize};

use super::addresses::is_local;
use super::gate::{RESOLVER_PORTS, Target, is_local_place};

const VARIABLES: [&str; 4] = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"];

/// The values of [`VARIABLES`], in their order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Proxies([String; 4]);

impl Proxies {
    /// The lower-case spelling of a variable comes first, as in curl.
    pub fn from_variables<'a>(value: impl Fn(&str) -> Option<&'a String>) -> Self {
        Self(VARIABLES.map(|name| {
            let mut values = [name, &name.to_uppercase()]
                .map(&value)
                .into_iter()
                .flatten();
            let set = values.find(|it| !it.trim().is_empty());
            set.map_or(String::new(), |it| it.trim().to_owned())
        }))
    }

    /// Tells whether a variable would lead a job to a proxy, or give it the password.
    pub fn are_given_away_by(&self, name: &str, value: &str) -> bool {
        let is_ours = VARIABLES.iter().any(|it| name.eq_ignore_ascii_case(it));
        let gives_away = |url: &String| {
            let after_scheme = url.split_once("://").map_or(url.as_str(), |it| it.1);
            let login = after_scheme
                .rsplit_once('@')
                .filter(|it| it.0.contains(':'));
            let is_setting = is_ours || name.to_ascii_lowercase().contains("proxy");
            !url.is_empty()
                && ((is_setting && value.trim() == url)
                    || login.is_some_and(|it| value.contains(it.0)))
        };
        self.0[..3].iter().any(gives_away)
    }

    /// Lists the ports at which a program of this machine could lead past the gateway.
    pub fn closed_ports(&self) -> impl Iterator<Item = u16> {
        let ports = Vec::from_iter(self.each().map(|it| it.port()));
        RESOLVER_PORTS.into_iter().chain(ports)
    }

    fn each(&self) -> impl Iterator<Item = Proxy> {
        self.0[..3].iter().filter_map(|url| Proxy::at(url))
    }
}

impl std::fmt::Debug for Proxies {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Proxies").finish_non_exhaustive()
    }
}

pub struct Proxy(Intercept);

impl Proxy {
    pub fn at(url: &str) -> Option<Self> {
        let matcher = (!url.is_empty()).then(|| Matcher::builder().all(url).build())?;
        matcher
            .intercept(&Uri::from_static("http://host/"))
            .map(Self)
    }

    pub fn authorization(&self) -> Option<&str> {
        self.0.basic_auth()?.to_str().ok()
    }

    fn host(&self) -> &str {
        self.0
            .uri()
            .host()
            .unwrap_or_default()
            .trim_matches(['[', ']'])
    }

    fn port(&self) -> u16 {
        self.0
            .uri()
            .port_u16()
            .unwrap_or(match self.0.uri().scheme_str() {
                Some("http") => 80,
                Some("https") => 443,
                _ => 1080,
            })
    }

    pub fn connect(&self) -> io::Result<TcpStream> {
        match self.0.uri().scheme_str() {
            Some("http") => TcpStream::connect((self.host(), self.port())),
            _ => Err(io::Error::other(
                "only an http:// proxy can be used under a list of hosts",
            )),
        }
    }

    /// Gives the header that logs in, with its line end, or nothing.
    pub fn login(&self) -> String {
        self.authorization()
            .map_or(String::new(), |it| format!("Proxy-Authorization: {it}\r\n"))
    }
}

pub struct Upstream {
    matcher: Matcher,
    /// Each proxy's addresses are resolved when a job first tries its port.
    all: Vec<(Proxy, OnceLock<Vec<SocketAddr>>)>,
}

impl Upstream {
    pub fn new(proxies: &Proxies) -> Self {
        let [http, https, all, no] = proxies.0.each_ref().map(String::as_str);
        Self {
            matcher: Matcher::builder()
                .http(http)
                .https(https)
                .all(all)
                .no(no)
                .build(),
            all: proxies.each().map(|it| (it, OnceLock::new())).collect(),
        }
    }

    /// Gives the proxy for plain HTTP, or for anything else.
    pub fn proxy_for(&self, target: &Target, is_plain_http: bool) -> Option<Proxy> {
        (!self.all.is_empty() && !is_local_place(&target.place)).then_some(())?;
        let scheme = if is_plain_http { "http" } else { "https" };
        let uri = format!("{scheme}://{}/", target.entry()).parse().ok()?;
        self.matcher.intercept(&uri).map(Proxy)
    }

    #[cfg(target_os = "linux")]
    pub fn may_carry(&self, target: &Target) -> bool {
        [true, false]
            .iter()
            .any(|&it| self.proxy_for(target, it).is_some())
    }

    /// Tells whether [`Self::is_at`] would have to resolve a name.
    #[cfg(target_os = "linux")]
    pub fn is_unsure_of(&self, port: u16) -> bool {
        (self.all.iter()).any(|(proxy, known)| proxy.port() == port && known.get().is_none())
    }

    pub fn is_at(&self, address: SocketAddr) -> bool {
        // A proxy on this machine may listen on all of its addresses.
        let is_here = |it: &SocketAddr| is_local(it.ip()) || UdpSocket::bind((it.ip(), 0)).is_ok();
        let is_same = |it: &SocketAddr| {
            it.ip().to_canonical() == address.ip().to_canonical()
                || (is_here(&address) && is_here(it))
        };
        let mut at_port = self.all.iter().filter(|it| it.0.port() == address.port());
        at_port.any(|(proxy, known)| {
            let resolve = || {
                (proxy.host(), proxy.port())
                    .to_socket_addrs()
                    .into_iter()
                    .flatten()
                    .collect()
            };
            known.get_or_init(resolve).iter().any(is_same)
        })
    }
}
