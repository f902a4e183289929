//! A reply answers its query, and a name that is not listed is never looked up or sent on.
//!
//! Run it with `cargo fuzz run --fuzz-dir .fuzz dns -- -dict=.fuzz/dns.dict`.

#![no_main]

#[allow(dead_code)]
#[path = "../../src/sandbox"]
mod sandbox {
    mod hosts;

    pub use hosts::*;
}

mod os {
    pub struct Interrupt;
}

#[allow(dead_code)]
#[path = "../../src/gateway/network"]
mod network {
    mod addresses;
    mod dns;
    mod names;

    use std::sync::{Arc, LazyLock};

    use simple_dns::Packet;

    /// This gate lists no name, so nothing leaves the process.
    mod gate {
        use crate::sandbox::Place;

        pub struct Gate {
            pub upstream: Upstream,
        }

        pub struct Upstream;

        pub struct Target {
            pub place: Place,
            pub port: u16,
        }

        impl Gate {
            pub fn knows(&self, _: &Place) -> bool {
                false
            }
        }

        impl Upstream {
            pub fn may_carry(&self, _: &Target) -> bool {
                false
            }
        }
    }

    fn in_thread(_: impl FnOnce()) -> std::io::Result<()> {
        unreachable!("no socket is served")
    }

    fn is_readable<T>(_: &T, _: &crate::os::Interrupt) -> bool {
        unreachable!("no socket is served")
    }

    static RESOLVER: LazyLock<dns::Resolver> = LazyLock::new(|| {
        let upstream = gate::Upstream;
        dns::Resolver::new(Arc::new(gate::Gate { upstream }), Arc::default())
    });

    pub fn check(bytes: &[u8]) {
        let reply = RESOLVER.answer(bytes, false);
        let query = Packet::parse(bytes).ok();
        let Some(query) = query.filter(|it| !it.questions.is_empty()) else {
            return assert_eq!(reply, None);
        };
        let reply = reply.expect("it needs no other resolver");
        assert!(reply.len() <= 512);
        let reply = Packet::parse(&reply).unwrap();
        assert_eq!(reply.id(), query.id());
        assert_eq!(reply.questions[0].qname, query.questions[0].qname);
        assert!(reply.answers.len() <= 1);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| network::check(bytes));
