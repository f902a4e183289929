//! An entry of a list of hosts has one spelling, which means the same when it is read again.
//!
//! Run it with `cargo fuzz run --fuzz-dir .fuzz hosts -- -dict=.fuzz/hosts.dict`.

#![no_main]

#[allow(dead_code)]
#[path = "../../src/sandbox"]
mod sandbox {
    mod hosts;

    pub use hosts::*;
}

use sandbox::{Host, Place};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match text.parse::<Host>() {
        Ok(host) => {
            let spelling = host.to_string();
            assert!(spelling.bytes().all(|it| it.is_ascii_graphic()));
            assert_eq!(spelling.parse::<Host>().unwrap(), host);
            assert!(host.covers(&host));
        }
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
    // What a program names is never a wildcard or a range.
    if let Some(place) = Place::exact(text) {
        assert!(matches!(place, Place::Name(_)) || place.address().is_some());
        assert_eq!(Place::exact(&place.to_string()), Some(place));
    }
});
