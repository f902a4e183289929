//! These rows describe managers of system packages and of tool versions.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["apt"],
        role: Role::Subcommands,
        valued: &["-o", "-c", "-t"],
        data_subcommands: &["list", "show", "freeze", "tree", "info", "search", "policy"],
        ..PLAIN
    },
    Program { names: &["apt-get"], role: Role::Subcommands, valued: &["-o", "-c", "-t"], ..PLAIN },
    Program {
        names: &["apt-cache", "dpkg"],
        data_subcommands: &["list", "show", "freeze", "tree", "info", "search", "policy"],
        ..PLAIN
    },
    Program {
        names: &["brew"],
        groups: &["services"],
        set_up: &["shellenv", "bash", "zsh"],
        data_subcommands: &["list", "show", "freeze", "tree", "info", "search", "policy"],
        footprint: &Footprint { variable_prefixes: &["HOMEBREW_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["nix"],
        runs: &[
            Runs { under: &[&["develop", "shell"]], operands: Operands::CommandAfter(&["-c",
                "--command"]), ..Runs::NOTHING },
        ],
        footprint: &Footprint {
            variables: &["IN_NIX_SHELL"],
            variable_prefixes: &["NIX_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["nix-shell"],
        runs: &[Runs { scripts: &["--run", "--command"], ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["devbox"],
        runs: &[
            Runs { under: &[&["run"]], operands: Operands::CommandAfter(&["--"]), ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["mise"],
        valued: &["-C", "-E", "-j", "--cd", "--env", "--jobs"],
        runs: &[
            Runs { under: &[&["exec", "x"]], operands: Operands::CommandAfter(&["--"]),
                scripts: &["-c", "--command"], ..Runs::NOTHING },
        ],
        set_up: &["hook", "export", "activate", "env", "bash", "zsh"],
        footprint: &Footprint { variable_prefixes: &["MISE_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["rtx"],
        valued: &["-C", "-E", "-j", "--cd", "--env", "--jobs"],
        runs: &[
            Runs { under: &[&["exec", "x"]], operands: Operands::CommandAfter(&["--"]),
                scripts: &["-c", "--command"], ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["asdf"],
        runs: &[Runs { under: &[&["exec"]], operands: Operands::Command(0), ..Runs::NOTHING }],
        footprint: &Footprint { variable_prefixes: &["ASDF_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["direnv"],
        runs: &[Runs { under: &[&["exec"]], operands: Operands::Command(1), ..Runs::NOTHING }],
        set_up: &["hook", "export", "activate", "env", "bash", "zsh"],
        ..PLAIN
    },
];
