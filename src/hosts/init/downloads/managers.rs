//! Where each package manager states its download sources. Other links in these files are not taken.

use regex::{Regex, RegexBuilder};

/// Says which parts of a text are sources.
#[derive(Clone, Copy)]
pub enum Reading {
    /// These paths of keys lead to them. `*` is any key, `**` any number, and arrays are passed through.
    Toml(&'static str),
    Json(&'static str),
    /// They are in what this pattern matches, or in its group, once comments are gone.
    Text(&'static str),
}

use Reading::{Json, Text, Toml};

const PIP: Reading =
    Text(r"^[ \t]*(?:(?:extra[-_])?index[-_]url|find[-_]links)[ \t]*[=:](.*(?:\n[ \t]+\w+://.*)*)");
const REQUIREMENTS: Reading = Text(r"\S+://\S+");
const UV: Reading =
    Toml("index.url index-url extra-index-url find-links pip.index-url pip.extra-index-url");
const NPM: Reading = Text(r"^[ \t]*(?:@[^\s:]+:)?registry[ \t]*=(.*)");
const YARN: Reading = Text(r#"^[ \t]*"?(?:(?:@[^\s:]+:)?registry|npmRegistryServer)\b(.*)"#);
const BUN: Reading =
    Toml("install.registry install.registry.url install.scopes.* install.scopes.*.url");
const CARGO: Reading = Toml("registries.*.index source.*.registry source.*.git");
const MAVEN: Reading = Text(
    r"<(?:mirror|repository|pluginRepository)>(?s:.*?)(?:<url>([^<]*)|</(?:mirror|repository|pluginRepository)>)",
);
const GRADLE: Reading = Text(
    r#"\b(?:maven|ivy)\s*(?:\(\s*(?:url\s*=\s*)?|\{[^{}]*?(?:\{[^{}]*\}[^{}]*?)*?\b(?:set)?url\b[\s=(]*)(?:uri\s*\(\s*)?["']([^"']*)"#,
);
const BUNDLER: Reading = Text(r"^BUNDLE_MIRROR__\S*:[ \t](.*)");
const COMPOSER: Reading = Json("repositories.url repositories.*.url");
const CONDA: Reading = Text(
    r"^(?:channels|default_channels|channel_alias|custom_channels|custom_multichannels):(.*(?:\n(?:[ \t-].*)?$)*)",
);
const NUGET: Reading = Text(r"<packageSources>((?s:.*?))</packageSources>");

/// These names are in lower case, and count in every directory of a workspace.
pub fn reading_of(name: &str) -> Option<Reading> {
    Some(match name {
        "package-lock.json" | "npm-shrinkwrap.json" => Json("**.resolved"),
        "yarn.lock" => Text(r"^[ \t]+(?:resolved|resolution:)[ \t](.*)"),
        "pnpm-lock.yaml" => Text(r"\b(?:tarball|repo):[ \t]+([^\s,}]+)"),
        "bun.lock" => Text(r#"^[ \t]*"[^"]+": \[("[^"]*"(?:, "[^"]*")?)"#),
        ".npmrc" => NPM,
        ".yarnrc" | ".yarnrc.yml" => YARN,
        "bunfig.toml" => BUN,
        "uv.lock" => Toml("package.source.* package.sdist.url package.wheels.url"),
        "poetry.lock" => Toml("package.source.url"),
        "pdm.lock" => Toml("package.files.url package.git"),
        "pylock.toml" => Toml("packages.index packages.*.url"),
        "pipfile.lock" => Json("_meta.sources.url *.*.git *.*.file"),
        "pyproject.toml" => Toml(
            "tool.uv.index.url tool.uv.index-url tool.uv.extra-index-url tool.uv.sources.*.git \
             tool.poetry.source.url tool.pdm.source.url",
        ),
        "uv.toml" => UV,
        "cargo.lock" => Toml("package.source"),
        "pom.xml" => MAVEN,
        "build.gradle" | "build.gradle.kts" | "settings.gradle" | "settings.gradle.kts" => GRADLE,
        "gemfile.lock" | "gems.locked" => Text(r"^[ \t]+remote:(.*)"),
        "composer.lock" => Json("*.dist.url *.source.url"),
        "composer.json" => COMPOSER,
        ".condarc" | "environment.yml" | "environment.yaml" => CONDA,
        "conda-lock.yml" | "pixi.lock" => Text(r"^[ \t-]*(?:url|conda|pypi):(.*)"),
        "nuget.config" => NUGET,
        _ if name.starts_with("requirements") && name.ends_with(".txt") => REQUIREMENTS,
        _ => return None,
    })
}

/// These count below every directory of a workspace too.
pub const NESTED_FILES: &[(&str, Reading)] = &[
    (".cargo/config.toml", CARGO),
    (".bundle/config", BUNDLER),
    (".mvn/wrapper/maven-wrapper.properties", WRAPPER),
    ("gradle/wrapper/gradle-wrapper.properties", WRAPPER),
];
const WRAPPER: Reading = Text(r"^[ \t]*(?:distribution|wrapper)Url[ \t]*=(.*)");

/// Each row has a variable, the path below the home directory that it replaces, and a file there.
pub const USER_FILES: &[(&str, &str, &str, Reading)] = &[
    ("PIP_CONFIG_FILE", ".pip/pip.conf", "", PIP),
    ("XDG_CONFIG_HOME", ".config", "pip/pip.conf", PIP),
    ("APPDATA", "AppData/Roaming", "pip/pip.ini", PIP),
    ("", "Library/Application Support", "pip/pip.conf", PIP),
    ("XDG_CONFIG_HOME", ".config", "uv/uv.toml", UV),
    ("UV_CONFIG_FILE", "AppData/Roaming/uv/uv.toml", "", UV),
    ("NPM_CONFIG_USERCONFIG", ".npmrc", "", NPM),
    ("XDG_CONFIG_HOME", ".config", "pnpm/rc", NPM),
    ("", ".yarnrc", "", YARN),
    ("", ".yarnrc.yml", "", YARN),
    ("", ".bunfig.toml", "", BUN),
    ("XDG_CONFIG_HOME", ".config", ".bunfig.toml", BUN),
    ("CARGO_HOME", ".cargo", "config.toml", CARGO),
    ("CARGO_HOME", ".cargo", "config", CARGO),
    ("", ".m2", "settings.xml", MAVEN),
    ("GRADLE_USER_HOME", ".gradle", "init.gradle", GRADLE),
    ("GRADLE_USER_HOME", ".gradle", "init.gradle.kts", GRADLE),
    ("GRADLE_USER_HOME", ".gradle", "init.d", GRADLE),
    ("", ".gemrc", "", Text(r"^:?sources:(.*(?:\n[ \t-].*)*)")),
    ("BUNDLE_USER_CONFIG", ".bundle/config", "", BUNDLER),
    ("COMPOSER_HOME", ".composer", "config.json", COMPOSER),
    (
        "XDG_CONFIG_HOME",
        ".config",
        "composer/config.json",
        COMPOSER,
    ),
    ("CONDARC", ".condarc", "", CONDA),
    ("MAMBARC", ".mambarc", "", CONDA),
    ("", ".nuget", "NuGet/NuGet.Config", NUGET),
    ("APPDATA", "AppData/Roaming", "NuGet/NuGet.Config", NUGET),
];

pub const VARIABLES: &str = "^(?:(?:PIP|UV)_(?:(?:EXTRA_)?INDEX_URL|FIND_LINKS)|UV_(?:DEFAULT_)?INDEX\
    |(?:P?NPM_CONFIG|BUN_CONFIG|YARN|COREPACK_NPM)_REGISTRY|YARN_NPM_REGISTRY_SERVER\
    |CARGO_REGISTRIES_.*_INDEX|RUSTUP_DIST_SERVER|GOPROXY|MVNW_REPOURL|BUNDLE_MIRROR__.*\
    |CONDA_(?:CHANNELS|CHANNEL_ALIAS|DEFAULT_CHANNELS))$";

/// These commands print a tool's sources, its default included, and contact nobody. The first of the
/// programs that is installed is asked.
pub const QUESTIONS: &[(&[&str], &str, &str)] = &[
    (
        &["pip", "pip3"],
        "install --help",
        r"Package\s+Index\s+\(default:?\s+([^)]+)",
    ),
    (
        &["pip", "pip3"],
        "config list",
        r"^\S*(?:index-url|find-links)=(.*)",
    ),
    (&["npm"], "config get registry", ".+"),
    (&["pnpm"], "config get registry", ".+"),
    (&["yarn"], "config get registry", ".+"),
    (&["go"], "env GOPROXY", ".+"),
    (&["gem"], "sources --list", ".+"),
    (
        &["composer"],
        "config --global --list --no-plugins",
        r"^\[repositories\..*\.url\](.*)",
    ),
    (
        &["conda"],
        "config --show channels default_channels channel_alias",
        ".+",
    ),
];

pub fn pattern(text: &'static str) -> Regex {
    let mut builder = RegexBuilder::new(text);
    let built = builder.case_insensitive(true).multi_line(true).build();
    built.expect("the patterns are constants")
}
