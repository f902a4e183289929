//! Files that are deleted and brought back in the midst of a round.

use std::fs;

use serde_json::json;

use crate::installation::{Installation, said};
use crate::support::{CallId, Client};

/// It has a server of its own, which is never killed, so that each job's id is known.
pub struct Undoer<'a> {
    installation: &'a Installation,
    client: Client,
    open: Vec<(Deletion, CallId)>,
}

/// A file that holds its own name, and the job that deleted it.
pub struct Deletion {
    pub name: String,
    job: String,
    /// What the undos said.
    account: String,
}

impl<'a> Undoer<'a> {
    pub fn start(installation: &'a Installation) -> Self {
        Self {
            installation,
            client: installation.serve(),
            open: Vec::new(),
        }
    }

    /// Returns while the undo runs, so that the next blow may land on it.
    pub fn delete_and_undo(&mut self, number: usize) {
        let name = format!("precious/{number}");
        self.installation.scratch.write(&name, &name);
        let job = self.client.run(&format!("rm {name}")).id();
        let undo = json!({"id": job, "paths": [name]});
        let sent = self.client.send_call("undo", undo);
        let account = String::new();
        self.open.push((Deletion { name, job, account }, sent));
    }

    /// Repeats, as a user would, only an undo that did not say it was done.
    pub fn finish(mut self) -> Vec<Deletion> {
        for (deletion, sent) in &mut self.open {
            deletion.account = self.client.reply(*sent).text().to_owned();
            if !deletion.account.contains("1 restored") {
                let again = ["undo", &deletion.job, "--path", &deletion.name];
                deletion.account += &said(self.installation.oarlock(&again));
            }
        }
        assert!(self.client.close().success());
        self.open.into_iter().map(|(it, _)| it).collect()
    }
}

impl Deletion {
    pub fn problem(&self, installation: &Installation) -> Option<String> {
        let Self { name, job, account } = self;
        let content = fs::read_to_string(installation.scratch.path(name));
        let is_back = content.is_ok_and(|content| content == *name);
        (!is_back).then(|| format!("{name} is not back after undoing {job}: {account}"))
    }
}
