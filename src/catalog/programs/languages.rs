//! These rows describe languages that have only a few rows each.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["ruby"],
        destroys: &[by_tool("")],
        role: Role::Interpreter,
        valued: &["-c", "-m", "-e", "-E", "-p", "-r", "--eval"],
        interpreter: Some(&Interpreter { code_options: &["-e"], valued: &["-e", "-r", "-I", "-C",
            "-E"] }),
        footprint: &Footprint { variable_prefixes: &["RUBY"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["bundle"],
        role: Role::Subcommands,
        runs: &[
            Runs { under: &[&["exec"]], valued: &["--gemfile"], operands: Operands::CommandOrScript,
                ..Runs::NOTHING },
        ],
        footprint: &Footprint {
            caches: &["$BUNDLE_USER_CACHE"],
            places: &[("BUNDLE_USER_CACHE", Some("~/.bundle/cache"))],
            variables: &["BUNDLE_PATH", "BUNDLE_GEMFILE", "BUNDLE_WITHOUT", "BUNDLE_APP_CONFIG"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["gem"],
        role: Role::Subcommands,
        groups: &["owner"],
        runs: &[
            Runs { under: &[&["exec"]], valued: &["-v", "-g", "--version", "--gem"],
                operands: Operands::Command(0), ..Runs::NOTHING },
        ],
        publishes: &["push", "yank"],
        data_subcommands: &["list", "show", "freeze", "tree", "info", "search", "policy"],
        footprint: &Footprint {
            caches: &["$GEM_SPEC_CACHE"],
            optional_caches: &["~/.gem/specs", "$XDG_DATA_HOME/gem/specs"],
            secret_files: &["~/.gem/credentials", "$XDG_DATA_HOME/gem/credentials"],
            places: &[("GEM_SPEC_CACHE", None)],
            variable_prefixes: &["GEM_"],
            shared_caches: &["gem"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["rbenv"],
        runs: &[Runs { under: &[&["exec"]], operands: Operands::Command(0), ..Runs::NOTHING }],
        set_up: &["init", "virtualenv-init", "-", "--path", "bash", "zsh"],
        footprint: &Footprint { variable_prefixes: &["RBENV_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["perl"],
        role: Role::Interpreter,
        valued: &["-c", "-m", "-e", "-E", "-p", "-r", "--eval"],
        interpreter: Some(&Interpreter { code_options: &["-e", "-E"], valued: &["-e", "-E", "-I",
            "-M", "-m", "-i?", "-F?"] }),
        footprint: &Footprint { variable_prefixes: &["PERL"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["php"],
        destroys: &[by_tool("")],
        role: Role::Interpreter,
        valued: &["-c", "-m", "-e", "-E", "-p", "-r", "--eval"],
        interpreter: Some(&Interpreter { code_options: &["-r", "-R", "-B", "-E", "-a", "--run"],
            valued: &["-r", "-R", "-B", "-E", "-c", "-d", "-S", "-t"] }),
        ..PLAIN
    },
    Program {
        names: &["composer"],
        valued: &["-d", "--working-dir"],
        runs: &[Runs { under: &[&["exec"]], operands: Operands::Command(0), ..Runs::NOTHING }],
        footprint: &Footprint {
            caches: &["$COMPOSER_CACHE_DIR"],
            optional_caches: &["~/.composer/cache"],
            secret_files: &["$COMPOSER_HOME/auth.json", "$XDG_CONFIG_HOME/composer/auth.json"],
            places: &[("COMPOSER_CACHE_DIR", None), ("COMPOSER_HOME", Some("~/.composer"))],
            variable_prefixes: &["COMPOSER_"],
            shared_caches: &["composer"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["Rscript", "rscript"],
        interpreter: Some(&Interpreter { code_options: &["-e"], valued: &["-e"] }),
        ..PLAIN
    },
    Program {
        names: &["elixir", "iex"],
        interpreter: Some(&Interpreter { code_options: &["-e", "--eval", "--rpc-eval"],
            valued: &["-e", "-r", "-S"] }),
        footprint: &Footprint {
            caches: &["$HEX_HOME"],
            settings: &["$HEX_HOME/hex.config"],
            places: &[("HEX_HOME", Some("~/.hex"))],
            variable_prefixes: &["MIX_", "HEX_", "ERL_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program { names: &["luarocks"], set_up: &["path", "--bin"], ..PLAIN },
    Program {
        names: &["opam"],
        runs: &[
            Runs { under: &[&["exec"]], valued: &["--switch", "--package"],
                operands: Operands::Command(0), ..Runs::NOTHING },
        ],
        set_up: &["env", "--use-on-cd", "--shell", "bash", "zsh"],
        ..PLAIN
    },
    Program {
        names: &["stack"],
        runs: &[
            Runs { under: &[&["exec"]], valued: &["--switch", "--package"],
                operands: Operands::Command(0), ..Runs::NOTHING },
        ],
        footprint: &Footprint {
            caches: &["$STACK_ROOT"],
            settings: &["$STACK_ROOT/config.yaml", "$STACK_ROOT/hooks"],
            places: &[("STACK_ROOT", Some("~/.stack"))],
            variable_prefixes: &["STACK_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["cabal"],
        runs: &[
            Runs { under: &[&["exec"]], valued: &["--switch", "--package"],
                operands: Operands::Command(0), ..Runs::NOTHING },
        ],
        footprint: &Footprint {
            caches: &["$XDG_STATE_HOME/cabal", "$CABAL_DIR/packages", "$CABAL_DIR/store",
                "$CABAL_DIR/logs"],
            optional_caches: &["~/.cabal/packages", "~/.cabal/store", "~/.cabal/logs"],
            places: &[("CABAL_DIR", None)],
            variable_prefixes: &["CABAL_", "GHCUP_"],
            shared_caches: &["cabal"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["dotnet"],
        destroys: &[database("ef database drop"), database("ef database update 0")],
        footprint: &Footprint {
            caches: &["$NUGET_PACKAGES", "$NUGET_HTTP_CACHE_PATH", "$XDG_DATA_HOME/NuGet",
                "~/.templateengine"],
            places: &[("NUGET_PACKAGES", Some("~/.nuget/packages")),
                ("NUGET_HTTP_CACHE_PATH", None)],
            variable_prefixes: &["DOTNET_", "NUGET_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["dart", "flutter"],
        footprint: &Footprint {
            caches: &["$PUB_CACHE/hosted", "$PUB_CACHE/hosted-hashes", "$PUB_CACHE/git",
                "$PUB_CACHE/_temp", "$PUB_CACHE/active_roots"],
            optional_caches: &["~/.dart-tool", "~/.dartServer"],
            places: &[("PUB_CACHE", Some("~/.pub-cache"))],
            variable_prefixes: &["PUB_", "FLUTTER_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["julia"],
        footprint: &Footprint {
            caches: &["$JULIA_DEPOT_PATH/packages", "$JULIA_DEPOT_PATH/artifacts",
                "$JULIA_DEPOT_PATH/compiled", "$JULIA_DEPOT_PATH/registries",
                "$JULIA_DEPOT_PATH/clones", "$JULIA_DEPOT_PATH/logs",
                "$JULIA_DEPOT_PATH/scratchspaces"],
            places: &[("JULIA_DEPOT_PATH", Some("~/.julia"))],
            variable_prefixes: &["JULIA_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
];
