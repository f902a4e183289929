//! Finds the hosts that a workspace downloads from, to start its list.

mod address;
mod files;
mod git;
mod managers;
mod ssh;
mod tools;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::sandbox::{Host, Place};
use address::Address;

/// Nobody reads a longer list before trusting it.
const MOST_HOSTS: usize = 200;

pub struct Downloads {
    /// Each host has the files, variables and commands that name it.
    pub hosts: BTreeMap<Host, Vec<String>>,
    /// These say what was left out, and why.
    pub notes: Vec<String>,
    workspace: PathBuf,
    home: PathBuf,
    denied: Vec<Host>,
    ssh: ssh::Aliases,
}

/// Where an address was written.
struct Origin {
    name: String,
    /// A job or a stranger may have written it.
    is_workspace: bool,
}

impl Downloads {
    pub fn find(workspace: &Path, denied: &[Host]) -> Result<Self, super::InitError> {
        let home = super::places::home()?;
        let mut found = Self {
            hosts: BTreeMap::new(),
            notes: Vec::new(),
            workspace: workspace.to_owned(),
            denied: denied.to_vec(),
            ssh: ssh::Aliases::of(&home),
            home,
        };
        found.ask_tools();
        found.read_variables();
        found.read_user_files();
        found.read_workspace_files();
        found.read_remotes();
        Ok(found)
    }

    fn read_variables(&mut self) {
        let is_source = managers::pattern(managers::VARIABLES);
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy();
            if is_source.is_match(&name) {
                let origin = Origin {
                    name: format!("${name}"),
                    is_workspace: false,
                };
                self.add_urls(&value.to_string_lossy(), &origin);
            }
        }
    }

    fn origin(&self, path: &Path) -> Origin {
        let inside = path.strip_prefix(&self.workspace);
        let shown = match (&inside, path.strip_prefix(&self.home)) {
            (Ok(inside), _) => inside.to_path_buf(),
            (_, Ok(below)) => Path::new("~").join(below),
            _ => path.to_owned(),
        };
        Origin {
            name: shown.display().to_string(),
            is_workspace: inside.is_ok(),
        }
    }

    fn add_urls(&mut self, text: &str, origin: &Origin) {
        for address in address::all_in(text) {
            self.add(address, origin);
        }
    }

    fn add(&mut self, address: Address, origin: &Origin) {
        let address = match address.is_ssh {
            true => self.ssh.resolve(address),
            false => address,
        };
        let Some(place) = Place::exact(&address.name) else {
            return;
        };
        let bare = place.address();
        if bare.is_some_and(|it| it.is_loopback() || it.is_unspecified())
            || matches!(&place, Place::Name(name) if name == "localhost")
        {
            return;
        }
        let port = address.port.filter(|&port| port > 0);
        let (host, source) = (Host { place, port }, &origin.name);
        if self.denied.iter().any(|it| it.covers(&host)) {
            self.note(format!(
                "{host} is left out: it is in `sandbox.denied_hosts`"
            ));
        } else if bare.is_some() && origin.is_workspace {
            // An entry of its own would open even a cloud's metadata service.
            self.note(format!(
                "{host} is left out: {source} gives it as a bare address. If you trust it, add it to `sandbox.hosts`"
            ));
        } else if self.hosts.len() >= MOST_HOSTS && !self.hosts.contains_key(&host) {
            self.note(format!("Only the first {MOST_HOSTS} hosts are taken"));
        } else {
            let sources = self.hosts.entry(host).or_default();
            if !sources.contains(source) {
                sources.push(source.clone());
            }
        }
    }

    fn note(&mut self, note: String) {
        if self.notes.len() < MOST_HOSTS && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
