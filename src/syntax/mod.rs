//! What can be told about shell text without running it.
//!
//! Nothing here imports from the rest of the crate: the fuzz target compiles this folder alone.

mod braces;
mod error;
mod filters;
mod literal;
mod parser;
mod quoting;
#[cfg(test)]
mod tests;
mod tree;
mod visit;

pub use filters::ClosingFilter;
pub use parser::parse;
pub use quoting::shell_line;
pub use tree::*;

/// Compound commands, substitutions and expansions may be nested this deep.
pub const MAX_DEPTH: usize = 64;
