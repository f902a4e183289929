//! These rows describe JavaScript.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["node"],
        destroys: &[by_tool("")],
        role: Role::Interpreter,
        valued: &["-c", "-m", "-e", "-E", "-p", "-r", "--eval"],
        interpreter: Some(&Interpreter { code_options: &["-e", "-p", "-i", "--eval", "--print",
            "--interactive"], valued: &["-e", "-p", "-r", "-C", "--require", "--import", "--loader",
            "--input-type", "--conditions"] }),
        footprint: &Footprint { variable_prefixes: &["NODE_", "NVM_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["nodejs"],
        interpreter: Some(&Interpreter { code_options: &["-e", "-p", "-i", "--eval", "--print",
            "--interactive"], valued: &["-e", "-p", "-r", "-C", "--require", "--import", "--loader",
            "--input-type", "--conditions"] }),
        ..PLAIN
    },
    Program {
        names: &["npm"],
        destroys: &[by_tool("run|run-script")],
        role: Role::Subcommands,
        valued: &["-C", "-w", "--prefix", "--workspace", "--registry", "--loglevel", "--userconfig",
            "--cache", "--access", "--tag", "--otp", "-c", "--call"],
        inner_valued: &["--location"],
        has_unlisted_values: true,
        groups: &["config", "cache", "token", "owner", "dist-tag", "access", "team", "org", "pkg",
            "store", "npm", "pm"],
        runs: &[
            Runs { under: &[&["exec", "x"]], valued: RUN_OPTIONS, operands: Operands::Package,
                scripts: &["-c", "--call"], ..Runs::NOTHING },
            Runs { under: &[&["explore"]], operands: Operands::Script(1), ..Runs::NOTHING },
        ],
        publishes: &["pub", "publish", "unpublish"],
        data_subcommands: &["ls", "list", "view", "info", "show", "outdated", "why", "explain"],
        footprint: &Footprint {
            caches: places!["$NPM_CONFIG_CACHE", "$XDG_CACHE_HOME/node-gyp";
                macos: "~/Library/Caches/node-gyp"],
            settings: &["~/.npmrc"],
            places: &[("NPM_CONFIG_CACHE", Some("~/.npm"))],
            variable_prefixes: &["NPM_CONFIG_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["npx"],
        code_options: &["--call"],
        role: Role::Runner,
        valued: &["-p", "--package", "--from", "--with", "--python"],
        runs: &[
            Runs { operands: Operands::Package, scripts: &["-c", "--call"], ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["pnpm"],
        destroys: &[by_tool("").unless("add remove install")],
        role: Role::Subcommands,
        valued: &["-C", "-F", "--dir", "--filter", "--registry"],
        inner_valued: &["--location"],
        groups: &["config", "cache", "token", "owner", "dist-tag", "access", "team", "org", "pkg",
            "store", "npm", "pm"],
        runs: &[
            Runs { under: &[&["exec"]], valued: RUN_OPTIONS, operands: Operands::CommandOrScript,
                ..Runs::NOTHING },
            Runs { under: &[&["dlx", "x"]], valued: RUN_OPTIONS, operands: Operands::Package,
                ..Runs::NOTHING },
        ],
        publishes: &["publish", "unpublish"],
        data_subcommands: &["ls", "list", "view", "info", "show", "outdated", "why", "explain"],
        footprint: &Footprint {
            caches: places!["$PNPM_HOME/store", "$NPM_CONFIG_STORE_DIR", "$XDG_CACHE_HOME/pnpm",
                "$XDG_STATE_HOME/pnpm", "$XDG_CACHE_HOME/node/corepack";
                macos: "~/Library/pnpm/store", "~/Library/Caches/pnpm"],
            settings: &["$XDG_CONFIG_HOME/pnpm"],
            places: &[("PNPM_HOME", Some("$XDG_DATA_HOME/pnpm")), ("NPM_CONFIG_STORE_DIR", None)],
            variable_prefixes: &["PNPM_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["pnpx", "bunx"],
        role: Role::Runner,
        valued: &["-p", "--package", "--from", "--with", "--python"],
        runs: &[Runs { operands: Operands::Package, ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["yarn"],
        destroys: &[by_tool("").unless("add remove install")],
        role: Role::Subcommands,
        valued: &["--cwd", "--registry"],
        inner_valued: &["--location"],
        groups: &["config", "cache", "token", "owner", "dist-tag", "access", "team", "org", "pkg",
            "store", "npm", "pm"],
        runs: &[
            Runs { under: &[&["exec"]], valued: RUN_OPTIONS, operands: Operands::CommandOrScript,
                ..Runs::NOTHING },
            Runs { under: &[&["dlx", "x"]], valued: RUN_OPTIONS, operands: Operands::Package,
                ..Runs::NOTHING },
        ],
        publishes: &["publish"],
        data_subcommands: &["ls", "list", "view", "info", "show", "outdated", "why", "explain"],
        footprint: &Footprint {
            caches: places!["$YARN_CACHE_FOLDER", "$YARN_GLOBAL_FOLDER",
                "$XDG_CACHE_HOME/node/corepack"; macos: "~/Library/Caches/Yarn"],
            settings: &["~/.yarnrc", "~/.yarnrc.yml", "~/.yarn/bin"],
            places: &[("YARN_CACHE_FOLDER", Some("$XDG_CACHE_HOME/yarn")), ("YARN_GLOBAL_FOLDER",
                Some("~/.yarn/berry"))],
            variable_prefixes: &["YARN_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["bun"],
        destroys: &[by_tool("").unless("add remove install")],
        role: Role::Subcommands,
        valued: &["--cwd", "--registry"],
        inner_valued: &["--location"],
        groups: &["config", "cache", "token", "owner", "dist-tag", "access", "team", "org", "pkg",
            "store", "npm", "pm"],
        runs: &[
            Runs { under: &[&["exec"]], valued: RUN_OPTIONS, operands: Operands::CommandOrScript,
                ..Runs::NOTHING },
            Runs { under: &[&["dlx", "x"]], valued: RUN_OPTIONS, operands: Operands::Package,
                ..Runs::NOTHING },
        ],
        publishes: &["publish"],
        code_options: &["-e", "--eval", "--print"],
        data_subcommands: &["ls", "list", "view", "info", "show", "outdated", "why", "explain"],
        footprint: &Footprint { variable_prefixes: &["BUN_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["deno"],
        destroys: &[by_tool("run|task")],
        role: Role::Subcommands,
        publishes: &["publish"],
        footprint: &Footprint { variable_prefixes: &["DENO_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program { names: &["jsr", "vsce"], role: Role::Subcommands, publishes: &["publish"], ..PLAIN },
    Program {
        names: &["lerna"],
        role: Role::Subcommands,
        runs: &[
            Runs { under: &[&["exec"]], valued: &["--scope", "--ignore", "--concurrency"],
                operands: Operands::Script(0), ..Runs::NOTHING },
        ],
        publishes: &["publish"],
        ..PLAIN
    },
    Program {
        names: &["corepack"],
        runs: &[Runs { operands: Operands::CommandAfterAssignments, ..Runs::NOTHING }],
        footprint: &Footprint { variable_prefixes: &["COREPACK_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["cross-env"],
        runs: &[Runs { operands: Operands::CommandAfterAssignments, ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["dotenv"],
        runs: &[Runs { operands: Operands::CommandAfter(&["--", "run"]), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["concurrently"],
        runs: &[
            Runs { valued: &["-n", "-c", "-p", "-m", "--names", "--prefix", "--prefix-colors",
                "--max-processes"], operands: Operands::Scripts, ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["nodemon"],
        runs: &[Runs { scripts: &["-x", "--exec"], ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["volta"],
        runs: &[
            Runs { under: &[&["run"]], valued: &["--node", "--npm", "--pnpm", "--yarn", "--env"],
                operands: Operands::Command(0), ..Runs::NOTHING },
        ],
        footprint: &Footprint { variable_prefixes: &["VOLTA_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["fnm"],
        runs: &[
            Runs { under: &[&["exec"]], valued: &["--using"], operands: Operands::Command(0),
                ..Runs::NOTHING },
        ],
        set_up: &["env", "--use-on-cd", "--shell", "bash", "zsh"],
        footprint: &Footprint { variable_prefixes: &["FNM_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["nodenv"],
        runs: &[Runs { under: &[&["exec"]], operands: Operands::Command(0), ..Runs::NOTHING }],
        set_up: &["init", "virtualenv-init", "-", "--path", "bash", "zsh"],
        ..PLAIN
    },
];
