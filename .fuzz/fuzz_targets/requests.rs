//! A job's request to the proxy, or its first bytes on a connection, is sent on as one request for one host.
//!
//! Run it with `cargo fuzz run --fuzz-dir .fuzz requests -- -dict=.fuzz/requests.dict`.

#![no_main]

#[allow(dead_code)]
#[path = "../../src/sandbox"]
mod sandbox {
    mod hosts;

    pub use hosts::*;
}

#[allow(dead_code)]
#[path = "../../src/gateway/network/http.rs"]
mod http;

use http::Head;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = http::status_of(input);
    let mut rest = input;
    let head = http::read_head(&mut rest).ok();
    let Some(head) = head.and_then(|it| Head::parse(&it)) else {
        return;
    };
    let path = match head.aim() {
        Some((_, _, Some(path))) => path,
        Some(_) => return,
        None if head.target.starts_with('/') => head.target.clone(),
        None => return,
    };
    let uri = format!("http://listed.test{path}");
    let mut sent = head.rewritten(&uri, "listed.test", "");
    if head.copy_body(&mut rest, &mut sent).is_err() {
        return;
    }
    let mut received = &sent[..];
    let start = http::read_head(&mut received).unwrap();
    let text = String::from_utf8_lossy(&start).to_lowercase();
    assert_eq!(text.matches("\nhost:").count(), 1);
    // Our own headers may take it past the number that we read.
    let Some(again) = Head::parse(&start) else {
        return assert!(text.lines().count() > 128);
    };
    assert_eq!(again.target, uri);
    assert_eq!(again.header("host"), Some(&b"listed.test"[..]));
    if let Some((place, port, _)) = again.aim() {
        assert_eq!((&*place.to_string(), port), ("listed.test", 80));
    }
    again.copy_body(&mut received, &mut Vec::new()).unwrap();
    assert!(received.is_empty(), "a second request follows");
});
