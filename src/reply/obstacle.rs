//! Tells from the end of a failed command's output whether the sandbox was in its way.
//!
//! An error message alone proves nothing. What it names is checked against the layout and the real
//! file system, which this process sees unconfined.

use std::path::{Path, PathBuf};

use crate::os::{self, Network, RealPath};
use crate::policy::{Change, Sandbox, Variables, paths};
use crate::sandbox::Grant;
use crate::store::Confined;

const MOST_PATHS_A_LINE: usize = 16;
const REFUSED: &str = "permission denied|operation not permitted|read-only file system|\
    resource busy|eacces|eperm|erofs|ebusy|could not write config file|could not lock config file";
const MISSING: &str = "no such file|enoent|cannot connect|can't connect|could not connect|\
    connection refused|failed to connect|error connecting";
const OFFLINE: &str = "network is unreachable|could not resolve|couldn't resolve|enetunreach|\
    temporary failure in name resolution|name or service not known|eai_again|enotfound|\
    failed to lookup address|unable to resolve host|no such host|unknownhostexception|\
    nodename nor servname";
const NOT_CONNECTED: &str = "failed to connect|couldn't connect|could not connect|socket";
const SSH: &str = "permission denied (publickey|host key verification failed";
const SSH_AGENT: &str = "connection to your authentication agent|error connecting to agent";
const GPG: &str = "gpg failed to sign|gpg: signing failed|no secret key|no gpg-agent running";
/// Words of a line that reports a failed removal or rename.
const REPLACING: &str = "remove|unlink|rename|move|busy|config file";

pub struct Scene<'a> {
    pub sandbox: Sandbox<'a>,
    pub job: &'a Confined,
    pub variables: &'a dyn Variables,
    pub door: &'a super::FrontDoor,
}

impl Scene<'_> {
    /// A clause that names the obstacle and the grant. The last line that shows one decides.
    pub fn obstacle(&self, output: &str) -> Option<String> {
        if let Some(clause) = self.after_pyenv_rehash(output) {
            return Some(clause);
        }
        let joined = npm_refusal(output);
        let mut lines = output.lines().rev().chain(joined.as_deref());
        let (what, grants) = lines.find_map(|line| self.in_line(line))?;
        Some(format!(
            "the sandbox {what}; {}",
            self.door.how_to_grant(&grants)
        ))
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

    fn in_line(&self, line: &str) -> Option<(String, Vec<Grant>)> {
        let lower = line.to_lowercase();
        let says = |phrases: &str| phrases.split('|').any(|phrase| lower.contains(phrase));
        let agent = || self.variable("SSH_AUTH_SOCK").map(Grant::Socket);
        let in_home = |name| Some(paths::resolve(&self.variable("HOME")?, name));
        if says(SSH) {
            let keys = in_home(".ssh").map(Grant::Read);
            return self.lacking("hides SSH keys and the agent", [keys, agent()]);
        }
        if says(SSH_AGENT) {
            return self.lacking("hides the SSH agent", [agent()]);
        }
        if says(GPG) {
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
            } else {
                Change::WriteWithParents
            };
            let change = is_refused.then_some(change);
            let mut named = self.paths_in(line).into_iter();
            if let Some(found) = named.find_map(|path| self.at_path(&path, change)) {
                return Some(found);
            }
        }
        let is_local = says("localhost|127.0.0.1|::1|unix:");
        let is_cut_off = match self.job.network {
            Network::On => false,
            Network::Loopback => says(OFFLINE) || (says("failed to connect") && !is_local),
            Network::Off => says(OFFLINE) || (says(NOT_CONNECTED) && (is_refused || says("port "))),
        };
        (is_cut_off && !self.job.grants.contains(&Grant::Network))
            .then(|| ("blocks the network".into(), vec![Grant::Network]))
    }

    /// `change` is what a refusal of it would have been about. Without one, the path seemed to be
    /// missing.
    fn at_path(&self, path: &Path, change: Option<Change>) -> Option<(String, Vec<Grant>)> {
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
        let change = change?;
        let paths = sandbox.paths_to_grant(path, change).into_iter();
        let mut grants: Vec<Grant> = paths.map(Grant::Write).collect();
        grants.retain(|grant| !sandbox.has(&self.job.grants, grant));
        let why = sandbox.layout.why_read_only(path);
        let why = why.map(|why| format!(" ({why})")).unwrap_or_default();
        (!grants.is_empty()).then(|| (format!("keeps {shown} read-only{why}"), grants))
    }

    /// Gives those of the grants that the job lacked, and whose paths exist.
    fn lacking<const N: usize>(
        &self,
        what: &str,
        grants: [Option<Grant>; N],
    ) -> Option<(String, Vec<Grant>)> {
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
