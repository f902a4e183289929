//! git's packet lines: the list of refs that starts a push, and the frames around an HTTP request.

use std::io::{self, Read, Write};

const FLUSH: &[u8] = b"0000";
const LONGEST_LIST: usize = 16 << 20;
const FRAME_BYTES: usize = 32 << 10;
/// This much of a request's start shows whether it could be a push.
const TELLING_BYTES: usize = 69;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Update {
    pub old: String,
    pub new: String,
    pub name: String,
}

pub fn is_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64)
        && text
            .bytes()
            .all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
}

pub fn is_null(id: &str) -> bool {
    id.bytes().all(|it| it == b'0')
}

fn malformed() -> io::Error {
    io::Error::other("it does not start with a plain list of refs, as a signed push does not")
}

/// Gives `None` for a flush.
fn read_packet(mut from: impl Read) -> io::Result<Option<Vec<u8>>> {
    let (mut digits, mut length) = ([0; 4], [0; 2]);
    from.read_exact(&mut digits)?;
    hex::decode_to_slice(digits, &mut length).map_err(|_| malformed())?;
    match usize::from(u16::from_be_bytes(length)) {
        0 => Ok(None),
        1..=4 => Err(malformed()),
        length => {
            let mut payload = vec![0; length - 4];
            from.read_exact(&mut payload).map(|()| Some(payload))
        }
    }
}

fn packet(payload: &[u8]) -> Vec<u8> {
    [format!("{:04x}", payload.len() + 4).as_bytes(), payload].concat()
}

/// Reads the start of a push. Gives its updates, and the bytes to send in their place.
pub fn read_updates(mut from: impl Read) -> io::Result<(Vec<Update>, Vec<u8>)> {
    let (mut updates, mut bytes) = (Vec::new(), Vec::new());
    while let Some(payload) = read_packet(&mut from)? {
        bytes.extend(packet(&payload));
        if bytes.len() > LONGEST_LIST {
            return Err(io::Error::other("its list of refs is over 16 MiB"));
        }
        let text = String::from_utf8_lossy(&payload);
        let line = text.split('\0').next().unwrap_or_default();
        let line = line.strip_suffix('\n').unwrap_or(line);
        match line.split(' ').collect::<Vec<_>>()[..] {
            _ if line.contains(char::is_control) => return Err(malformed()),
            ["shallow", id] if is_id(id) => {}
            [old, new, name] if is_id(old) && is_id(new) && old.len() == new.len() => {
                let [old, new, name] = [old, new, name].map(String::from);
                updates.push(Update { old, new, name });
            }
            _ => return Err(malformed()),
        }
    }
    bytes.extend(FLUSH);
    Ok((updates, bytes))
}

/// Lists the ids of the refs that a server names at the start of a fetch.
pub fn advertised(mut start: &[u8]) -> Vec<String> {
    let mut ids = Vec::new();
    while let Ok(payload) = read_packet(&mut start) {
        let id = payload
            .as_deref()
            .and_then(|it| it.split(|&it| it == b' ').next());
        ids.extend(
            id.and_then(|it| str::from_utf8(it).ok())
                .filter(|it| is_id(it))
                .map(String::from),
        );
        // An HTTP helper ends each response with this.
        start = start.strip_prefix(b"0002").unwrap_or(start);
    }
    ids
}

/// Relays what `send-pack` gives an HTTP helper: requests in frames, and then its report.
pub fn relay_requests(
    mut from: impl Read,
    mut to: impl Write,
    allows: impl Fn(io::Result<Vec<Update>>) -> bool,
) -> io::Result<()> {
    while let Some(first) = read_packet(&mut from)? {
        let mut body = Body {
            from: &mut from,
            frame: io::Cursor::new(first),
            has_ended: false,
        };
        let (updates, mut unsent) = match read_updates(&mut body) {
            Ok((updates, bytes)) => (Ok(updates), bytes),
            Err(error) => (Err(error), Vec::new()),
        };
        if !allows(updates) || unsent.is_empty() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        while !unsent.is_empty() {
            let lacking = (FRAME_BYTES + TELLING_BYTES).saturating_sub(unsent.len());
            (&mut body).take(lacking as u64).read_to_end(&mut unsent)?;
            // If the server answers early, the helper takes the next frame for a new request.
            let mut ends = (1..=unsent.len().min(FRAME_BYTES)).rev();
            let end = ends
                .find(|&it| !could_start_push(&unsent[it..]))
                .ok_or_else(malformed)?;
            to.write_all(&packet(unsent.drain(..end).as_slice()))?;
        }
        to.write_all(FLUSH)?;
    }
    to.write_all(FLUSH)?;
    super::relay(from, to)
}

