//! Work that grows with a job's output stops when the call's time is up, and says so.

use serde_json::json;

use crate::support::Scratch;

/// Prints `bytes` of lines that `\w{200}zzz` is slow on, and then waits.
fn words(scratch: &Scratch, bytes: u32) -> String {
    let line = "é".repeat(40) + &"abcdefghij".repeat(30);
    let gate = scratch.gate("work");
    format!("yes {line} | head -c {bytes}; echo >printed; {gate}")
}

#[test]
fn a_flood_is_viewed_as_far_as_time_allows_and_the_rest_is_counted() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let gate = scratch.gate("work");
    let flood = format!("echo first; yes | head -n 50000000; echo last; echo >printed; {gate}");
    let id = client.background(&flood);
    scratch.await_file("printed");

    let reply = client.ps(json!({"id": id, "wait": 0.01}));
    reply.is_in("running").has_line("first").has_line("last");
    reply
        .has("bytes not read, to reply in time")
        .has_status("of 50,000,002 lines");
    client
        .expand(json!({"id": id, "start_line": 50_000_002}))
        .shows("last");
}

#[test]
fn a_slow_pattern_ends_with_the_wait_and_says_what_it_did_not_search() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let id = client.background(&words(&scratch, 64 << 20));
    scratch.await_file("printed");
    let reply = client.ps(json!({"id": id, "wait": 0.01, "wait_for": r"\w{200}zzz"}));
    reply
        .is_in("running")
        .has_status("wait_for had no time to search the last");
}

#[cfg(target_os = "linux")]
#[test]
fn a_cancelled_search_ends() {
    let scratch = Scratch::new();
    scratch.configure("[jobs]\nwait_seconds = 3600");
    let mut client = scratch.serve();
    let id = client.background(&words(&scratch, 100 << 20));
    scratch.await_file("printed");
    let descriptors = format!("/proc/{}/fd", client.process().id());
    let is_reading = || {
        let open = std::fs::read_dir(&descriptors).unwrap().flatten();
        (open.filter_map(|it| it.path().read_link().ok())).any(|it| it.ends_with("output.log"))
    };

    let search = client.send_call("expand", json!({"id": id, "search": r"\w{200}\d"}));
    crate::support::eventually("the search has begun", is_reading);
    client.cancel(search);
    crate::support::eventually("the search has ended", || !is_reading());
}
