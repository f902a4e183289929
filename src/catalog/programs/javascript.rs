//! These rows describe JavaScript.

use crate::catalog::row::*;

const PNPM_HOME: &str = match cfg!(target_os = "macos") {
    true => "~/Library/pnpm",
    false => "$XDG_DATA_HOME/pnpm",
};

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
            // npx and corepack run a pnpm that is not installed.
            caches: &["$NPM_CONFIG_CACHE", "$PNPM_HOME/store"],
            settings: &["~/.npmrc"],
            token_files: &["$NPM_CONFIG_USERCONFIG", "~/.yarnrc", "~/.yarnrc.yml", "~/.bunfig.toml",
                "$XDG_CONFIG_HOME/pnpm/rc"],
            places: &[("NPM_CONFIG_CACHE", Some("~/.npm")),
                ("NPM_CONFIG_USERCONFIG", Some("~/.npmrc"))],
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
            caches: &["$PNPM_HOME/store", "$NPM_CONFIG_STORE_DIR", "$PNPM_CONFIG_STORE_DIR",
                "$XDG_STATE_HOME/pnpm"],
            optional_caches: &["~/.pnpm-store"],
            settings: &["$XDG_CONFIG_HOME/pnpm"],
            places: &[("PNPM_HOME", Some(PNPM_HOME)), ("NPM_CONFIG_STORE_DIR", None),
                ("PNPM_CONFIG_STORE_DIR", None)],
            variable_prefixes: &["PNPM_"],
            shared_caches: &["pnpm"],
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
            caches: &["$YARN_CACHE_FOLDER", "$YARN_GLOBAL_FOLDER"],
            optional_caches: &["$XDG_DATA_HOME/yarn/berry"],
            settings: &["~/.yarnrc", "~/.yarnrc.yml", "~/.yarn/bin"],
            places: &[("YARN_CACHE_FOLDER", None), ("YARN_GLOBAL_FOLDER", Some("~/.yarn/berry"))],
            variable_prefixes: &["YARN_"],
            shared_caches: &["yarn"],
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
        footprint: &Footprint {
            caches: &["$BUN_INSTALL/install/cache", "$BUN_INSTALL_CACHE_DIR"],
            settings: &["$BUN_INSTALL/bin", "~/.bunfig.toml"],
            places: &[("BUN_INSTALL", Some("~/.bun")), ("BUN_INSTALL_CACHE_DIR", None)],
            variable_prefixes: &["BUN_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["deno"],
        destroys: &[by_tool("run|task")],
        role: Role::Subcommands,
        publishes: &["publish"],
        footprint: &Footprint {
            caches: &["$DENO_DIR"],
            places: &[("DENO_DIR", None)],
            variable_prefixes: &["DENO_"],
            ..Footprint::NONE
        },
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
        footprint: &Footprint {
            caches: &["$COREPACK_HOME"],
            places: &[("COREPACK_HOME", None)],
            variable_prefixes: &["COREPACK_"],
            ..Footprint::NONE
        },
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
    Program {
        names: &["playwright"],
        footprint: &Footprint {
            caches: &["$PLAYWRIGHT_BROWSERS_PATH"],
            places: &[("PLAYWRIGHT_BROWSERS_PATH", None)],
            variable_prefixes: &["PLAYWRIGHT_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["puppeteer"],
        footprint: &Footprint {
            caches: &["$PUPPETEER_CACHE_DIR"],
            places: &[("PUPPETEER_CACHE_DIR", None)],
            variable_prefixes: &["PUPPETEER_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["cypress"],
        footprint: &Footprint {
            caches: &["$CYPRESS_CACHE_FOLDER"],
            places: &[("CYPRESS_CACHE_FOLDER", None)],
            ..Footprint::NONE
        },
        ..PLAIN
    },
];
