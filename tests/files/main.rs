//! Which files a sandboxed job can read and write, and what is said about protected ones.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod git;
mod harness;
mod held;
mod judging;
mod origins;
mod places;
mod protected;
mod settings;
