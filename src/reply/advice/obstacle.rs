//! Tells from a command's complaints whether the sandbox was in its way.
//!
//! An error message alone proves nothing. What it names is checked against the layout and the real
//! file system, which this process sees unconfined.

use std::path::{Path, PathBuf};

use super::complaints::{
    GPG, LFS, MISSING, OFFLINE, PRIVILEGES, REFUSED, SSH, SSH_AGENT, Transcript, says, speaker,
};
use super::places::{ToolPlaces, is_of_system_packages};
use super::systems::needs_unconfined;
use crate::os::{self, Network, RealPath};
use crate::policy::{Change, Sandbox, Variables, paths};
use crate::reply::FrontDoor;
use crate::sandbox::{Grant, names_file};
use crate::store::Confined;

const MOST_PATHS_A_LINE: usize = 16;
const MOST_GRANTS: usize = 6;
/// Where a refusal names no path, this many of the output's last lines may.
const NEARBY_LINES: usize = 6;
const NOT_CONNECTED: &str = "failed to connect|couldn't connect|could not connect|socket";
/// These are the system's own words for the errors that the sandbox gives.
const SYSTEM_ERRORS: [&str; 2] = ["Permission denied", "Read-only file system"];
const MAKING_FILE: &str = "open|touch|[errno|cannot create /";
const MAKING_DIRECTORY: &str = "mkdir|makedirs|create dir|creating dir|createdirector|make dir";
/// Words of a line that reports a failed removal or rename.
const REPLACING: &str = "remove|unlink|rename|move|busy|config file";

pub struct Scene<'a> {
    pub sandbox: Sandbox<'a>,
    pub job: &'a Confined,
    pub variables: &'a dyn Variables,
    pub transcript: &'a Transcript<'a>,
    pub places: ToolPlaces,
}

/// This is a phrase for what the sandbox does, and the grants that lift it.
type Obstacle = (String, Vec<Grant>);

