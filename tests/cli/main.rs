//! The command line and the configuration file, through the real binary.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod approvals;
mod attach;
mod command;
mod config;
mod doctor;
mod getting_started;
mod graph;
mod harness;
mod jobs;
mod manual;
mod old_bash;
mod on_terminal;
mod policies;
mod usage;
