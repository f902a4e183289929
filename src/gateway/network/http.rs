//! Reading a job's HTTP request, and writing it anew so that it can name only one host.

use std::io::{self, BufRead, Read, Write};

use hyper::Uri;

use crate::sandbox::Place;

const LONGEST_HEAD: u64 = 64 << 10;
const MOST_HEADERS: usize = 128;
/// We write these ourselves, or leave them out.
const REWRITTEN: [&str; 7] = [
    "host",
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "content-length",
    "transfer-encoding",
];

/// A request up to its body.
pub struct Head {
    pub method: String,
    pub target: String,
    headers: Vec<(String, Vec<u8>)>,
}

/// Reads up to the blank line, and no further.
pub fn read_head(from: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let (mut head, mut from) = (Vec::new(), from.take(LONGEST_HEAD));
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if from.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

pub fn status_of(head: &[u8]) -> Option<u16> {
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut response = httparse::Response::new(&mut headers);
    response.parse(head).ok().and(response.code)
}

impl Head {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(bytes).ok()?.is_complete().then_some(())?;
        let headers = request.headers.iter();
        Some(Self {
            method: request.method?.to_owned(),
            target: request.path?.to_owned(),
            headers: headers
                .map(|it| (it.name.to_owned(), it.value.to_vec()))
                .collect(),
        })
    }

    pub fn header(&self, name: &str) -> Option<&[u8]> {
        let found = self
            .headers
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(name));
        found.map(|it| &it.1[..])
    }

    /// Writes the request for `uri` at `authority`, as the last of its connection. `more` is whole headers.
    pub fn rewritten(&self, uri: &str, authority: &str, more: &str) -> Vec<u8> {
        let connection = if self.is_upgrade() {
            "upgrade"
        } else {
            "close"
        };
        let framing = match self.length() {
            _ if self.is_chunked() => "Transfer-Encoding: chunked\r\n".to_owned(),
            Some(length) => format!("Content-Length: {length}\r\n"),
            None => String::new(),
        };
        let mut bytes = format!(
            "{} {uri} HTTP/1.1\r\nHost: {authority}\r\nConnection: {connection}\r\n{framing}{more}",
            self.method
        )
        .into_bytes();
        for (name, value) in &self.headers {
            if !REWRITTEN.iter().any(|it| name.eq_ignore_ascii_case(it)) {
                bytes.extend([name.as_bytes(), b": ", value, b"\r\n"].concat());
            }
        }
        bytes.extend(b"\r\n");
        bytes
    }

    /// Gives the host and port, and the path unless it asks for a tunnel.
    pub fn aim(&self) -> Option<(Place, u16, Option<String>)> {
        let uri: Uri = self.target.parse().ok()?;
        let place = Place::exact(uri.host()?)?;
        let (port, path) = match (self.method.as_str(), uri.scheme_str()) {
            ("CONNECT", None) => (uri.port_u16()?, None),
            (_, Some("http")) => {
                let query = uri.query().map_or(String::new(), |it| format!("?{it}"));
                (
                    uri.port_u16().unwrap_or(80),
                    Some(format!("{}{query}", uri.path())),
                )
            }
            _ => return None,
        };
        Some((place, port, path))
    }

    pub fn is_upgrade(&self) -> bool {
        self.header("upgrade").is_some()
    }

    /// Copies the body and no more, since a proxy would take what follows for a request to any host.
    pub fn copy_body(&self, from: &mut impl BufRead, to: &mut impl Write) -> io::Result<()> {
        if !self.is_chunked() {
            return copy_exactly(from, to, self.length().unwrap_or(0));
        }
        loop {
            let mut line = Vec::new();
            from.take(LONGEST_HEAD).read_until(b'\n', &mut line)?;
            let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&line)
            else {
                return Err(io::ErrorKind::InvalidData.into());
            };
            to.write_all(format!("{size:x}\r\n").as_bytes())?;
            copy_exactly(from, to, size)?;
            to.write_all(b"\r\n")?;
            if size == 0 {
                return Ok(());
            }
            from.read_exact(&mut [0; 2])?;
        }
    }

    fn is_chunked(&self) -> bool {
        self.header("transfer-encoding").is_some()
    }

    fn length(&self) -> Option<u64> {
        str::from_utf8(self.header("content-length")?)
            .ok()?
            .trim()
            .parse()
            .ok()
    }
}

fn copy_exactly(from: &mut impl BufRead, to: &mut impl Write, length: u64) -> io::Result<()> {
    match io::copy(&mut from.take(length), to)? == length {
        true => Ok(()),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
