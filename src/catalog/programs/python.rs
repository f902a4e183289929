//! These rows describe Python.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["python", "python2", "python3"],
        destroys: &[by_tool("")],
        role: Role::Interpreter,
        valued: &["-c", "-m", "-e", "-E", "-p", "-r", "--eval"],
        interpreter: Some(&Interpreter { code_options: &["-c", "-i"], valued: &["-c", "-W", "-X",
            "--check-hash-based-pycs"] }),
        data_arguments: &["json.tool", "pydoc"],
        footprint: &Footprint {
            caches: places!["$PIP_CACHE_DIR"; macos: "~/Library/Caches/pip"],
            variables: &["VIRTUAL_ENV", "REQUESTS_CA_BUNDLE"],
            variable_prefixes: &["PYTHON"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["pip", "pip3"],
        role: Role::Subcommands,
        valued: &["--python", "--proxy", "--cache-dir", "--log"],
        groups: &["cache", "config"],
        data_subcommands: &["list", "show", "freeze", "tree", "info", "search", "policy"],
        footprint: &Footprint {
            caches: places!["$PIP_CACHE_DIR"; macos: "~/Library/Caches/pip"],
            settings: places!["~/.pip", "$XDG_CONFIG_HOME/pip";
                macos: "~/Library/Application Support/pip"],
            places: &[("PIP_CACHE_DIR", Some("$XDG_CACHE_HOME/pip"))],
            variable_prefixes: &["PIP_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["pipx"],
        role: Role::Subcommands,
        valued: &["--python", "--proxy", "--cache-dir", "--log"],
        runs: &[
            Runs { under: &[&["run"]], valued: &["--spec", "--python"], operands: Operands::Package,
                ..Runs::NOTHING },
        ],
        footprint: &Footprint { variable_prefixes: &["PIPX_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["uv"],
        role: Role::Subcommands,
        valued: &["--directory", "--project", "--cache-dir", "--config-file", "--color"],
        groups: &["pip", "tool", "python", "cache", "self"],
        runs: &[
            Runs { under: &[&["run"]], valued: RUN_OPTIONS, operands: Operands::Command(0),
                ..Runs::NOTHING },
            Runs { under: &[&["tool"], &["run"]], valued: &["--from", "--with", "--python", "-p"],
                operands: Operands::Package, ..Runs::NOTHING },
        ],
        publishes: &["publish"],
        data_subcommands: &["list", "show", "freeze", "tree", "info", "search", "policy"],
        footprint: &Footprint {
            caches: &["$UV_CACHE_DIR"],
            settings: &["$XDG_CONFIG_HOME/uv"],
            places: &[("UV_CACHE_DIR", Some("$XDG_CACHE_HOME/uv"))],
            variable_prefixes: &["UV_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["uvx"],
        role: Role::Runner,
        valued: &["-p", "--package", "--from", "--with", "--python"],
        runs: &[Runs { operands: Operands::Package, ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["poetry"],
        role: Role::Subcommands,
        valued: &["-C", "-P", "--directory", "--project"],
        groups: &["env", "cache", "config", "self"],
        runs: &[
            Runs { under: &[&["run"]], valued: RUN_OPTIONS, operands: Operands::Command(0),
                ..Runs::NOTHING },
        ],
        publishes: &["publish"],
        data_subcommands: &["list", "show", "freeze", "tree", "info", "search", "policy"],
        footprint: &Footprint { variable_prefixes: &["POETRY_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["pdm", "hatch", "pixi"],
        role: Role::Subcommands,
        valued: &["-C", "-P", "--directory", "--project"],
        groups: &["env", "cache", "config", "self"],
        runs: &[
            Runs { under: &[&["run"]], valued: RUN_OPTIONS, operands: Operands::Command(0),
                ..Runs::NOTHING },
        ],
        publishes: &["publish"],
        ..PLAIN
    },
    Program {
        names: &["flit", "rye"],
        role: Role::Subcommands,
        valued: &["-C", "-P", "--directory", "--project"],
        runs: &[
            Runs { under: &[&["run"]], valued: RUN_OPTIONS, operands: Operands::Command(0),
                ..Runs::NOTHING },
        ],
        publishes: &["publish"],
        ..PLAIN
    },
    Program {
        names: &["pipenv"],
        role: Role::Subcommands,
        valued: &["-C", "-P", "--directory", "--project"],
        runs: &[
            Runs { under: &[&["run"]], valued: RUN_OPTIONS, operands: Operands::Command(0),
                ..Runs::NOTHING },
        ],
        publishes: &["publish"],
        footprint: &Footprint { variable_prefixes: &["PIPENV_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["conda"],
        role: Role::Subcommands,
        groups: &["env", "cache", "config", "self"],
        runs: &[
            Runs { under: &[&["run"]], valued: RUN_OPTIONS, operands: Operands::Command(0),
                ..Runs::NOTHING },
        ],
        set_up: &["shell.bash", "shell.zsh", "shell", "hook", "-s", "--shell", "bash", "zsh"],
        data_subcommands: &["list", "show", "freeze", "tree", "info", "search", "policy"],
        footprint: &Footprint { variable_prefixes: &["CONDA_", "MAMBA_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["mamba", "micromamba"],
        role: Role::Subcommands,
        groups: &["env", "cache", "config", "self"],
        runs: &[
            Runs { under: &[&["run"]], valued: RUN_OPTIONS, operands: Operands::Command(0),
                ..Runs::NOTHING },
        ],
        set_up: &["shell.bash", "shell.zsh", "shell", "hook", "-s", "--shell", "bash", "zsh"],
        footprint: &Footprint { variable_prefixes: &["CONDA_", "MAMBA_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["twine"],
        role: Role::Subcommands,
        publishes: &["upload", "publish"],
        footprint: &Footprint { secret_files: &["~/.pypirc"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["maturin"],
        role: Role::Subcommands,
        publishes: &["upload", "publish"],
        ..PLAIN
    },
    Program {
        names: &["pyenv"],
        runs: &[Runs { under: &[&["exec"]], operands: Operands::Command(0), ..Runs::NOTHING }],
        set_up: &["init", "virtualenv-init", "-", "--path", "bash", "zsh"],
        footprint: &Footprint { variable_prefixes: &["PYENV_"], ..Footprint::NONE },
        ..PLAIN
    },
];
