//! `oarlock ask`, against a scripted model on loopback.

#![cfg(unix)]

// This suite uses only a part of it.
#[allow(dead_code)]
#[path = "../cli/harness.rs"]
mod harness;
#[path = "../support/mod.rs"]
mod support;

#[cfg(feature = "ask")]
mod calls;
#[cfg(feature = "ask")]
mod failures;
#[cfg(feature = "ask")]
mod files;
#[cfg(feature = "ask")]
mod key;
#[cfg(feature = "ask")]
mod model;
#[cfg(feature = "ask")]
mod reasoning;
#[cfg(feature = "ask")]
mod terminal;
#[cfg(feature = "ask")]
mod usage;
#[cfg(feature = "ask")]
mod zo_examples;

#[cfg(not(feature = "ask"))]
#[test]
fn a_build_without_the_feature_says_so() {
    let ran = harness::run(&support::Scratch::new(), &["ask", "hello"]);
    ran.exits(2).says("built without `ask`");
}
