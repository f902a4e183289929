//! These rows describe git and the clients of its hosts.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["git"],
        role: Role::Git,
        valued: &["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env",
            "--attr-source"],
        inner_valued: &["-m", "-f", "-P", "--message", "--file", "--ref", "--prefix", "--type"],
        groups: &["remote", "stash", "submodule", "worktree", "notes", "lfs", "config", "bisect",
            "reflog", "sparse-checkout", "maintenance", "subtree", "bundle"],
        has_dashed_programs: true,
        runs: &[
            Runs { under: &[&["bisect"], &["run"]], operands: Operands::Command(0),
                ..Runs::NOTHING },
            Runs { under: &[&["submodule"], &["foreach"]], operands: Operands::Script(0),
                ..Runs::NOTHING },
            Runs { under: &[&["rebase"]], scripts: &["-x", "--exec"], ..Runs::NOTHING },
            Runs { under: &[&["difftool"]], scripts: &["-x", "--extcmd"], ..Runs::NOTHING },
            Runs { under: &[&["fetch", "pull", "push", "ls-remote", "archive", "fetch-pack",
                "send-pack"]], scripts: &["--upload-pack", "--receive-pack", "--exec"],
                ..Runs::NOTHING },
            Runs { under: &[&["clone"]], valued: &["-b", "-o"], scripts: &["-u", "--upload-pack"],
                ..Runs::NOTHING },
            Runs { under: &[&["filter-branch"]], scripts: &["--setup", "--env-filter",
                "--tree-filter", "--index-filter", "--parent-filter", "--msg-filter",
                "--commit-filter", "--tag-name-filter"], ..Runs::NOTHING },
            Runs { under: &[&["grep"]], valued: &["-e", "-f"], helpers: &["-O?",
                "--open-files-in-pager?"], ..Runs::NOTHING },
        ],
        readers: &[
            Reader { under: &["status", "log", "diff", "show", "blame", "shortlog", "describe",
                "rev-parse", "rev-list", "ls-files", "ls-tree", "merge-base"],
                unsafe_options: &["--output", "--ext-diff", "--help"], ..Reader::FILES },
            Reader { under: &["grep"], valued: &["-e"], unsafe_options: &["-O",
                "--open-files-in-pager", "--help"], ..Reader::FILES },
            Reader { under: &["branch"], reads: Reads::Listing(&[]), valued: &["--contains",
                "--merged", "--no-merged", "--sort", "--format"], unsafe_options: &["-u",
                "--set-upstream-to", "--unset-upstream", "--edit-description", "--help"] },
            Reader { under: &["tag", "remote"], reads: Reads::Listing(&[]), valued: &["--contains",
                "--sort"], unsafe_options: &["--help"] },
            Reader { under: &["stash", "worktree"], reads: Reads::ByVerb(&["list"]),
                unsafe_options: &["--output", "--ext-diff", "--help"], ..Reader::FILES },
        ],
        data_subcommands: &["log", "show", "diff", "status", "blame", "annotate", "grep",
            "ls-files", "ls-tree", "ls-remote", "cat-file", "branch", "tag", "remote", "rev-parse",
            "rev-list", "describe", "shortlog", "reflog", "config", "stash", "worktree", "show-ref",
            "for-each-ref", "diff-tree", "range-diff", "merge-base", "check-ignore", "show-branch",
            "cherry"],
        footprint: &Footprint {
            settings: &["~/.gitconfig", "$XDG_CONFIG_HOME/git"],
            secret_files: &["~/.git-credentials", "$XDG_CONFIG_HOME/git/credentials"],
            places: &[("GIT_CONFIG_SYSTEM", None), ("GIT_CONFIG_GLOBAL", None)],
            variables: &["GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL",
                "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"],
            variable_prefixes: &["GIT_AUTHOR_", "GIT_COMMITTER_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["gh"],
        destroys: &[resource("repo|release|gist|codespace|project delete")],
        role: Role::Subcommands,
        valued: &["-R", "--repo"],
        has_unlisted_values: true,
        levels: 2,
        groups: &["deploy-key", "autolink"],
        data_subcommands: &["api", "view", "list", "diff", "status", "search"],
        footprint: &Footprint {
            secret_files: &["$XDG_CONFIG_HOME/gh/hosts.yml", "$GH_CONFIG_DIR/hosts.yml"],
            places: &[("GH_CONFIG_DIR", None)],
            variables: &["GH_HOST", "GH_REPO"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["glab"],
        destroys: &[resource("repo|project|release delete")],
        role: Role::Subcommands,
        valued: &["-R", "--repo"],
        has_unlisted_values: true,
        levels: 2,
        groups: &["deploy-key", "autolink"],
        data_subcommands: &["api", "view", "list", "diff", "status", "search"],
        footprint: &Footprint {
            secret_files: places!["$XDG_CONFIG_HOME/glab-cli";
                macos: "~/Library/Application Support/glab-cli"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
];
