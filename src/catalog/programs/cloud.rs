//! These rows describe containers, clusters and clouds.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["docker"],
        role: Role::Subcommands,
        valued: &["-H", "-c", "-l", "--host", "--context", "--config", "--log-level"],
        inner_valued: &["-f", "-p", "--file", "--project-name", "--project-directory", "--profile",
            "--env-file", "--builder"],
        has_unlisted_values: true,
        levels: 2,
        groups: &["imagetools"],
        has_dashed_programs: true,
        publishes: &["push"],
        data_subcommands: &["ps", "images", "inspect", "ls", "history"],
        footprint: &Footprint { secret_files: &["~/.docker/config.json"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["podman"],
        role: Role::Subcommands,
        valued: &["-H", "-c", "-l", "--host", "--context", "--config", "--log-level"],
        inner_valued: &["-f", "-p", "--file", "--project-name", "--project-directory", "--profile",
            "--env-file", "--builder"],
        has_unlisted_values: true,
        levels: 2,
        groups: &["imagetools"],
        has_dashed_programs: true,
        publishes: &["push"],
        data_subcommands: &["ps", "images", "inspect", "ls", "history"],
        ..PLAIN
    },
    Program {
        names: &["kubectl"],
        role: Role::Subcommands,
        valued: &["-n", "-s", "--namespace", "--context", "--kubeconfig", "--cluster", "--user",
            "--server", "--kube-context"],
        inner_valued: &["-l", "-o", "-f", "--selector", "--output", "--filename"],
        has_unlisted_values: true,
        levels: 2,
        groups: &["secret", "service"],
        has_dashed_programs: true,
        data_subcommands: &["get", "describe", "explain", "list", "template", "status"],
        footprint: &Footprint { secret_files: &["~/.kube"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["helm"],
        role: Role::Subcommands,
        valued: &["-n", "-s", "--namespace", "--context", "--kubeconfig", "--cluster", "--user",
            "--server", "--kube-context"],
        inner_valued: &["-l", "-o", "-f", "--selector", "--output", "--filename"],
        has_unlisted_values: true,
        levels: 2,
        groups: &["secret", "service"],
        data_subcommands: &["get", "describe", "explain", "list", "template", "status"],
        ..PLAIN
    },
    Program { names: &["minikube"], set_up: &["docker-env"], ..PLAIN },
    Program {
        names: &["terraform"],
        role: Role::Subcommands,
        groups: &["state", "workspace"],
        data_subcommands: &["show", "output", "state"],
        footprint: &Footprint {
            secret_files: &["~/.terraform.d/credentials.tfrc.json"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["tofu"],
        role: Role::Subcommands,
        groups: &["state", "workspace"],
        data_subcommands: &["show", "output", "state"],
        ..PLAIN
    },
    Program {
        names: &["aws"],
        valued: &["--profile", "--region", "--output", "--endpoint-url", "--query"],
        has_unlisted_values: true,
        levels: 2,
        data_subcommands: &["list", "ls", "show", "describe"],
        footprint: &Footprint { secret_files: &["~/.aws"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["gcloud"],
        valued: &["--project", "--account", "--configuration", "--subscription", "--format",
            "--region"],
        has_unlisted_values: true,
        levels: 4,
        data_subcommands: &["list", "ls", "show", "describe"],
        footprint: &Footprint { secret_files: &["$XDG_CONFIG_HOME/gcloud"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["az"],
        valued: &["--project", "--account", "--configuration", "--subscription", "--format",
            "--region"],
        has_unlisted_values: true,
        levels: 4,
        data_subcommands: &["list", "ls", "show", "describe"],
        footprint: &Footprint { secret_files: &["~/.azure"], ..Footprint::NONE },
        ..PLAIN
    },
];
