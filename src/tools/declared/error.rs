//! Why a declaration cannot be used, and why a call is turned away.

use std::io;
use std::path::PathBuf;

use crate::tools::nearest::quote;

#[derive(Debug, thiserror::Error)]
#[error("tool {}: {mistake}", quote(.name))]
pub(crate) struct DeclarationError {
    pub name: String,
    pub mistake: Mistake,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Mistake {
    #[error("a name is 1 to 128 of A-Z, a-z, 0-9, `.`, `_` and `-`")]
    Name,
    #[error("another tool has this name; give each its own")]
    NameTaken,
    #[error("it has no program; name one first in exec")]
    NoProgram,
    #[error(
        "the argument {0:?} has a brace that is not part of a placeholder. Write {{field}}, with \
         a name of A-Z, a-z, 0-9, `.`, `_` and `-`, or double the brace to keep it"
    )]
    Template(String),
    #[error("the argument {0:?} has two array fields; give each an argument of its own")]
    TwoArrays(String),
    #[error("cannot read the input schema {}: {source}", .path.display())]
    SchemaFile { path: PathBuf, source: io::Error },
    #[error("the input schema {0}")]
    Schema(String),
    #[error("the path field {0:?} must be a placeholder of type string, or an array of strings")]
    PathField(String),
    #[error("the path field {0:?} is named twice; name it once")]
    PathFieldTwice(String),
    #[error(
        "in {argument:?}, the path field {field:?} must come first or after a literal that ends \
         in `/`. Give an option and its path as two arguments"
    )]
    PathPosition { field: String, argument: String },
    #[error("roots and denied paths apply to path fields, and it has none; name one")]
    NoPathField,
    #[error("the root {} is not an existing directory", .0.display())]
    Root(PathBuf),
    #[error("cannot resolve the denied path {}: {source}", .path.display())]
    DeniedPath { path: PathBuf, source: io::Error },
}

/// Nothing was run.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("unknown argument {}. {advice}", quote(.name))]
    Unknown { name: String, advice: String },
    #[error("`{field}` {problem}")]
    Value { field: String, problem: String },
    #[error("the arguments do not match the input schema: {0}")]
    Schema(String),
    #[error("the path {} in `{field}` {problem}", quote(.path))]
    Path {
        field: String,
        path: String,
        problem: PathProblem,
    },
    #[error("this tool is at its concurrency limit of {0}; call again when a run has ended")]
    Busy(u64),
    #[error("this tool is at its rate limit; call again in {0} ms")]
    Rate(u128),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum PathProblem {
    #[error("starts with `-`, so it could be read as an option; put `./` before it")]
    Option,
    #[error("cannot be resolved: {0}")]
    Unresolved(io::Error),
    #[error("cannot be checked, because a denied path cannot be resolved: {0}")]
    DenyUnresolved(io::Error),
    #[error("is denied to this tool")]
    Denied,
    #[error("is outside the allowed roots: {0}")]
    Outside(String),
}
