//! These rows describe Rust.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["cargo"],
        destroys: &[database("sqlx database|db drop|reset")],
        role: Role::Subcommands,
        valued: &["-C", "-Z", "--config", "--color", "--manifest-path"],
        inner_valued: &["-p", "--package"],
        takes_toolchain: true,
        groups: &["owner", "report", "nextest"],
        runs: &[
            Runs { under: &[&["watch"]], valued: &["-x", "-w", "-i", "-d"],
                operands: Operands::CommandAfter(&["--"]), scripts: &["-s", "--shell"],
                ..Runs::NOTHING },
        ],
        publishes: &["publish", "yank"],
        data_subcommands: &["tree", "metadata", "search", "info", "expand"],
        footprint: &Footprint {
            caches: &["$CARGO_HOME/registry", "$CARGO_HOME/git"],
            locks: &["$CARGO_HOME/.package-cache", "$CARGO_HOME/.package-cache-mutate"],
            settings: &["$CARGO_HOME/bin", "$CARGO_HOME/config", "$CARGO_HOME/config.toml",
                "$CARGO_HOME/env"],
            secret_files: &["$CARGO_HOME/credentials.toml", "$CARGO_HOME/credentials"],
            places: &[("CARGO_HOME", Some("~/.cargo"))],
            variable_prefixes: &["CARGO_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["rustup"],
        takes_toolchain: true,
        runs: &[Runs { under: &[&["run"]], operands: Operands::Command(1), ..Runs::NOTHING }],
        footprint: &Footprint {
            settings: &["~/.rustup"],
            variable_prefixes: &["RUST"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["sccache"],
        runs: &[Runs { operands: Operands::Command(0), ..Runs::NOTHING }],
        footprint: &Footprint {
            caches: &["$SCCACHE_DIR"],
            places: &[("SCCACHE_DIR", None)],
            variable_prefixes: &["SCCACHE_"],
            shared_caches: &["sccache"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
];
