//! These rows describe containers, clusters and clouds.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["docker"],
        destroys: &[
            resource("volume rm|remove|prune"),
            resource("compose down").with("-v --volumes"),
            resource("system prune").with("--volumes"),
            by_tool("exec|run"),
            by_tool("compose|container exec|run"),
            resource("stack rm|remove|down"),
        ],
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
        footprint: &Footprint {
            // podman, skopeo, buildah and helm keep the same logins in files of their own.
            secret_files: &["~/.docker/config.json", "$DOCKER_CONFIG/config.json", "~/.dockercfg",
                "$XDG_CONFIG_HOME/containers/auth.json", "$XDG_RUNTIME_DIR/containers/auth.json",
                "$REGISTRY_AUTH_FILE", "$XDG_CONFIG_HOME/helm/registry/config.json"],
            places: &[("DOCKER_CONFIG", None), ("REGISTRY_AUTH_FILE", None)],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["podman"],
        destroys: &[
            resource("volume rm|remove|prune"),
            resource("compose down").with("-v --volumes"),
            resource("system prune").with("--volumes"),
            by_tool("exec|run"),
            by_tool("compose|container exec|run"),
            resource("system reset"),
            resource("machine rm|reset"),
        ],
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
        destroys: &[
            resource("delete ns|namespace|namespaces|pv|pvc|persistentvolume*|crd|crds|\
                customresourcedefinition*|sts|statefulset*|deploy|deployment*|node|nodes|secret|\
                secrets|all"),
            resource("delete").with("--all -A --all-namespaces -f --filename -k --kustomize"),
            by_tool("exec"),
        ],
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
        destroys: &[resource("uninstall|delete|del|un")],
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
    Program {
        names: &["minikube"],
        destroys: &[resource("delete")],
        set_up: &["docker-env"],
        ..PLAIN
    },
    Program {
        names: &["terraform"],
        destroys: &[
            resource("destroy").unless("-help"),
            resource("apply").with("-destroy --destroy"),
            resource("workspace delete"),
            resource("state rm").unless("-dry-run"),
        ],
        role: Role::Subcommands,
        groups: &["state", "workspace"],
        data_subcommands: &["show", "output", "state"],
        footprint: &Footprint {
            caches: &["$TF_PLUGIN_CACHE_DIR"],
            optional_caches: &["~/.terraform.d/plugin-cache"],
            secret_files: &["~/.terraform.d/credentials.tfrc.json"],
            places: &[("TF_PLUGIN_CACHE_DIR", None)],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["tofu"],
        destroys: &[
            resource("destroy").unless("-help"),
            resource("apply").with("-destroy --destroy"),
            resource("workspace delete"),
            resource("state rm").unless("-dry-run"),
        ],
        role: Role::Subcommands,
        groups: &["state", "workspace"],
        data_subcommands: &["show", "output", "state"],
        ..PLAIN
    },
    Program {
        names: &["aws"],
        destroys: &[
            resource("s3 rb"),
            resource("s3 rm").with("--recursive"),
            resource("s3 sync").with("--delete"),
            resource("* delete-*|terminate-*|purge-*|schedule-key-deletion")
                .unless("help delete-message* delete-item delete-object *-tags *-tagging"),
        ],
        valued: &["--profile", "--region", "--output", "--endpoint-url", "--query"],
        has_unlisted_values: true,
        levels: 2,
        data_subcommands: &["list", "ls", "show", "describe"],
        footprint: &Footprint { secret_files: &["~/.aws"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["gcloud"],
        destroys: &[
            resource("** delete").unless("config help"),
            resource("storage rm").with("-r -R --recursive"),
        ],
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
        destroys: &[resource("** delete|delete-batch|purge").unless("-h config cache")],
        valued: &["--project", "--account", "--configuration", "--subscription", "--format",
            "--region"],
        has_unlisted_values: true,
        levels: 4,
        data_subcommands: &["list", "ls", "show", "describe"],
        footprint: &Footprint { secret_files: &["~/.azure"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["nerdctl"],
        destroys: &[
            resource("volume rm|remove|prune"),
            resource("compose down").with("-v --volumes"),
        ],
        ..PLAIN
    },
    Program {
        names: &["oc"],
        destroys: &[
            resource("delete project|projects|ns|namespace|pv|pvc|all"),
            resource("delete").with("--all"),
        ],
        ..PLAIN
    },
    Program {
        names: &["terragrunt"],
        destroys: &[resource("** destroy|destroy-all"), resource("** apply").with("-destroy")],
        ..PLAIN
    },
    Program {
        names: &["pulumi"],
        destroys: &[resource("destroy|down|dn"), resource("stack rm")],
        ..PLAIN
    },
    Program {
        names: &["cdk", "aws-cdk", "cdktf", "vagrant", "helmfile"],
        destroys: &[resource("destroy")],
        ..PLAIN
    },
    Program { names: &["serverless", "sls", "sst"], destroys: &[resource("remove")], ..PLAIN },
    Program {
        names: &["sam", "eksctl", "kind", "kops", "amplify"],
        destroys: &[resource("delete")],
        ..PLAIN
    },
    Program {
        names: &["k3d", "doctl", "hcloud", "linode-cli", "scw", "openstack", "neonctl", "pscale"],
        destroys: &[resource("** delete")],
        ..PLAIN
    },
    Program { names: &["azd"], destroys: &[resource("down")], ..PLAIN },
    Program {
        names: &["gsutil"],
        destroys: &[
            resource("rb"),
            resource("rm").with("-r -R"),
            resource("rsync").with("-d").unless("-n"),
        ],
        ..PLAIN
    },
    Program {
        names: &["s3cmd", "mc"],
        destroys: &[resource("rb"), resource("rm|del").with("-r --recursive")],
        ..PLAIN
    },
    Program {
        names: &["rclone"],
        destroys: &[resource("purge|delete").unless("-n")],
        footprint: &Footprint {
            secret_files: &["$XDG_CONFIG_HOME/rclone/rclone.conf", "~/.rclone.conf"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["fly", "flyctl"],
        destroys: &[
            resource("destroy"),
            resource("apps|app|volumes|volume|vol|machine|machines|postgres|pg|redis|storage \
                destroy|delete|rm|remove"),
        ],
        ..PLAIN
    },
    Program {
        names: &["heroku"],
        destroys: &[
            resource("destroy|apps:destroy|apps:delete|addons:destroy"),
            resource("apps|addons destroy"),
            database("pg:reset"),
            statements("pg:psql", Language::Sql),
            by_tool("run"),
        ],
        ..PLAIN
    },
    Program {
        names: &["vercel"],
        destroys: &[resource("remove|rm"), resource("project|projects remove|rm")],
        ..PLAIN
    },
    Program { names: &["netlify"], destroys: &[resource("sites:delete")], ..PLAIN },
    Program {
        names: &["railway"],
        destroys: &[resource("delete|down"), resource("volume|environment delete"), by_tool("run")],
        ..PLAIN
    },
    Program {
        names: &["wrangler"],
        destroys: &[
            resource("delete"),
            resource("d1|queues delete"),
            resource("r2|kv|pages bucket|namespace|project delete"),
            statements("d1 execute", Language::Sql).with("--remote"),
        ],
        ..PLAIN
    },
    Program {
        names: &["firebase"],
        destroys: &[database("firestore:delete|database:remove|firestore:databases:delete")],
        ..PLAIN
    },
    Program { names: &["zfs", "zpool"], destroys: &[resource("destroy").unless("-n")], ..PLAIN },
    Program {
        names: &["lvremove", "vgremove"],
        destroys: &[resource("").unless("-t --test")],
        ..PLAIN
    },
];
