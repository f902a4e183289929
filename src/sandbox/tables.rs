//! The places that the sandbox knows by name. Those of particular programs come from the catalog.
//!
//! A place starts with `/`, with `~`, or with a `$VARIABLE`, and is passed over if that has no value.

use crate::catalog::{self, Names, places};

const VARIABLES: &[(&str, Option<&str>)] = &[
    ("XDG_CACHE_HOME", Some("~/.cache")),
    ("XDG_CONFIG_HOME", Some("~/.config")),
    ("XDG_DATA_HOME", Some("~/.local/share")),
    ("XDG_STATE_HOME", Some("~/.local/state")),
    ("XDG_RUNTIME_DIR", None),
    ("ZDOTDIR", None),
    ("TMUX_TMPDIR", None),
];

/// Returns each variable that names a place, with what it stands for when it is not set.
pub fn variables() -> impl Iterator<Item = &'static (&'static str, Option<&'static str>)> {
    VARIABLES.iter().chain(catalog::of_all(|it| it.places))
}

/// Only macOS has values for the variables.
#[rustfmt::skip]
pub const TEMPORARY: Names = &["/tmp", "/var/tmp", "/dev/shm", "$DARWIN_USER_TEMP_DIR", CLANG_CACHE];
/// A job cannot make this directory, since the one above it is closed.
pub const CLANG_CACHE: &str = "$DARWIN_USER_CACHE_DIR/clang";

/// The user's cache directory, and where tools that ignore the variable take it to be.
pub const USER_CACHES: [&str; 2] = ["$XDG_CACHE_HOME", "~/.cache"];

/// Jobs get the first of these for their cache directory, and find the second at `~/.cache`.
pub const OWN_CACHE: &str = "$XDG_STATE_HOME/oarlock-caches/xdg";
/// Stand-ins for the tools that use logins lie here, with the sockets that they call.
pub const LOGINS: &str = "$XDG_STATE_HOME/oarlock-logins";
pub const HOME_CACHE_COVER: &str = "$XDG_STATE_HOME/oarlock-caches/home";

/// No variable moves this cache directory, but macOS can close a path in it that does not exist.
pub const OPEN_CACHES: Names = places![; macos: "~/Library/Caches"];

/// A project keeps the tools that it has installed in these directories.
pub const PROJECT_PROGRAMS: [&str; 2] = ["node_modules/.bin", ".venv/bin"];

/// These entries of pnpm's home hold its packages, and the versions of it that projects pin.
pub const PNPM_CACHES: Names = &["store", ".tools", "package-manager-store"];
/// The user may have chosen another store in these files, or with these variables.
pub const PNPM_SETTINGS: Names = places![
    "~/.npmrc", "$XDG_CONFIG_HOME/pnpm/rc", "$XDG_CONFIG_HOME/pnpm/config.yaml";
    macos: "~/Library/Preferences/pnpm/rc", "~/Library/Preferences/pnpm/config.yaml"
];
pub const PNPM_STORE_VARIABLES: Names = &["NPM_CONFIG_STORE_DIR", "PNPM_CONFIG_STORE_DIR"];

#[rustfmt::skip]
pub const DEVICES: Names = &[
    "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx",
    "/dev/pts", "/dev/dri", "/dev/kfd", "/dev/dxg", "/dev/accel",
];

/// A declared tool can read these besides its roots. Most of `/etc` is left out, for root's sake.
pub const NEEDED_TO_RUN: Names = places![
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/nix/store", "/snap", "/proc",
    "/sys/devices/system/cpu", "/sys/fs/cgroup", "/etc/ld.so.cache", "/etc/ld.so.preload",
    "/etc/localtime", "/etc/locale.alias", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf",
    "/etc/hosts", "/etc/host.conf", "/etc/resolv.conf", "/etc/gai.conf", "/etc/services",
    "/etc/protocols", "/etc/os-release", "/etc/mime.types", "/etc/magic", "/etc/terminfo",
    "/etc/fonts", "/etc/perl", "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf",
    "/etc/ca-certificates", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
    "/etc/pki/tls/openssl.cnf", "/etc/crypto-policies";
    macos: "/System/Library", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple",
    "/Library/Developer", "/Library/Frameworks", "/Applications/Xcode.app", "/var/db/dyld",
    "/var/db/timezone", "/var/select"
];

/// There is one of these for each card, and a few more.
pub const NVIDIA_CONTROL: &str = "/dev/nvidiactl";
pub const NVIDIA_PREFIX: &str = "nvidia";

const OTHER_SETTINGS: Names = places![
    "~/.local/bin", "~/bin", "~/.claude.json", "~/.claude/settings.json", "~/.codex/config.toml",
    "~/.codex/hooks.json", "~/.gemini/settings.json", "~/.cursor/mcp.json", "~/.cursor/hooks.json",
    "~/.cursor/cli-config.json", "~/.copilot/hooks", "$XDG_CONFIG_HOME/cursor/cli-config.json",
    "$XDG_CONFIG_HOME/opencode", "$XDG_CONFIG_HOME/Code/User/mcp.json";
    macos: "~/Library/Preferences", "~/Library/Application Support/Code/User/mcp.json"
];

/// Returns the places that decide which code a toolchain runs.
pub fn tool_settings() -> Vec<&'static str> {
    catalog::of_all(|it| it.settings)
        .chain(OTHER_SETTINGS)
        .copied()
        .collect()
}

