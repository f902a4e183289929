//! gh's arguments mean the same once they are written anew. The input has one on each line.
//!
//! Run it with `cargo fuzz run --fuzz-dir .fuzz gh -- -dict=.fuzz/gh.dict`.

#![no_main]

#[allow(dead_code)]
#[path = "../../src/gateway/logins/gh"]
mod gh {
    pub mod arguments;
    pub mod repository;
    mod table;
}

use gh::arguments::Call;
use gh::repository::Repository;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(found) = Repository::parse(text) {
        assert_eq!(found.to_string().matches('/').count(), 2);
    }
    let Ok(mut call) = Call::parse(&Vec::from_iter(text.split('\n').map(String::from))) else {
        return;
    };
    let again = Call::parse(&call.words()).unwrap();
    assert_eq!(again.words(), call.words());
    assert_eq!(again.repository(), call.repository());
    let read = |path: &str| Some(path.to_owned());
    assert!(again.effect(read) == call.effect(read));
    let _ = call.replace_files(|_| Ok("copy".into()));
    assert_eq!(Call::parse(&call.words()).unwrap().command, call.command);
});
