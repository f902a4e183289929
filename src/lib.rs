//! The shell that an AI agent is given. It runs a command as a durable job, and returns a short view
//! of its output.
//!
//! ```no_run
//! use oarlock::{Config, Engine, Request};
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     oarlock::init();
//!     let engine = Engine::new(Config::load(".")?);
//!     let outcome = engine.run(&Request::new("cargo test"))?;
//!     println!("{}", outcome.text());
//!     Ok(())
//! }
//! ```

mod approval;
#[cfg(feature = "ask")]
mod assistant;
mod catalog;
mod cli;
mod config;
mod engine;
mod gateway;
mod history;
mod hosts;
mod mcp;
mod os;
mod policy;
mod reply;
mod sandbox;
mod store;
mod supervisor;
mod syntax;
mod tools;
mod view;

pub use cli::init;
#[doc(hidden)]
pub use cli::main;
pub use config::{Config, ConfigError};
pub use engine::{Engine, Error, Request};
pub use reply::Outcome;
pub use store::State;
