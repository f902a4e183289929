//! Where a tool keeps its files. A grant for that directory serves the whole run, where one for
//! the first file that was refused would only lead to the next refusal.

use std::path::{Path, PathBuf};

use crate::policy::{Variables, paths};

/// Each tool has a directory of its own in these.
#[rustfmt::skip]
const IN_HOME: [&str; 10] = [
    ".cache", ".config", ".local/share", ".local/state", ".local", "Library/Application Support",
    "Library/Caches", "Library/Logs", "Library", "",
];
#[rustfmt::skip]
const VARIABLES: [&str; 5] = [
    "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR",
];
const OF_SYSTEM: [&str; 5] = ["/var/cache", "/var/lib", "/var/log", "/run", "/opt"];
/// Whatever locks these goes on to write all over the system, and to change user.
#[rustfmt::skip]
const SYSTEM_PACKAGES: [&str; 12] = [
    "/var/lib/dpkg", "/var/lib/apt", "/var/cache/apt", "/var/lib/rpm", "/usr/lib/sysimage",
    "/var/lib/dnf", "/var/cache/dnf", "/var/cache/yum", "/var/cache/zypp", "/var/lib/pacman",
    "/lib/apk", "/var/cache/apk",
];

pub struct ToolPlaces {
    home: Option<PathBuf>,
    /// These real directories are shared by many tools.
    shared: Vec<PathBuf>,
}

impl ToolPlaces {
    pub fn new(variables: &dyn Variables) -> Self {
        let real = |path: &str| paths::resolve(Path::new(""), path);
        let place = |name| {
            let (value, _) = variables.get(name)?;
            Path::new(value).is_absolute().then(|| real(value))
        };
        let home = place("HOME");
        let in_home = IN_HOME.map(|name| Some(paths::resolve(home.as_ref()?, name)));
        let shared = VARIABLES.map(place).into_iter().chain(in_home).flatten();
        Self {
            shared: shared.chain(OF_SYSTEM.map(real)).collect(),
            home,
        }
    }

    pub fn is_shared(&self, path: &Path) -> bool {
        self.shared.iter().any(|it| it.starts_with(path))
    }

    pub fn is_home(&self, path: &Path) -> bool {
        self.home.as_deref() == Some(path)
    }

    /// Gives the directory of the repository or the tool that a path lies in.
    pub fn owner(&self, path: &Path) -> Option<PathBuf> {
        let is_repository = |it: &&Path| it.join("HEAD").is_file() && it.join("objects").is_dir();
        if let Some(repository) = path.ancestors().find(is_repository) {
            // Most of what git does in a repository also changes its work tree.
            let tree = repository.parent().filter(|_| repository.ends_with(".git"));
            return Some(
                tree.filter(|it| !self.is_shared(it))
                    .unwrap_or(repository)
                    .to_owned(),
            );
        }
        let is_top = |it: &&Path| it.parent().is_some_and(|above| self.is_shared(above));
        let top = path.ancestors().find(is_top)?;
        let is_hidden = top.file_name()?.as_encoded_bytes().starts_with(b".");
        let above = top.parent()?;
        // A visible directory of the home, such as `projects`, is the person's and no tool's.
        let is_tools = self.shared.iter().any(|it| it == above)
            && (is_hidden || !self.is_home(above) || !top.exists());
        (is_tools && !self.is_shared(top) && (top != path || top.is_dir())).then(|| top.to_owned())
    }

    /// Lists the directories that exist and bear a program's name.
    pub fn named_after(&self, program: &str) -> Vec<PathBuf> {
        let place = |base: &PathBuf| match self.is_home(base) {
            true => paths::resolve(base, &format!(".{program}")),
            false => paths::resolve(base, program),
        };
        let is_name = program.starts_with(char::is_alphanumeric);
        let places = self.shared.iter().filter(|_| is_name).map(place);
        places
            .filter(|it| it.is_dir() && !self.is_shared(it))
            .collect()
    }
}

pub fn is_of_system_packages(path: &Path) -> bool {
    SYSTEM_PACKAGES.iter().any(|it| path.starts_with(it))
}