fn could_start_push(bytes: &[u8]) -> bool {
    bytes.split_at_checked(4).is_some_and(|(length, line)| {
        length.iter().all(u8::is_ascii_hexdigit)
            && (line.starts_with(b"shallow")
                || line.starts_with(b"push-cert")
                || [40, 64].iter().any(|&at| line.get(at) == Some(&b' ')))
    })
}

/// The bytes of one request, without their frames.
struct Body<R> {
    from: R,
    frame: io::Cursor<Vec<u8>>,
    has_ended: bool,
}

impl<R: Read> Read for Body<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.frame.position() == self.frame.get_ref().len() as u64 && !self.has_ended {
            match read_packet(&mut self.from)? {
                Some(frame) => self.frame = io::Cursor::new(frame),
                None => self.has_ended = true,
            }
        }
        self.frame.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn list(name: &str) -> Vec<u8> {
        let line = format!(
            "{} {} {name}\0 report-status",
            "a".repeat(40),
            "0".repeat(40)
        );
        [packet(line.as_bytes()), FLUSH.to_vec()].concat()
    }

    fn framed(body: &[u8], size: usize) -> Vec<u8> {
        body.chunks(size)
            .flat_map(packet)
            .chain(FLUSH.iter().copied())
            .collect()
    }

    #[test]
    fn only_a_plain_list_is_read() {
        let (updates, bytes) =
            read_updates(&[list("refs/heads/a"), b"PACK".into()].concat()[..]).unwrap();
        assert_eq!(
            (&*updates[0].name, bytes),
            ("refs/heads/a", list("refs/heads/a"))
        );
        for bad in [
            list("a b"),
            list("a\nb"),
            packet(b"push-cert\0"),
            b"0001".into(),
            b"+005a".into(),
        ] {
            assert!(read_updates(&[&bad, FLUSH].concat()[..]).is_err());
        }
    }

    #[test]
    fn a_second_request_is_judged_too() {
        let both = [
            framed(&list("fine"), 9),
            framed(&list("other"), 9),
            FLUSH.into(),
        ]
        .concat();
        let mut sent = Vec::new();
        assert!(relay_requests(&both[..], &mut sent, |it| it.unwrap()[0].name == "fine").is_err());
        assert_eq!(sent, framed(&list("fine"), 999));
    }

    proptest! {
        #[test]
        fn no_later_frame_reads_as_a_push(gap in 0..8usize, size in 50..60_000usize) {
            let mut body = list("fine");
            body.resize(FRAME_BYTES - gap, b'x');
            body.extend(list("hidden"));
            let mut sent = Vec::new();
            relay_requests(&[&framed(&body, size), FLUSH].concat()[..], &mut sent, |_| true).unwrap();
            let mut rest = &sent[..];
            let frames = Vec::from_iter(std::iter::from_fn(|| read_packet(&mut rest).unwrap()));
            prop_assert_eq!(frames.concat(), body);
            prop_assert!(frames[1..].iter().all(|it| read_updates(&it[..]).is_err()));
        }

        #[test]
        fn what_is_sent_on_is_what_was_read(at in 0..120usize, byte: u8) {
            let mut bytes = list("refs/heads/main");
            let at = at % bytes.len();
            bytes[at] = byte;
            if let Ok((updates, sent)) = read_updates(&bytes[..]) {
                prop_assert_eq!(read_updates(&sent[..]).unwrap().0, updates);
            }
        }
    }
}