/// A shell or a desktop runs these when it starts.
pub const START_UP: Names = places![
    "~/.ssh", "~/.profile", "~/.bashrc", "~/.bash_profile", "~/.bash_login", "~/.bash_logout",
    "~/.bash_aliases", "~/.bashrc.d", "~/.zshenv", "~/.zprofile", "~/.zshrc", "~/.zlogin",
    "~/.zlogout", "$ZDOTDIR/.zshenv", "$ZDOTDIR/.zprofile", "$ZDOTDIR/.zshrc",
    "$ZDOTDIR/.zlogin", "~/.cshrc", "~/.tcshrc", "~/.login", "~/.kshrc", "~/.xprofile",
    "~/.xinitrc", "~/.xsession", "~/.xsessionrc", "~/.pam_environment", "$XDG_CONFIG_HOME/fish",
    "$XDG_CONFIG_HOME/nushell", "$XDG_CONFIG_HOME/autostart", "$XDG_CONFIG_HOME/systemd",
    "$XDG_CONFIG_HOME/environment.d", "$XDG_DATA_HOME/systemd", "/etc/profile",
    "/etc/profile.d", "/etc/bash.bashrc", "/etc/zsh", "/etc/xdg/autostart",
    "$XDG_CACHE_HOME/zsh", "$XDG_CACHE_HOME/oh-my-zsh", "$XDG_CACHE_HOME/fish",
    "$XDG_CACHE_HOME/nushell", "$XDG_CACHE_HOME/starship";
    macos: "~/Library/LaunchAgents", "/Library/LaunchAgents", "/Library/LaunchDaemons",
    "/etc/zshrc", "/etc/zshenv", "/etc/zprofile", "/etc/bashrc", "/etc/paths.d",
    "~/Library/Caches/antidote", "~/Library/Caches/antibody", "~/Library/Caches/zsh",
    "~/Library/Caches/fish", "~/Library/Caches/nushell", "~/Library/Caches/oh-my-posh",
    "~/Library/Caches/starship", "~/Library/Caches/carapace", "~/Library/Caches/mise",
    "~/Library/Caches/Homebrew"
];

/// The desktop and its browsers keep logins in these places.
const DESKTOP_CREDENTIALS: Names = places![
    "$XDG_DATA_HOME/keyrings", "~/.mozilla", "$XDG_CONFIG_HOME/google-chrome",
    "$XDG_CONFIG_HOME/chromium", "$XDG_CACHE_HOME/google-vscode-extension/auth",
    "$XDG_DATA_HOME/kwalletd", "$XDG_CONFIG_HOME/mozilla", "$XDG_CONFIG_HOME/google-chrome-beta",
    "$XDG_CONFIG_HOME/BraveSoftware", "$XDG_CONFIG_HOME/microsoft-edge", "$XDG_CONFIG_HOME/vivaldi",
    "$XDG_CONFIG_HOME/opera", "~/.librewolf", "~/.zen", "~/.thunderbird", "~/snap/firefox",
    "~/snap/chromium", "~/.var/app/org.mozilla.firefox", "~/.var/app/com.google.Chrome",
    "~/.var/app/org.chromium.Chromium", "~/.var/app/com.brave.Browser";
    macos: "~/Library/Keychains", "~/Library/Cookies", "~/Library/Safari",
    "~/Library/Application Support/Google/Chrome", "~/Library/Application Support/Chromium",
    "~/Library/Application Support/Firefox", "~/Library/Application Support/BraveSoftware",
    "~/Library/Application Support/Microsoft Edge", "~/Library/Application Support/Arc",
    "~/Library/Application Support/Vivaldi", "~/Library/Application Support/com.operasoftware.Opera"
];

pub fn credentials() -> impl Iterator<Item = &'static &'static str> {
    catalog::of_all(|it| it.secret_files).chain(DESKTOP_CREDENTIALS)
}

/// Each of these leads to a program that would run a command outside the sandbox, or sign for it.
/// `%` is the user's number.
#[rustfmt::skip]
pub const SOCKETS: Names = &[
    "/run/docker.sock", "/run/docker", "/run/containerd", "/run/podman", "/run/crio",
    "/run/libvirt", "/run/snapd.socket", "/run/dbus", "/run/systemd/private", "/run/screen",
    "/run/user/%", "/var/lib/lxd/unix.socket", "/var/lib/incus/unix.socket", "/tmp/.X11-unix",
    "/tmp/.ICE-unix", "/tmp/tmux-%", "$TMUX_TMPDIR/tmux-%", "$XDG_RUNTIME_DIR", "~/.docker/run",
    "~/.docker/desktop", "~/.1password", "/run/WSL",
];

/// These variables name a socket. Each comes with the text before its path.
pub const SOCKET_VARIABLES: [(&str, &str); 7] = [
    ("SSH_AUTH_SOCK", ""),
    ("TMUX", ""),
    ("WSL_INTEROP", ""),
    ("DOCKER_HOST", "unix://"),
    ("CONTAINER_HOST", "unix://"),
    ("DBUS_SESSION_BUS_ADDRESS", "unix:path="),
    ("DBUS_SYSTEM_BUS_ADDRESS", "unix:path="),
];

/// Agent hosts and editors read these in a project, and take commands or permissions from them.
pub const HOST_SETTINGS: [&str; 21] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/hooks",
    ".claude.json",
    ".mcp.json",
    ".codex",
    ".gemini",
    ".cursor",
    ".github/hooks",
    ".copilot/hooks",
    ".vscode/mcp.json",
    ".vscode/tasks.json",
    ".vscode/settings.json",
    ".zed/settings.json",
    ".zed/tasks.json",
    ".roo/mcp.json",
    ".kiro/settings",
    ".windsurf/hooks.json",
    ".opencode",
    "opencode.json",
    "opencode.jsonc",
];

#[rustfmt::skip]
pub const GIT_CONFIGS: Names = &[
    "/etc/gitconfig", "$GIT_CONFIG_SYSTEM", "$XDG_CONFIG_HOME/git/config", "~/.gitconfig",
    "$GIT_CONFIG_GLOBAL",
];
