//! An entry of a list of hosts: a name, `*.name`, an address or a range, with an optional port.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ipnet::IpNet;
use serde::{Deserialize, Deserializer, Serialize, de};

const LONGEST_NAME: usize = 253;
const LONGEST_LABEL: usize = 63;
const SHOWN_CHARS: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "String")]
pub struct Host {
    pub place: Place,
    /// Without a port, the entry covers all.
    pub port: Option<u16>,
}

/// Names are in lower-case ASCII, with no closing dot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Name(String),
    /// This covers any depth below the name, and not the name itself.
    Below(String),
    Range(IpNet),
}

#[derive(Debug, thiserror::Error)]
#[error("{text:?} is not a host: {problem}")]
pub struct HostError {
    text: String,
    problem: &'static str,
}

impl Place {
    /// Takes a name or an address as a program gave it.
    pub fn exact(text: &str) -> Option<Self> {
        let bare = text.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        if let Ok(address) = bare.unwrap_or(text).parse::<IpAddr>() {
            return Some(address.into());
        }
        let name = text.strip_suffix('.').unwrap_or(text);
        let is_label = |label: &str| {
            (1..=LONGEST_LABEL).contains(&label.len())
                && (label.bytes()).all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
        };
        // This also refuses `127.1` and `0x7f000001`, which resolvers would take for addresses.
        match url::Host::parse(name) {
            Ok(url::Host::Domain(name)) if !text.contains('%') => (name.len() <= LONGEST_NAME
                && name.split('.').all(is_label))
            .then_some(Self::Name(name)),
            _ => None,
        }
    }

    pub fn address(&self) -> Option<IpAddr> {
        match self {
            Self::Range(range) if range.prefix_len() == range.max_prefix_len() => {
                Some(range.addr())
            }
            _ => None,
        }
    }

    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Range(wide), Self::Range(narrow)) => wide.contains(narrow),
            (Self::Below(above), Self::Name(name) | Self::Below(name)) if name != above => {
                (name.strip_suffix(above)).is_some_and(|start| start.ends_with('.'))
            }
            _ => self == other,
        }
    }
}

impl From<IpAddr> for Place {
    fn from(address: IpAddr) -> Self {
        Self::Range(address.to_canonical().into())
    }
}

impl Host {
    pub fn covers(&self, other: &Self) -> bool {
        self.place.covers(&other.place) && (self.port.is_none() || self.port == other.port)
    }
}

impl FromStr for Host {
    type Err = HostError;

    fn from_str(given: &str) -> Result<Self, HostError> {
        let error = |problem| HostError {
            text: given.chars().take(SHOWN_CHARS).collect(),
            problem,
        };
        let text = given.trim();
        if text.contains("://") || text.contains('@') {
            return Err(error("give only its name, with no scheme, user or path"));
        }
        let (place, port) = match text.rsplit_once(':') {
            Some((place, port)) if place.ends_with(']') || !place.contains(':') => {
                let port = port.parse().ok().filter(|&port| port > 0);
                (
                    place,
                    Some(port.ok_or(error("a port is a number from 1 to 65535"))?),
                )
            }
            _ => (text, None),
        };
        let bare = place.trim_start_matches('[').trim_end_matches(']');
        let place = match (bare.parse::<IpNet>(), place.strip_prefix("*.")) {
            (Ok(range), _) if range.prefix_len() == range.max_prefix_len() => {
                Some(range.addr().into())
            }
            (Ok(range), _) => Some(Place::Range(range.trunc())),
            (_, Some(name)) => match Place::exact(name) {
                Some(Place::Name(name)) => Some(Place::Below(name)),
                _ => None,
            },
            _ => Place::exact(place),
        };
        let problem = "write a name, *.name, an address or a range, with :PORT if you like";
        Ok(Self {
            place: place.ok_or(error(problem))?,
            port,
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.address()) {
            (_, Some(address)) => address.fmt(out),
            (Self::Name(name), _) => name.fmt(out),
            (Self::Below(name), _) => write!(out, "*.{name}"),
            (Self::Range(range), _) => range.fmt(out),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.place, self.port) {
            (place, None) => place.fmt(out),
            (place @ Place::Range(IpNet::V6(_)), Some(port)) => write!(out, "[{place}]:{port}"),
            (place, Some(port)) => write!(out, "{place}:{port}"),
        }
    }
}

/// A mistake gets its own line, and not its list's, only if a visitor reports it.
impl<'de> Deserialize<'de> for Host {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        impl de::Visitor<'_> for Text {
            type Value = Host;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a string")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Host, E> {
                text.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Text)
    }
}

impl From<Host> for String {
    fn from(host: Host) -> Self {
        host.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::Host;

    #[test]
    fn an_entry_has_one_spelling() {
        for (written, meant) in [
            (" PyPI.org. ", "pypi.org"),
            ("*.Example.com:443", "*.example.com:443"),
            ("bücher.example", "xn--bcher-kva.example"),
            ("10.1.2.3/8:22", "10.0.0.0/8:22"),
            ("::ffff:10.0.0.1", "10.0.0.1"),
            ("[2001:DB8::1]:80", "[2001:db8::1]:80"),
            ("[2001:db8::/32]:80", "[2001:db8::/32]:80"),
            ("2001:db8::1", "2001:db8::1"),
        ] {
            let host: Host = written.parse().unwrap();
            assert_eq!(host.to_string(), meant);
            assert_eq!(meant.parse::<Host>().unwrap(), host);
        }
        let wrong =
            "|*|a*.b|*.10.0.0.1|https://a.b|a.b/c|a b|a..b|a.b:0|a.b:x|127.1|a%2eb|a\u{1b}b";
        for text in wrong.split('|') {
            assert!(text.parse::<Host>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn an_entry_covers_what_it_names_and_no_more() {
        for (entry, other, is_covered) in [
            ("a.test", "a.test:22", true),
            ("a.test", "b.a.test:22", false),
            ("a.test:443", "a.test:22", false),
            ("a.test:443", "a.test", false),
            ("*.a.test", "c.b.a.test:1", true),
            ("*.a.test", "a.test:1", false),
            ("*.a.test", "ba.test:1", false),
            ("10.0.0.0/8", "10.9.9.9:1", true),
            ("10.0.0.0/8", "11.0.0.0:1", false),
            ("::/0", "10.0.0.1:1", false),
        ] {
            let [entry, other] = [entry, other].map(|it| it.parse::<Host>().unwrap());
            assert_eq!(entry.covers(&other), is_covered, "{entry} and {other}");
        }
    }
}
