//! A remote that passes its check holds no option, shell syntax or way to another path.
//! The input is a URL, or the lines user, host and path of an ssh address.
//!
//! Run it with `cargo fuzz run --fuzz-dir .fuzz remotes -- -dict=.fuzz/remotes.dict`.

#![no_main]

#[allow(dead_code)]
#[path = "../../src/sandbox"]
mod sandbox {
    mod hosts;

    pub use hosts::*;
}

#[allow(dead_code)]
#[path = "../../src/gateway/logins/git/remote.rs"]
mod remote;

use remote::{Address, Scheme};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let address = match Vec::from_iter(text.splitn(3, '\n'))[..] {
        [user, host, path] => Some(Address {
            scheme: Scheme::Ssh,
            user: (!user.is_empty()).then(|| user.into()),
            host: host.into(),
            port: (text.len() % 2 == 0).then_some(22),
            path: path.into(),
        }),
        _ => Address::of_url(text),
    };
    let Some(remote) = address.and_then(|it| it.check().ok()) else {
        return;
    };
    let address = remote.address();
    for part in address.user.iter().chain([&address.host, &address.path]) {
        assert!(!part.starts_with('-'));
        assert!(!part.contains(|it: char| it.is_control() || "'\"\\$`;|&<>()".contains(it)));
    }
    assert!(address.path.split('/').all(|it| it != ".."));
    if address.scheme != Scheme::Ssh {
        let again = Address::of_url(&remote.url()).unwrap().check().unwrap();
        assert_eq!((again.name(), &again.place), (remote.name(), &remote.place));
    }
});
