//! `oarlock serve` from the outside: the real binary and real processes, driven over stdio.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

#[cfg(target_os = "linux")]
mod anomalies;
mod approvals;
mod archives;
mod arguments;
mod commands;
mod durability;
mod environment;
mod filters;
mod front_doors;
mod graphs;
mod keeping;
mod patience;
mod protocol;
mod records;
mod secrets;
mod stopping;
mod terminals;
mod timeliness;
mod waiting;
