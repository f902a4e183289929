//! The product under abuse: a seeded stress run, and a test for each fault of its surroundings.

#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod clients;
mod descriptors;
mod disks;
mod idleness;
mod installation;
mod stress;
mod surroundings;
mod suspension;
mod truncation;
