//! These rows describe programs that keep or use logins.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["ssh"],
        destroys: &[by_tool("")],
        runs: &[
            Runs { valued: &["-i", "-p", "-P", "-F", "-J", "-l"], settings: &["ProxyCommand",
                "LocalCommand", "KnownHostsCommand"], ..Runs::NOTHING },
        ],
        footprint: &Footprint { secret_files: &["~/.ssh"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["scp", "sftp"],
        runs: &[
            Runs { valued: &["-i", "-p", "-P", "-F", "-J", "-l"], settings: &["ProxyCommand",
                "LocalCommand", "KnownHostsCommand"], ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["ssh-agent"],
        role: Role::Runner,
        valued: &["-a", "-E", "-O", "-P", "-t"],
        runs: &[Runs { operands: Operands::Command(0), ..Runs::NOTHING }],
        set_up: &["-s", "-k", "-b"],
        ..PLAIN
    },
    Program {
        names: &["sshpass"],
        runs: &[
            Runs { valued: &["-f", "-p", "-d"], operands: Operands::Command(0), ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["gpg"],
        footprint: &Footprint {
            secret_files: &["~/.gnupg", "$GNUPGHOME"],
            places: &[("GNUPGHOME", None)],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["openssl"],
        footprint: &Footprint { variable_prefixes: &["OPENSSL_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["vault"],
        footprint: &Footprint { secret_files: &["~/.vault-token"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["pass"],
        footprint: &Footprint { secret_files: &["~/.password-store"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["op"],
        runs: &[
            Runs { under: &[&["exec", "run"]], operands: Operands::CommandAfter(&["--"]),
                ..Runs::NOTHING },
        ],
        footprint: &Footprint { secret_files: &["$XDG_CONFIG_HOME/op"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["aws-vault", "doppler", "infisical", "chamber"],
        runs: &[
            Runs { under: &[&["exec", "run"]], operands: Operands::CommandAfter(&["--"]),
                ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["psql"],
        destroys: &[statements("", Language::Sql)],
        output: Output::Data,
        footprint: &Footprint { secret_files: &["~/.pgpass"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["claude"],
        footprint: &Footprint { secret_files: &["~/.claude/.credentials.json"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["codex"],
        footprint: &Footprint { secret_files: &["~/.codex/auth.json"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["gemini"],
        footprint: &Footprint { secret_files: &["~/.gemini/oauth_creds.json"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["copilot"],
        footprint: &Footprint {
            secret_files: &["$XDG_CONFIG_HOME/github-copilot", "~/.copilot/config.json"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["opencode"],
        footprint: &Footprint {
            secret_files: &["$XDG_DATA_HOME/opencode/auth.json"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
];
