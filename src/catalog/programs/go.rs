//! These rows describe Go.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["go"],
        destroys: &[by_tool("run|tool")],
        role: Role::Subcommands,
        valued: &["-C"],
        groups: &["mod", "work", "tool"],
        data_subcommands: &["list", "env", "doc", "version"],
        footprint: &Footprint {
            caches: &["$GOCACHE", "$GOPATH/pkg", "$GOMODCACHE"],
            settings: places!["$XDG_CONFIG_HOME/go", "$GOPATH/bin", "$GOBIN";
                macos: "~/Library/Application Support/go"],
            places: &[("GOPATH", Some("~/go")), ("GOCACHE", Some("$XDG_CACHE_HOME/go-build")),
                ("GOMODCACHE", None), ("GOBIN", None)],
            variables: &["GOROOT", "GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB",
                "GOFLAGS", "GOOS", "GOARCH", "GOTOOLCHAIN", "GOENV", "GOWORK", "GO111MODULE"],
            variable_prefixes: &["CGO_"],
            shared_caches: &["go-build"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["goenv"],
        runs: &[Runs { under: &[&["exec"]], operands: Operands::Command(0), ..Runs::NOTHING }],
        set_up: &["init", "virtualenv-init", "-", "--path", "bash", "zsh"],
        ..PLAIN
    },
    Program {
        names: &["golangci-lint"],
        footprint: &Footprint {
            caches: &["$GOLANGCI_LINT_CACHE"],
            places: &[("GOLANGCI_LINT_CACHE", None)],
            ..Footprint::NONE
        },
        ..PLAIN
    },
];
