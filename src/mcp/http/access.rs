//! Judges a request by its headers, before any of its body is read.

use std::net::IpAddr;

use hyper::HeaderMap;
use hyper::header::{AUTHORIZATION, HOST, HeaderName, ORIGIN};
use hyper::http::uri::Authority;

use super::Token;
use super::routes::HttpError;

pub(super) struct AccessCheck {
    allowed_hosts: Vec<String>,
    token: Option<Token>,
}

impl AccessCheck {
    pub fn new(allowed_hosts: Vec<String>, token: Option<Token>) -> Self {
        Self {
            allowed_hosts,
            token,
        }
    }

    /// `own` is the address that the client connected to.
    pub fn check(&self, headers: &HeaderMap, own: IpAddr) -> Result<(), HttpError> {
        let host = only(headers, &HOST)
            .filter(|host| self.is_ours(host, own))
            .ok_or(HttpError::Host)?;
        // We serve no page, so one on another port of this machine is as foreign as any.
        let is_same_origin = |origin: &str| {
            let authority = origin.split_once("://").map(|(_, authority)| authority);
            authority.is_some_and(|authority| authority.eq_ignore_ascii_case(host))
        };
        if headers.contains_key(ORIGIN) && !only(headers, &ORIGIN).is_some_and(is_same_origin) {
            return Err(HttpError::Origin);
        }
        match (&self.token, bearer(headers)) {
            (None, _) => Ok(()),
            (Some(token), Some(offered)) if token.is(offered.as_bytes()) => Ok(()),
            _ => Err(HttpError::Token),
        }
    }

    /// The port is not compared, since tunnels and Services change it.
    fn is_ours(&self, host: &str, own: IpAddr) -> bool {
        let Ok(authority) = host.parse::<Authority>() else {
            return false;
        };
        let name = authority.host();
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
        let mut names = self.allowed_hosts.iter().map(String::as_str);
        address.is_ok_and(|address| address.is_loopback() || address == own.to_canonical())
            || name.eq_ignore_ascii_case("localhost")
            || names.any(|allowed| allowed.eq_ignore_ascii_case(name))
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = only(headers, &AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// A repeated header counts as none, because a proxy may have read the other one.
fn only<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a str> {
    let mut values = headers.get_all(name).iter();
    let first = values.next()?.to_str().ok()?;
    values.next().is_none().then_some(first)
}
