//! What is known of programs, as constant data, and the readers of a command line that use it.
//!
//! The judge, the sandbox, the environment and views all read the same row. To teach oarlock a
//! program, add its row to a file in `programs/`; `row.rs` says what each field means.

mod destroys;
mod git_keys;
mod launch;
mod options;
mod programs;
mod remade;
mod row;
mod subcommands;
#[cfg(test)]
mod tests;
mod user_caches;

pub use destroys::loss;
pub use git_keys::GitKey;
pub use launch::{Inner, Launch, all_inner, fd_commands, find_commands, listed_inner};
pub use options::{CommandWord, Options};
pub use remade::{has_remade_name, is_marker, is_remade, looks_like_output};
pub(crate) use row::places;
pub use row::{
    Footprint, Hazard, Interpreter, Loss, Names, Output, Program, Reader, Reads, Role, Writer,
    Writes,
};
pub use subcommands::{subcommand_positions, subcommand_readings};
pub use user_caches::{LINKED_CACHES, shared_caches};

pub fn programs() -> impl Iterator<Item = &'static Program> {
    programs::TABLES.iter().copied().flatten()
}

/// The row for a program's base name, which is a plain one if the program is unknown.
pub fn find(name: &str) -> &'static Program {
    // `mkfs.ext4` and `python3.12` go by what comes before the dot.
    let name = match name.split_once('.') {
        Some((family @ ("mkfs" | "python2" | "python3"), _)) => family,
        _ => name,
    };
    let row = programs().find(|program| program.names.contains(&name));
    row.unwrap_or(&row::PLAIN)
}

/// One list of every program's footprint, joined.
pub fn of_all<T: 'static>(
    list: fn(&Footprint) -> &'static [T],
) -> impl Iterator<Item = &'static T> {
    programs().flat_map(move |program| list(program.footprint))
}

/// The program and subcommand that a name such as `git-tag` stands for.
pub fn undashed(name: &str) -> Option<(&str, &str)> {
    let (program, subcommand) = name.split_once('-')?;
    // A name such as `docker-entrypoint.sh` is a script of the project's own.
    let is_word = !subcommand.is_empty() && !subcommand.contains('.');
    (is_word && find(program).has_dashed_programs).then_some((program, subcommand))
}
