//! `oarlock serve --http`, on a free port of loopback.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod harness;
mod lifetimes;
mod refusals;
mod sessions;
mod tokens;
