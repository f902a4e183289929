//! When the sandbox is in the way: the default verdict, grants, and what a failure is told.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod asking;
mod git;
mod harness;
mod hints;
#[cfg(target_os = "linux")]
mod hosts;
mod opened;
mod remembered;
mod without_sandbox;
mod worktrees;
