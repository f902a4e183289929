//! `init --network listed`: which hosts it finds, and who can save them.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;

use crate::harness::{Ran, Running, run};
use crate::support::{Kernel, Scratch};

/// Each file names the hosts in its row, and `no.test` in a place that is no download source.
#[rustfmt::skip]
const FILES: &[(&str, &str, &str)] = &[
    ("package-lock.json", r#"{"packages": {"a": {"resolved": "https://npm.test/@s/a.tgz", "funding": {"url": "https://no.test"}}, "b": {"resolved": "git+ssh://git@npm-git.test:o/b.git"}}}"#, "npm.test npm-git.test"),
    ("web/yarn.lock", "# https://no.test\na@1:\n  resolved \"https://yarn.test/a.tgz#1\"\n", "yarn.test"),
    ("pnpm-lock.yaml", "  a:\n    resolution: {tarball: https://pnpm.test/a.tgz}\n    deprecated: see https://no.test\n", "pnpm.test"),
    ("bun.lock", "{\n  \"a\": [\"a@1\", \"https://bun.test/a.tgz\", {}, \"\"],\n}", "bun.test"),
    ("uv.lock", "[[package]]\nsource = { registry = 'https://uv.test/simple' }\nwheels = [{ url = 'https://wheels.test/a' }]\n", "uv.test wheels.test"),
    ("poetry.lock", "[[package]]\ndescription = 'https://no.test'\n[package.source]\nurl = 'https://poetry.test'\n", "poetry.test"),
    ("requirements-dev.txt", "-i https://me:s3cret@req.test:8443/simple\na # https://no.test\n-f https://me:1/s3cret@no.test\n", "req.test:8443"),
    ("Cargo.lock", "[[package]]\nsource = 'registry+https://no.test/index'\n[[package]]\nsource = 'sparse+https://cargo.test/'\n", "cargo.test"),
    ("pom.xml", "<url>https://no.test</url>\n<repository><id>a</id>\n<url>https://maven.test</url></repository>\n<!-- <repository><url>https://no.test</url></repository> -->", "maven.test"),
    ("build.gradle.kts", "maven { url = uri(\"https://gradle.test/m\") }\n// maven(\"https://no.test\")\npom { url = \"https://no.test\" }", "gradle.test"),
    ("gradle/wrapper/gradle-wrapper.properties", "distributionUrl=https\\://wrapper.test/g.zip\n", "wrapper.test"),
    ("Gemfile.lock", "GEM\n  remote: https://gem.test/\n", "gem.test"),
    ("composer.lock", r#"{"packages": [{"dist": {"url": "https://php.test/a"}, "homepage": "https://no.test", "funding": [{"url": "https://no.test"}]}]}"#, "php.test"),
    ("NuGet.Config", "<packageSources>\n<add key=\"a\" value=\"https://nuget.test/v3\" />\n</packageSources>", "nuget.test"),
    ("node_modules/a/yarn.lock", "  resolved \"https://no.test/a\"\n", ""),
    (".gitmodules", "[submodule \"a\"]\nurl = https://module.test/a\n[submodule \"b\"]\nurl = ../b\n", "module.test"),
    (".git/config", "[remote \"origin\"]\nurl = git@work:a/b\n[remote \"b\"]\nurl = short:a\n[url \"https://me:s3cret@long.test/\"]\ninsteadOf = short:\n", "ssh.test:2222 long.test"),
    ("../home/.ssh/config", "Include more/*\nHost other\n  HostName no.test\n", ""),
    ("../home/.ssh/more/a", "Host w?rk !other\n  hostname = \"ssh.test\"\n  Port 2222\n", ""),
    ("../home/.config/pip/pip.conf", "[global]\nproxy = http://no.test\nextra-index-url =\n  https://pip.test\n  http://10.1.2.3/simple\n", "pip.test 10.1.2.3"),
    ("../home/.npmrc", "@a:registry=https://scope.test/\n;registry=https://no.test\n//no.test/:_authToken=s3cret\nregistry=http://localhost:4873\n", "scope.test"),
    ("../home/.yarnrc.yml", "npmRegistryServer: \"https://berry.test\"\n", "berry.test"),
    ("../home/.cargo/config.toml", "[source.a]\nregistry = 'sparse+https://mirror.test/'\n", "mirror.test"),
    ("../home/.condarc", "channels:\n  - a\n\n  - https://conda.test/a\nproxy_servers:\n  http: http://no.test\n", "conda.test"),
    ("../home/.gemrc", ":sources:\n- https://gemrc.test/\n", "gemrc.test"),
    ("../home/.bundle/config", "BUNDLE_MIRROR__HTTPS://NO__TEST/: \"https://bundle.test\"\n", "bundle.test"),
];

/// The tester's own package managers are not on this `PATH`.
fn list(scratch: &Scratch, flags: &[&str], variables: &[(&str, &str)]) -> Ran {
    let mut command = scratch.oarlock(&[&["init", "--network", "listed"], flags].concat());
    command.env("PATH", scratch.root().join("bin"));
    Running::new(command.envs(variables.iter().copied())).finish()
}

fn saved(scratch: &Scratch) -> BTreeSet<String> {
    let listing = scratch.oarlock(&["access"]).output().unwrap().stdout;
    let listing = String::from_utf8(listing).unwrap();
    let hosts = listing
        .split_whitespace()
        .filter_map(|it| it.strip_prefix("host:"));
    hosts.map(String::from).collect()
}

fn set(names: &str) -> BTreeSet<String> {
    names.split_whitespace().map(String::from).collect()
}

#[test]
fn only_download_sources_are_saved_however_the_files_were_saved() {
    for (start, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let scratch = Scratch::new();
        for (name, text, _) in FILES {
            scratch.write(name, format!("{start}{}", text.replace('\n', line_end)));
        }
        let ran = list(&scratch, &[], &[]);
        ran.exits(0).shows("listed yarn.test, from web/yarn.lock\n");
        ran.shows("listed ssh.test:2222, from git remote origin\n");
        assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("s3cret"));
        assert_eq!(
            saved(&scratch),
            FILES.iter().flat_map(|it| set(it.2)).collect()
        );
    }
}

#[test]
fn a_dry_run_and_a_later_edit_save_nothing() {
    let scratch = Scratch::new();
    scratch.write("requirements.txt", "-i https://a.test\n");
    list(&scratch, &["--dry-run"], &[]).shows("would list a.test, from requirements.txt");
    assert_eq!(saved(&scratch), set(""));
    list(&scratch, &["claude"], &[])
        .exits(0)
        .shows("listed a.test");
    assert!(scratch.read(".mcp.json").contains("listed"));
    list(&scratch, &[], &[]).shows("already listed a.test");
    scratch.write("requirements.txt", "-i https://b.test\n");
    assert_eq!(saved(&scratch), set("a.test"));
    run(&scratch, &["init", "--dry-run"])
        .exits(2)
        .says("give a HOST");
}

#[test]
fn a_job_cannot_save_hosts() {
    let scratch = Scratch::new();
    if !Kernel::EveryLayer.or_skips() {
        return;
    }
    scratch.write("requirements.txt", "-i https://a.test\n");
    let init = format!("PATH=/none '{}' init --network listed", Scratch::BINARY);
    scratch.write("plain.sh", &init);
    scratch.write("unmarked.sh", format!("unset OARLOCK_SANDBOX; {init}"));
    run(&scratch, &["-c", "sh plain.sh"])
        .exits(2)
        .shows("a job cannot add");
    run(&scratch, &["-c", "sh unmarked.sh"]).shows("grants.json");
    assert_eq!(saved(&scratch), set(""));
}

#[test]
fn tools_are_asked_away_from_the_workspace_and_none_of_its_own_runs() {
    let scratch = Scratch::new();
    scratch.stand_in(
        "npm",
        r#"[ "$PWD$NODE_OPTIONS" = / ] && echo https://me:s3cret@npm.test/"#,
    );
    for name in ["go", "gem"] {
        scratch.program(&scratch.path("bin").join(name), "echo https://no.test");
    }
    let outside = scratch.root().join("bin");
    symlink(scratch.path("bin/gem"), outside.join("gem")).unwrap();
    let path = format!(
        "bin:{}:{}",
        scratch.path("bin").display(),
        outside.display()
    );
    let options = format!("--require {}", scratch.path("a.js").display());
    let proxies = "https://a.test,https://b.test|direct";
    let variables = [
        ("PATH", &*path),
        ("NODE_OPTIONS", &options),
        ("GOPROXY", proxies),
    ];
    list(&scratch, &[], &variables).shows("listed npm.test, from `npm config get registry`\n");
    assert_eq!(saved(&scratch), set("npm.test a.test b.test"));
}

#[test]
fn what_is_left_out_is_named_with_its_cause() {
    let scratch = Scratch::new();
    scratch.configure("[sandbox]\ndenied_hosts = ['*.bad.test']\n");
    scratch.write(
        "requirements.txt",
        "-i https://a.bad.test\n-f http://192.0.2.9/\n-f https://*.test\n",
    );
    scratch.write("requirements-wide.txt", b"\xff\xfea\0");
    scratch.write("uv.lock", "\nurl = https://me:s3cret@a.test\n");
    let huge = fs::File::create(scratch.path("yarn.lock")).unwrap();
    huge.set_len(1 << 32).unwrap();
    let ran = list(&scratch, &[], &[]);
    ran.exits(0)
        .says("denied_hosts")
        .says("bare address")
        .says("UTF-16");
    ran.says("uv.lock is left out: line 2 is not valid TOML\n")
        .says("over 32 MiB");
    assert_eq!(saved(&scratch), set(""));
}
