//! Everything that could grow during a day, read from time to time and held against its bound.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs};

use super::world::{ARCHIVE_BYTES, HISTORY_BYTES};
use crate::installation::{Installation, descriptor_count, names_in};
use crate::support::Process;

/// Memory may grow by this much after the middle of the run, as bounded caches fill.
const LATE_KIB: u64 = 4096;

pub struct Gauges {
    server: Process,
    console: Process,
    readings: Vec<BTreeMap<String, u64>>,
}

impl Gauges {
    pub fn new(server: Process, console: Process) -> Self {
        Self {
            server,
            console,
            readings: Vec::new(),
        }
    }

    pub fn read(&mut self, installation: &Installation) {
        let mut reading = BTreeMap::new();
        let mut add = |name: String, value| *reading.entry(name).or_default() += value;
        add(
            "processes".into(),
            installation.all_processes().len() as u64,
        );
        for (name, processes) in [
            ("server", vec![self.server]),
            ("console", vec![self.console]),
            ("keeper", installation.keepers()),
            ("supervisor", installation.supervisors()),
        ] {
            let most = |of: &dyn Fn(Process) -> u64| processes.iter().map(|&it| of(it)).max();
            for (what, value) in [
                ("descriptors", most(&|it| descriptor_count(it) as u64)),
                ("threads", most(&|it| status(it, "Threads:"))),
                ("memory, KiB", most(&|it| status(it, "RssAnon:"))),
            ] {
                add(format!("{name} {what}"), value.unwrap_or(0));
            }
        }
        let (scratch, state) = (&installation.scratch, installation.scratch.state_dir());
        for name in names_in(&state) {
            let path = state.join(&name);
            match name.split('.').next().unwrap() {
                store @ ("jobs" | "history" | "audit" | "workspaces") => {
                    add(format!("{store}, KiB"), bytes_in(&path) >> 10);
                }
                "errands" => add("errands".into(), names_in(path).len() as u64),
                store => add(format!("{store}, files"), files_in(&path).len() as u64),
            }
        }
        let temporary = files_in(&scratch.root().join("tmp"));
        add("temporary, files".into(), temporary.len() as u64);
        add("sockets".into(), sockets(installation).len() as u64);
        self.readings.push(reading);
    }

    /// A killed porter leaves its errand, which is removed after a day.
    pub fn problems(&self, blows_to_logins: u64) -> Vec<String> {
        let problem = |name: &String| {
            let [early, late, _] = self.figures(name);
            let bound = match name.as_str() {
                // A store is swept by chance, or when a share of its room has been written.
                "jobs, KiB" => (ARCHIVE_BYTES >> 10) * 5 / 4,
                "history, KiB" => (HISTORY_BYTES >> 10) * 5 / 4,
                "audit, KiB" => 2 * 4096 + 64,
                "workspaces, KiB" => 160,
                "approvals, files" => 128,
                "errands" => blows_to_logins,
                "processes" | "sockets" => 16,
                name if name.ends_with("memory, KiB") => early + LATE_KIB,
                _ => 48,
            };
            let most = early.max(late);
            (most > bound).then(|| format!("{name} reached {most}, over {bound}"))
        };
        self.names().filter_map(problem).collect()
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.readings.last().into_iter().flat_map(BTreeMap::keys)
    }

    /// Gives the most in each half of the run, and the last reading.
    fn figures(&self, name: &str) -> [u64; 3] {
        let (count, all) = (self.readings.len(), &self.readings);
        [&all[..count / 2], &all[count / 2..], &all[count - 1..]].map(|part| {
            let values = part.iter().filter_map(|it| it.get(name).copied());
            values.max().unwrap_or(0)
        })
    }
}

impl fmt::Display for Gauges {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{:24}  first half second half  at the end", "most")?;
        self.names().try_for_each(|name| {
            let [early, late, last] = self.figures(name);
            writeln!(out, "{name:24}{early:12}{late:12}{last:12}")
        })
    }
}

/// Lists what should have gone with the server.
pub fn leftovers(installation: &Installation) -> Vec<String> {
    let scratch = &installation.scratch;
    let places = [scratch.root().join("tmp"), scratch.state_dir().join("live")];
    let files = places.iter().flat_map(|it| files_in(it));
    files.map(|it| it.0).collect()
}

fn sockets(installation: &Installation) -> Vec<String> {
    let files = files_in(installation.scratch.root()).into_iter();
    let sockets = files.filter(|it| std::os::unix::fs::FileTypeExt::is_socket(&it.1.file_type()));
    sockets.map(|it| it.0).collect()
}

fn status(process: Process, field: &str) -> u64 {
    let text = fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap_or_default();
    let value = text.lines().find_map(|it| it.strip_prefix(field));
    value.map_or(0, |it| it.trim_end_matches("kB").trim().parse().unwrap())
}

fn bytes_in(path: &Path) -> u64 {
    let files = files_in(path).into_iter();
    files.map(|it| it.1.len().next_multiple_of(4096)).sum()
}

/// Lists all that is below a directory, directories included, or else the file itself.
fn files_in(path: &Path) -> Vec<(String, fs::Metadata)> {
    let entry = |path: &Path| Some((path.display().to_string(), path.symlink_metadata().ok()?));
    if !entry(path).is_some_and(|it| it.1.is_dir()) {
        return Vec::from_iter(entry(path));
    }
    let below = names_in(path).into_iter().map(|name| path.join(name));
    let with_own = |path: std::path::PathBuf| {
        let directory = entry(&path).filter(|it| it.1.is_dir());
        directory.into_iter().chain(files_in(&path))
    };
    below.flat_map(with_own).collect()
}
