//! The process that owns a job.

pub mod process;
