//! History and undo, through the real binary.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "this suite needs only a part")]
#[path = "../steadiness/installation.rs"]
mod installation;

mod accidents;
mod front_doors;
mod guards;
mod harness;
mod kept;
#[cfg(target_os = "linux")]
mod kills;
mod limits;
mod listing;
mod notices;
mod property;
mod repositories;
mod tree;
mod undoing;
#[cfg(target_os = "linux")]
mod unprivileged;
