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
            secret_files: &["~/.gem/credentials"],
            variable_prefixes: &["GEM_"],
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
            caches: places!["$COMPOSER_CACHE_DIR"; macos: "~/Library/Caches/composer"],
            places: &[("COMPOSER_CACHE_DIR", Some("$XDG_CACHE_HOME/composer"))],
            variable_prefixes: &["COMPOSER_"],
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
        names: &["stack", "cabal"],
        runs: &[
            Runs { under: &[&["exec"]], valued: &["--switch", "--package"],
                operands: Operands::Command(0), ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["dotnet"],
        destroys: &[database("ef database drop"), database("ef database update 0")],
        footprint: &Footprint { variable_prefixes: &["DOTNET_"], ..Footprint::NONE },
        ..PLAIN
    },
];
