//! Only a commit or a tag is signed, and the message cannot change which it is.
//!
//! Run it with `cargo fuzz run --fuzz-dir .fuzz signing -- -dict=.fuzz/signing.dict`.

#![no_main]

#[path = "../../src/gateway/logins/signing/payload.rs"]
mod payload;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let hash = "a".repeat(40);
    let person = "A <a@example.com> 1 +0100";
    // These starts lead the fuzzer past the hashes.
    for start in [
        String::new(),
        format!("tree {hash}\n"),
        format!("tree {hash}\nauthor {person}\ncommitter "),
        format!("object {hash}\ntype commit\ntag "),
    ] {
        let bytes = [start.as_bytes(), bytes].concat();
        let Some(kind) = payload::kind_of(&bytes) else {
            continue;
        };
        let first = if kind == "commit" { "tree " } else { "object " };
        assert!(bytes.starts_with(first.as_bytes()) && !bytes.contains(&0));
        let longer = [&bytes[..], b"\nobject more\n\n"].concat();
        assert_eq!(payload::kind_of(&longer), Some(kind));
    }
});
