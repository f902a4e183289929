//! A confinement as a profile for macOS's `sandbox-exec`. It is pure, and so is tested everywhere.
//!
//! Of the rules for one operation the last match decides, so a directory comes before what is in
//! it. A rule for a narrower operation, such as `file-write-unlink`, beats one for `file-write*`.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Access, Confinement, Network};

/// MSBuild and the JVM put sockets in the system's temporary directories, whatever `TMPDIR` says.
/// Each has a name that ends in a process id, and a pattern for its whole path.
const RUNTIME_SOCKETS: [(&str, &str); 2] = [
    ("MSBuild", r"^/private/tmp/MSBuild[0-9]+$"),
    (
        ".java_pid",
        r"^/private/var/folders/[^/]+/[^/]+/T/\.java_pid[0-9]+$",
    ),
];

pub struct Profile {
    text: String,
    /// Paths are never part of the text, so none can be read as a rule.
    parameters: Vec<PathBuf>,
}

impl Profile {
    /// `launcher` is the program that runs first, wherever it lies.
    pub fn new(confinement: &Confinement, launcher: &Path, exists: impl Fn(&Path) -> bool) -> Self {
        let mut profile = Self {
            text: include_str!("base.sb").to_owned(),
            parameters: Vec::new(),
        };
        let mut files = confinement.clone();
        // A job could make a symlink there, and so choose what the next job may write.
        files
            .paths
            .retain(|path, access| *access != Access::Write || exists(path));
        for path in &confinement.protected {
            if files.access(path) == Access::Write {
                files.paths.insert(path.clone(), Access::Read);
            }
        }
        profile.add_files(&files);
        profile.add("allow file-read*", "literal", launcher);
        profile.add_sockets(confinement);
        profile.add_section(include_str!("always.sb"));
        match confinement.network {
            Network::On => profile.add_section(include_str!("network.sb")),
            Network::Loopback => profile.add_section(include_str!("loopback.sb")),
            Network::Listed => {
                profile.add_section(include_str!("loopback.sb"));
                profile.add_section(include_str!("listed.sb"));
                for port in &confinement.closed_ports {
                    profile.text +=
                        &format!("(deny network-outbound (remote ip \"localhost:{port}\"))\n");
                }
            }
            Network::Off => {}
        }
        profile
    }

    /// Opens the terminal that was made for the job before it was confined.
    pub fn allow_terminal(&mut self, device: &Path) {
        self.add("allow file-read-data file-write-data", "literal", device);
    }

    /// Lets a job reach the sockets of MSBuild and the JVM, if it can make them. `directories` are
    /// the shared temporary one and the user's. What `list` finds there now belongs to a process
    /// outside the job, which would run code for it, and so stays closed.
    pub fn allow_runtime_sockets(
        &mut self,
        confinement: &Confinement,
        directories: [Option<PathBuf>; 2],
        list: impl Fn(&Path) -> Option<Vec<PathBuf>>,
    ) {
        for ((start, pattern), directory) in RUNTIME_SOCKETS.into_iter().zip(directories) {
            let open = directory.filter(|it| confinement.access(it) == Access::Write);
            let Some(present) = open.and_then(|it| list(&it)) else {
                continue;
            };
            self.text +=
                &format!("(allow network-outbound (remote unix-socket (regex #\"{pattern}\")))\n");
            let is_foreign = |path: &&PathBuf| {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let id = name.strip_prefix(start);
                id.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit()))
                    && !is_within(path, &confinement.sockets)
            };
            for path in present.iter().filter(is_foreign) {
                self.add_socket("deny", path);
            }
        }
    }

    /// Gives the arguments that `sandbox-exec` takes before the command.
    pub fn arguments(&self) -> Vec<OsString> {
        let mut arguments = vec!["-p".into(), OsString::from(&self.text)];
        for (number, path) in self.parameters.iter().enumerate() {
            let mut definition = OsString::from(format!("-DP{number}="));
            definition.push(path);
            arguments.push(definition);
        }
        arguments.push("--".into());
        arguments
    }

    fn add_files(&mut self, files: &Confinement) {
        let only_readable = files.only_readable.as_ref();
        let named = files
            .paths
            .keys()
            .chain(only_readable.into_iter().flatten());
        let named: BTreeSet<&Path> = named.map(PathBuf::as_path).collect();
        let is_writable = |path: &Path| files.access(path) == Access::Write;
        let is_readable = |path: &Path| {
            files.access(path) != Access::Hidden
                && only_readable.is_none_or(|open| is_within(path, open))
        };
        self.add_section("; Files.\n");
        let reads = self.add_changes("file-read*", &named, is_readable);
        let writes = self.add_changes("file-write*", &named, is_writable);

        // Rules go by name, so what one names stays in place, and so does the way to it.
        let ways = reads.iter().chain(&writes).flat_map(|it| it.ancestors());
        let pinned = ways.filter(|path| is_writable(path) && !path.starts_with("/dev"));
        for path in pinned.collect::<BTreeSet<_>>() {
            self.add("deny file-write-unlink", "literal", path);
        }
    }

    /// Adds a rule for each path that differs from its parent, and gives those paths.
    fn add_changes<'a>(
        &mut self,
        operation: &str,
        named: &BTreeSet<&'a Path>,
        is_allowed: impl Fn(&Path) -> bool,
    ) -> Vec<&'a Path> {
        if is_allowed(Path::new("/")) {
            self.text += &format!("(allow {operation})\n");
        }
        let differs = |path: &&Path| {
            path.parent()
                .is_some_and(|parent| is_allowed(parent) != is_allowed(path))
        };
        let changes: Vec<&Path> = named.iter().copied().filter(differs).collect();
        for path in &changes {
            let verb = if is_allowed(path) { "allow" } else { "deny" };
            self.add(&format!("{verb} {operation}"), "subpath", path);
        }
        changes
    }

    fn add_sockets(&mut self, confinement: &Confinement) {
        let open = &confinement.sockets;
        let hidden = confinement
            .paths
            .iter()
            .filter(|&(path, &access)| access == Access::Hidden && is_within(path, open));
        let named: BTreeSet<&PathBuf> = hidden.map(|(path, _)| path).chain(open).collect();
        self.add_section("; Unix sockets.\n");
        for path in named {
            let verb = if open.contains(path) { "allow" } else { "deny" };
            self.add_socket(verb, path);
        }
    }

    fn add_socket(&mut self, verb: &str, path: &Path) {
        let name = self.parameter(path);
        self.text += &format!("({verb} network-outbound (remote unix-socket (subpath {name})))\n");
    }

    fn add_section(&mut self, text: &str) {
        self.text.extend(["\n", text]);
    }

    fn add(&mut self, rule: &str, filter: &str, path: &Path) {
        let name = self.parameter(path);
        self.text += &format!("({rule} ({filter} {name}))\n");
    }

    fn parameter(&mut self, path: &Path) -> String {
        let known = self.parameters.iter().position(|known| known == path);
        let number = known.unwrap_or_else(|| {
            self.parameters.push(path.to_owned());
            self.parameters.len() - 1
        });
        format!("(param \"P{number}\")")
    }
}

fn is_within(path: &Path, places: &BTreeSet<PathBuf>) -> bool {
    path.ancestors().any(|above| places.contains(above))
}
