//! `oarlock top`, as the real binary in a real pseudo-terminal.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod harness;
mod hostile;
mod jobs;
#[cfg(target_os = "linux")]
mod picture;
mod questions;
mod terminal;
mod window;