impl Scene<'_> {
    /// A clause that names the last obstacle, and the grants for all of them. Also tells whether it
    /// advises repeating the command.
    pub fn obstacle(&self, complaints: &[&str], door: &FrontDoor) -> Option<(String, bool)> {
        let output = self.transcript.output;
        if let Some(clause) = self.after_pyenv_rehash(output) {
            return Some((clause, false));
        }
        let joined = npm_refusal(output).filter(|_| !complaints.is_empty());
        let lines = || complaints.iter().copied().chain(joined.as_deref());
        let programs = &self.transcript.command.programs;
        let of_system = lines().find_map(|line| needs_unconfined(os::FAMILY, line, programs));
        let mut found: Vec<Obstacle> = match of_system {
            Some(what) => Vec::from_iter(self.lacking(what, [Some(Grant::Unconfined)])),
            None => lines().filter_map(|line| self.in_line(line)).collect(),
        };
        if found.is_empty() {
            found.extend(lines().find_map(|line| self.without_path(line)));
        }
        let (what, _) = found.first()?;
        let mut needed: Vec<Grant> = Vec::new();
        for grant in found.iter().flat_map(|(_, grants)| grants) {
            if needed.len() < MOST_GRANTS && !self.sandbox.has(&needed, grant) {
                needed.retain(|it| !self.sandbox.has(std::slice::from_ref(grant), it));
                needed.push(grant.clone());
            }
        }
        let mut grants = self.job.grants.clone();
        grants.retain(|it| !self.sandbox.has(&needed, it));
        grants.extend(needed);
        let how = door.how_to_grant(&grants);
        Some((format!("the sandbox {what}; {how}"), true))
    }

    /// pyenv fails a pip that has succeeded. A grant would open a directory on `PATH` for nothing.
    fn after_pyenv_rehash(&self, output: &str) -> Option<String> {
        let message = output
            .trim_end()
            .lines()
            .next_back()?
            .strip_prefix("pyenv: cannot rehash: ")?;
        let shims = self.locate(message.strip_suffix(" isn't writable")?)?;
        let (what, _) = self.at_path(&shims, Some(Change::WriteWithParents))?;
        Some(format!(
            "pyenv could not rehash, as the sandbox {what}; it does that after pip has succeeded, \
             so go on without installing again"
        ))
    }

    fn in_line(&self, line: &str) -> Option<Obstacle> {
        let lower = line.to_lowercase();
        let says = |phrases: &str| says(&lower, phrases);
        if says(PRIVILEGES) {
            return Some((
                "lets no program change user".into(),
                vec![Grant::Unconfined],
            ));
        }
        let agent = || self.variable("SSH_AUTH_SOCK").map(Grant::Socket);
        let in_home = |name| Some(paths::resolve(&self.variable("HOME")?, name));
        if says(SSH) {
            let keys = in_home(".ssh").map(Grant::Read);
            return self.lacking("hides SSH keys and the agent", [keys, agent()]);
        }
        if says(LFS) {
            let what = "keeps from Git LFS the login that it needs";
            return self.lacking(what, [Some(Grant::Unconfined)]);
        }
        if says(SSH_AGENT) {
            return self.lacking("hides the SSH agent", [agent()]);
        }
        // git signs through the gateway, which says itself what went wrong.
        if says(GPG) && !self.transcript.output.contains("gpg failed to sign") {
            let keys = self.variable("GNUPGHOME").or_else(|| in_home(".gnupg"));
            let keys = keys.filter(|keys| keys.exists())?;
            let runtime = self.variable("XDG_RUNTIME_DIR").map(|it| it.join("gnupg"));
            let sockets = runtime.filter(|it| it.exists()).unwrap_or(keys.clone());
            let grants = [Grant::Write(keys), Grant::Socket(sockets)];
            return self.lacking("hides GnuPG's keys and agent", grants.map(Some));
        }
        let is_refused = says(REFUSED);
        if is_refused || says(MISSING) {
            let change = if says(REPLACING) {
                Change::Replace
            } else if says("changing permissions|changing ownership|changing group|chmod|chown") {
                Change::Permissions
            } else {
                Change::WriteWithParents
            };
            let change = is_refused.then_some(change);
            let mut named = self.paths_in(line).into_iter();
            let at = |path: PathBuf| {
                // Node's recursive `mkdir` reports a refusal as a missing path.
                let is_disguised =
                    says("enoent") && says("mkdir") && self.places.owner(&path).is_some();
                self.at_path(
                    &path,
                    change.or(is_disguised.then_some(Change::WriteWithParents)),
                )
            };
            if let Some(found) = named.find_map(at) {
                return Some(found);
            }
        }
        let is_local = says("localhost|127.0.0.1|::1|unix:");
        let is_cut_off = match self.job.network {
            Network::On | Network::Listed => false,
            Network::Loopback => says(OFFLINE) || (says("failed to connect") && !is_local),
            Network::Off => says(OFFLINE) || (says(NOT_CONNECTED) && (is_refused || says("port "))),
        };
        (is_cut_off && !self.job.grants.contains(&Grant::Network))
            .then(|| ("blocks the network".into(), vec![Grant::Network]))
    }

    /// Explains a refusal whose line names no path: by a directory that the output ends with, by
    /// one that bears the program's name, or else in general.
    fn without_path(&self, line: &str) -> Option<Obstacle> {
        let is_refused = says(&line.to_lowercase(), REFUSED);
        if !is_refused || line.contains('/') || self.paths_in(line).iter().any(|it| it.exists()) {
            return None;
        }
        let closed = |path: &Path| {
            let (_, grants) = self.at_path(path, Some(Change::WriteWithParents))?;
            Some((format!("keeps {} read-only", path.display()), grants))
        };
        let nearby = self.transcript.last_lines(NEARBY_LINES);
        let nearby = nearby.flat_map(|line| self.paths_in(line));
        let mut nearby = nearby.filter(|it| it.is_dir() && self.places.owner(it).is_some());
        if let Some(found) = nearby.find_map(|path| closed(&path)) {
            return Some(found);
        }
        let message = line.trim_end_matches(|it: char| !it.is_alphabetic());
        let message = message.trim_end_matches(" (os error");
        let ends_with = |error: &str| {
            let start = message.len().checked_sub(error.len());
            let rest = start.filter(|&it| it > 0).and_then(|it| message.get(it..));
            rest.is_some_and(|it| it.eq_ignore_ascii_case(error))
        };
        let is_programs = self.transcript.has_failed || speaker(line).is_some();
        if !is_programs || !SYSTEM_ERRORS.into_iter().any(ends_with) {
            return None;
        }
        let programs = self.transcript.command.programs.iter().map(String::as_str);
        let mut programs = speaker(line).into_iter().chain(programs);
        let by_name = programs.find_map(|program| {
            let mut places = self.places.named_after(program);
            places.extend(self.set_for(program));
            let (whats, grants): (Vec<_>, Vec<_>) =
                places.iter().filter_map(|it| closed(it)).unzip();
            let what = format!("{}, which is the likely cause", whats.first()?);
            Some((what, grants.concat()))
        });
        let what = "may be the cause, as it keeps most paths outside the workspace read-only, \
                    but the output names none";
        by_name.or_else(|| Some((what.into(), vec![Grant::Unconfined])))
    }

    /// Gives the directory that a variable such as `CCACHE_DIR` names for a program.
    fn set_for(&self, program: &str) -> Option<PathBuf> {
        let start = program.to_ascii_uppercase().replace('-', "_");
        let named = ["DIR", "HOME", "CACHE_DIR"].into_iter().find_map(|ending| {
            let name = format!("{start}_{ending}");
            let mut words = self.transcript.command.text.split([' ', ';', '\n']);
            let Some(value) = words.find_map(|it| it.strip_prefix(&name)?.strip_prefix('=')) else {
                return self.variable(&name);
            };
            let value = value.trim_matches(['"', '\'']);
            match value.strip_prefix("~/").or(value.strip_prefix("$HOME/")) {
                Some(rest) => Some(paths::resolve(&self.variable("HOME")?, rest)),
                None => self.locate(value),
            }
        });
        named.filter(|it| it.is_dir())
    }

    /// `change` is what a refusal of it would have been about. Without one, the path seemed to be
    /// missing.
    fn at_path(&self, path: &Path, change: Option<Change>) -> Option<Obstacle> {
        let (sandbox, shown) = (self.sandbox, path.display());
        let kind = path.metadata().ok().map(|it| it.file_type());
        if sandbox.is_own_state(path) {
            return None;
        }
        if kind.is_some_and(os::is_socket) {
            let grant = os::is_writable(path).then(|| Grant::Socket(path.to_owned()));
            return self.lacking(&format!("blocks the socket {shown}"), [grant]);
        }
        let read = Grant::Read(path.to_owned());
        if kind.is_some() && !sandbox.has(&self.job.grants, &read) {
            let grant = os::is_readable(path).then_some(read);
            return self.lacking(&format!("hides {shown}"), [grant]);
        }
        let grants = self.to_write(path, change?);
        let why = sandbox.layout.why_read_only(path);
        let why = why.map(|why| format!(" ({why})")).unwrap_or_default();
        (!grants.is_empty()).then(|| (format!("keeps {shown} read-only{why}"), grants))
    }

    /// Gives the grants that the job lacked for a change, and for those that will follow it.
    fn to_write(&self, path: &Path, change: Change) -> Vec<Grant> {
        let (sandbox, had) = (self.sandbox, &self.job.grants);
        let mut paths = sandbox.paths_to_grant(path, change);
        let is_granted = |it: &Path| sandbox.has(had, &Grant::Write(it.to_owned()));
        if paths.iter().all(|it| is_granted(it)) {
            return Vec::new();
        }
        if is_of_system_packages(path) {
            return vec![Grant::Unconfined];
        }
        let is_wide = paths.iter().any(|it| self.places.is_shared(it));
        let own = (self.places.owner(path))
            .or_else(|| self.new_place(path, change).filter(|_| is_wide))
            .or_else(|| Some(path.parent()?.to_owned()).filter(|_| is_transient(path)));
        if let Some(own) = own.filter(|it| !is_granted(it) && !sandbox.is_own_state(it)) {
            let given = [Grant::Write(own.clone())];
            paths.retain(|it| {
                !own.starts_with(it) && !sandbox.has(&given, &Grant::Write(it.clone()))
            });
            paths.insert(0, own);
        }
        paths.retain(|it| !is_granted(it));
        paths.into_iter().map(Grant::Write).collect()
    }

    /// A grant makes what is missing, so it can name a new entry of a shared directory if that is
    /// sure to come out as the right kind.
    fn new_place(&self, path: &Path, change: Change) -> Option<PathBuf> {
        let output = self.transcript.output.to_ascii_lowercase();
        let is_directory = says(&output, MAKING_DIRECTORY);
        let is_right = match names_file(path) {
            true => !is_directory && !is_transient(path),
            false => {
                is_directory || !(says(&output, MAKING_FILE) || self.places.is_home(path.parent()?))
            }
        };
        (is_right && change != Change::Replace && !path.exists()).then(|| path.to_owned())
    }

    /// Gives those of the grants that the job lacked, and whose paths exist.
    fn lacking<const N: usize>(&self, what: &str, grants: [Option<Grant>; N]) -> Option<Obstacle> {
        let helps = |grant: &Grant| {
            let exists = match grant {
                Grant::Read(path) | Grant::Write(path) | Grant::Socket(path) => path.exists(),
                _ => true,
            };
            exists && !self.sandbox.has(&self.job.grants, grant)
        };
        let grants: Vec<Grant> = grants.into_iter().flatten().filter(helps).collect();
        (!grants.is_empty()).then(|| (what.to_owned(), grants))
    }

    /// Real paths for what the line may name, from its end: quoted texts, then words.
    fn paths_in(&self, line: &str) -> Vec<PathBuf> {
        // The name before the first colon is the program that complains, unless it is all there is.
        let message = match line.split_once(": ") {
            Some((program, rest)) if !program.contains(' ') && rest.contains([':', '/']) => rest,
            _ => line,
        };
        let quotes = ['\'', '"', '`', '‘', '’'];
        let pieces: Vec<&str> = message.split(quotes).collect();
        let is_apostrophe = |text: &&str| text.starts_with("t ");
        let quoted = pieces
            .iter()
            .copied()
            .skip(1)
            .step_by(2)
            .filter(|it| !is_apostrophe(it));
        let fields = message
            .split(": ")
            .filter(|field| field.starts_with('/') && !field.contains(quotes));
        let words = message.split(|it: char| it.is_whitespace() || quotes.contains(&it));
        let words = words.map(|word| {
            let word = word
                .trim_start_matches(['(', '['])
                .trim_end_matches([':', ',', '.', ')', ']', ';']);
            word.strip_prefix("unix://").unwrap_or(word)
        });
        let is_path = |word: &&str| {
            !word.contains("://")
                && (word.contains('/')
                    || self
                        .job
                        .directories
                        .iter()
                        .any(|it| it.join(word).is_file()))
        };
        let mut texts: Vec<&str> = words.filter(is_path).collect();
        texts.extend(fields.filter(|field| Path::new(field).parent().is_some_and(Path::exists)));
        texts.extend(quoted.filter(|text| !text.contains("://")));
        let texts = texts.into_iter().rev().filter(|it| !it.is_empty());
        texts
            .take(MOST_PATHS_A_LINE)
            .filter_map(|text| self.locate(text))
            .collect()
    }

    /// A relative path belongs to the last of the job's directories that has it, or has its parent.
    fn locate(&self, text: &str) -> Option<PathBuf> {
        let bases = self.job.directories.iter().rev();
        let places: Vec<PathBuf> = bases.map(|base| paths::resolve(base, text)).collect();
        let has_parent = |path: &&PathBuf| path.parent().is_some_and(Path::exists);
        let found = places.iter().find(|path| path.exists());
        let path = found.or(places.iter().find(has_parent)).or(places.last())?;
        // A name such as `/api/users` has nothing on disk but the root.
        let is_rooted = path
            .ancestors()
            .any(|it| it.parent().is_some() && it.exists());
        let is_special = path.starts_with("/proc") || paths::is_standard_device(text);
        (!is_special && (is_rooted || has_parent(&path))).then(|| path.clone())
    }

    fn variable(&self, name: &str) -> Option<PathBuf> {
        let (value, _) = self.variables.get(name)?;
        Path::new(value).real_path().ok()
    }
}

/// Tells whether the file is a lock or a draft, which only comes before the real work.
fn is_transient(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !path.is_dir() && says(&name.to_ascii_lowercase(), "lock|tmp|temp")
}

/// npm gives an error's code and its path on separate lines. This is both in one.
fn npm_refusal(output: &str) -> Option<String> {
    let field = |name: &str| {
        output.lines().rev().find_map(|line| {
            let rest = line
                .strip_prefix("npm error ")
                .or(line.strip_prefix("npm ERR! "))?;
            rest.strip_prefix(name)
        })
    };
    Some(format!("npm: {}: '{}'", field("code ")?, field("path ")?))
}
