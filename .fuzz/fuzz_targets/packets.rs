//! The refs that a push sends on are those that were judged, however its packet lines are written.
//!
//! Run it with `cargo fuzz run --fuzz-dir .fuzz packets -- -dict=.fuzz/packets.dict`.

#![no_main]

#[allow(dead_code)]
#[path = "../../src/gateway/logins/git/packets.rs"]
mod packets;

use std::io::{self, Read, Write};

fn relay(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    io::copy(&mut from, &mut to).map(drop)
}

fn framed(bytes: &[u8], size: usize) -> Vec<u8> {
    let frame = |it: &[u8]| [format!("{:04x}", it.len() + 4).as_bytes(), it].concat();
    bytes.chunks(size).flat_map(frame).collect()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    assert!(
        packets::advertised(input)
            .iter()
            .all(|it| packets::is_id(it))
    );
    let mut sent = Vec::new();
    let _ = packets::relay_requests(input, &mut sent, |_| false);
    assert!(sent.is_empty() || sent.starts_with(b"0000"));
    check(input);
    // A fuzzer seldom gets a length right, so the input's lines are tried as packets too.
    let lines = input
        .split(|&it| it == b'|')
        .flat_map(|it| framed(it, 60_000));
    check(&Vec::from_iter(lines.chain(*b"0000")));
});

fn check(push: &[u8]) {
    let Ok((updates, bytes)) = packets::read_updates(push) else {
        return;
    };
    assert!(bytes.eq_ignore_ascii_case(&push[..bytes.len()]));
    assert_eq!(packets::read_updates(&bytes[..]).unwrap().0, updates);
    for update in &updates {
        assert!(packets::is_id(&update.old) && packets::is_id(&update.new));
        assert!(!update.name.contains(char::is_control));
    }
    let request = [&framed(push, 1 + push.len() % 97)[..], b"00000000"].concat();
    let is_same = |found: io::Result<Vec<_>>| found.unwrap() == updates;
    packets::relay_requests(&request[..], io::sink(), is_same).unwrap();
}
