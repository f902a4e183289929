//! The rows, in a file for each ecosystem. A name may stand in only one row.

mod cloud;
mod databases;
mod git;
mod go;
mod javascript;
mod jvm;
mod languages;
mod launchers;
mod logins;
mod native;
mod packages;
mod python;
mod rust;
mod shell;
mod system;

use super::Program;

/// A search goes in this order, so the commonest programs come first.
pub static TABLES: &[&[Program]] = &[
    shell::ROWS,
    git::ROWS,
    system::ROWS,
    rust::ROWS,
    javascript::ROWS,
    python::ROWS,
    go::ROWS,
    jvm::ROWS,
    languages::ROWS,
    native::ROWS,
    cloud::ROWS,
    packages::ROWS,
    logins::ROWS,
    launchers::ROWS,
    databases::ROWS,
];
