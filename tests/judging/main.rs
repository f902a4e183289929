//! Verdicts from the outside, through `oarlock check --batch`, which runs nothing.
//!
//! A command that could do harm belongs in a table and is never given to a server or to bash.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod against_bash;
mod built_in;
mod carried;
mod discards;
mod field_reports;
mod generator;
mod indirect;
mod irreversible;
mod launchers;
mod limits;
mod ordinary_work;
mod settings;
mod spelled_out;
mod spellings;
mod table;
mod unseen;
mod user_allows;
mod variables;
