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
            caches: &["$PIP_CACHE_DIR"],
            token_files: &["~/.pip/pip.conf", "$XDG_CONFIG_HOME/pip/pip.conf",
                "$XDG_CONFIG_HOME/uv/uv.toml", "~/.condarc"],
            settings: places!["~/.pip", "$XDG_CONFIG_HOME/pip";
                macos: "~/Library/Application Support/pip"],
            places: &[("PIP_CACHE_DIR", Some("$XDG_CACHE_HOME/pip"))],
            variable_prefixes: &["PIP_"],
            shared_caches: &["pip"],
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
        footprint: &Footprint {
            caches: &["$XDG_STATE_HOME/pipx/log"],
            optional_caches: &["$PIPX_HOME/.cache", "$PIPX_HOME/logs"],
            places: &[("PIPX_HOME", Some("~/.local/pipx"))],
            variable_prefixes: &["PIPX_"],
            shared_caches: &["pipx"],
            ..Footprint::NONE
        },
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
            caches: &["$UV_CACHE_DIR", "$UV_PYTHON_INSTALL_DIR"],
            locks: &["$UV_TOOL_DIR/.lock", "$UV_TOOL_DIR/.gitignore"],
            settings: &["$XDG_CONFIG_HOME/uv"],
            places: &[("UV_CACHE_DIR", None), ("UV_TOOL_DIR", Some("$XDG_DATA_HOME/uv/tools")),
                ("UV_PYTHON_INSTALL_DIR", Some("$XDG_DATA_HOME/uv/python"))],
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
        footprint: &Footprint {
            caches: &["$POETRY_CACHE_DIR", "$POETRY_VIRTUALENVS_PATH"],
            optional_caches: &["$XDG_DATA_HOME/virtualenv"],
            secret_files: places!["$XDG_CONFIG_HOME/pypoetry/auth.toml";
                macos: "~/Library/Application Support/pypoetry/auth.toml"],
            places: &[("POETRY_CACHE_DIR", Some("$XDG_CACHE_HOME/pypoetry")),
                ("POETRY_VIRTUALENVS_PATH", None)],
            variable_prefixes: &["POETRY_"],
            shared_caches: &["pypoetry"],
            ..Footprint::NONE
        },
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
        footprint: &Footprint {
            caches: &["$PDM_CACHE_DIR", "$HATCH_CACHE_DIR", "$PIXI_CACHE_DIR",
                "$RATTLER_CACHE_DIR"],
            optional_caches: &["$XDG_STATE_HOME/pdm", "$XDG_DATA_HOME/hatch/env"],
            places: &[("PDM_CACHE_DIR", None), ("HATCH_CACHE_DIR", None), ("PIXI_CACHE_DIR", None),
                ("RATTLER_CACHE_DIR", None)],
            variable_prefixes: &["PDM_", "HATCH_", "PIXI_"],
            shared_caches: &["hatch"],
            ..Footprint::NONE
        },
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
        footprint: &Footprint {
            caches: &["$WORKON_HOME", "$PIPENV_CACHE_DIR"],
            places: &[("WORKON_HOME", Some("$XDG_DATA_HOME/virtualenvs")),
                ("PIPENV_CACHE_DIR", None)],
            variable_prefixes: &["PIPENV_"],
            shared_caches: &["pipenv"],
            ..Footprint::NONE
        },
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
        footprint: &Footprint {
            caches: &["~/.conda/pkgs", "$CONDA_PKGS_DIRS"],
            optional_caches: &["~/miniconda3/pkgs", "~/miniforge3/pkgs", "~/anaconda3/pkgs"],
            locks: &["~/.conda/environments.txt"],
            settings: &["~/.condarc"],
            places: &[("CONDA_PKGS_DIRS", None)],
            variable_prefixes: &["CONDA_", "MAMBA_"],
            shared_caches: &["conda"],
            ..Footprint::NONE
        },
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
        footprint: &Footprint {
            caches: &["$MAMBA_ROOT_PREFIX/pkgs", "$MAMBA_ROOT_PREFIX/envs", "~/.mamba/pkgs"],
            optional_caches: &["~/micromamba/pkgs"],
            // A shell may activate this environment at its start, which runs scripts in it.
            settings: &["$CONDA_PREFIX/etc"],
            locks: &["~/.conda/environments.txt"],
            places: &[("MAMBA_ROOT_PREFIX", Some("$XDG_DATA_HOME/mamba")), ("CONDA_PREFIX", None)],
            variable_prefixes: &["CONDA_", "MAMBA_"],
            shared_caches: &["mamba"],
            ..Footprint::NONE
        },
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
    Program {
        names: &["pre-commit"],
        footprint: &Footprint {
            caches: &["$PRE_COMMIT_HOME"],
            places: &[("PRE_COMMIT_HOME", None)],
            variable_prefixes: &["PRE_COMMIT_"],
            shared_caches: &["pre-commit"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["hf", "huggingface-cli"],
        footprint: &Footprint {
            caches: &["$HF_HOME/hub", "$HF_HOME/xet", "$HF_HOME/datasets", "$HF_HOME/assets",
                "$HF_HOME/modules", "$HF_HUB_CACHE", "$HF_DATASETS_CACHE", "$TORCH_HOME"],
            secret_files: &["$HF_HOME/token", "$HF_HOME/stored_tokens", "$HF_TOKEN_PATH",
                "~/.huggingface/token",
                "$XDG_CACHE_HOME/huggingface/token", "$XDG_CACHE_HOME/huggingface/stored_tokens",
                "~/.cache/huggingface/token", "~/.cache/huggingface/stored_tokens"],
            places: &[("HF_HOME", None), ("HF_HUB_CACHE", None), ("HF_DATASETS_CACHE", None),
                ("HF_TOKEN_PATH", None), ("TORCH_HOME", None)],
            variable_prefixes: &["HF_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
];
