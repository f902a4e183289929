//! Whether a file's content comes from a commit that no job made, or fetched from a place that jobs
//! can write.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::gateway::was_advertised;
use crate::history::{self, Bringer, Scope};
use crate::os::{self, Access};
use crate::sandbox::protected::{git_config, repository};
use crate::sandbox::{Trail, Watch};
use crate::supervisor::GitProbe;
use crate::supervisor::wire::Plan;

/// All of one review's questions to git share this time. What is unanswered by then is held.
const TIME_LIMIT: Duration = Duration::from_secs(10);
const MOST_COMMITS: &str = "--max-count=500";
/// A job could rewrite a commit's ancestry with each of these.
const TRUE_ANCESTRY: [&str; 4] = [
    "--no-replace-objects",
    "--literal-pathspecs",
    "-c",
    "core.commitGraph=false",
];

pub struct Origins<'a> {
    plan: &'a Plan,
    watch: &'a Watch,
    tips: Vec<(String, Bringer)>,
    deadline: Instant,
    trusted: HashMap<String, bool>,
}

impl<'a> Origins<'a> {
    pub fn new(plan: &'a Plan, watch: &'a Watch, scope: &Scope) -> Self {
        let tips = history::read_tips(&scope.directory());
        Self {
            plan,
            watch,
            tips,
            deadline: Instant::now() + TIME_LIMIT,
            trusted: HashMap::new(),
        }
    }

    /// `path` lies in the work tree at `top`, whose git directory is `git_dir`.
    pub fn is_trusted(&mut self, top: &Path, git_dir: &Path, path: &Path, bytes: &[u8]) -> bool {
        self.commits_with(top, path, bytes)
            .iter()
            .rev()
            .any(|commit| {
                if !self.trusted.contains_key(commit) {
                    let is_trusted = self.is_trusted_commit(top, git_dir, commit);
                    self.trusted.insert(commit.clone(), is_trusted);
                }
                self.trusted[commit]
            })
    }

    /// Lists the commits that gave the path this content, newest first.
    fn commits_with(&self, top: &Path, path: &Path, bytes: &[u8]) -> Vec<String> {
        let name = path.strip_prefix(top).unwrap_or(path).to_string_lossy();
        #[rustfmt::skip]
        let arguments = ["log", "--all", "--full-history", "-m", "--root", "--raw", "--no-abbrev",
            "--no-renames", "--no-follow", "--no-show-signature", "--no-color", "--format=%H",
            MOST_COMMITS, "--", &name];
        // A checkout may have changed the ends of lines.
        let plain = str::from_utf8(bytes).map(|text| text.replace("\r\n", "\n"));
        let forms = [bytes, plain.as_ref().map_or(bytes, String::as_bytes)];
        let ids =
            forms.map(|it| [20, 32].map(|length| hex::encode(history::object_id(it, length))));
        let (log, mut commit) = (self.git(top, &arguments).unwrap_or_default(), "");
        let mut commits = Vec::new();
        for line in log.lines().filter(|line| !line.is_empty()) {
            match line.split(' ').nth(3).filter(|_| line.starts_with(':')) {
                Some(id) if ids.as_flattened().iter().any(|it| it == id) => {
                    commits.push(commit.to_owned())
                }
                Some(_) => {}
                None => commit = line,
            }
        }
        commits
    }

    fn is_trusted_commit(&self, top: &Path, git_dir: &Path, commit: &str) -> bool {
        let arguments = [
            "rev-list",
            "--all",
            "--reflog",
            "--ancestry-path",
            &format!("^{commit}"),
        ];
        let Some(listing) = self.git(top, &arguments) else {
            return false;
        };
        let descendants: HashSet<&str> = listing.lines().chain([commit]).collect();
        match self.tips.iter().find(|(id, _)| descendants.contains(&**id)) {
            Some((_, Bringer::Person)) => true,
            Some((_, Bringer::Fetch))
                if was_advertised(|host, id| {
                    !is_this_machine(host) && descendants.contains(id)
                }) =>
            {
                true
            }
            Some((_, Bringer::Fetch)) => self.remotes(top, git_dir).any(|remote| {
                // Outside the repository, none of its settings can send git elsewhere.
                let refs = self
                    .git(Path::new("/"), &["ls-remote", "--", &remote])
                    .unwrap_or_default();
                refs.split_whitespace().any(|id| descendants.contains(id))
            }),
            Some((_, Bringer::Job)) | None => false,
        }
    }

    /// Lists the repository's remotes that jobs cannot write.
    fn remotes(&self, top: &Path, git_dir: &Path) -> impl Iterator<Item = String> {
        let common =
            repository::pointed_at(git_dir, "commondir").map_or(git_dir.to_owned(), |it| it.real);
        let entries = git_config::read(&common.join("config")).into_iter();
        let urls = entries.filter(|it| it.key.starts_with("remote.") && it.key.ends_with(".url"));
        let confinement = self.watch.confinement();
        urls.filter_map(move |entry| match host_of(&entry.value) {
            Some(host) => {
                (!is_this_machine(host) && !entry.value.contains("::")).then(|| entry.value.clone())
            }
            None => {
                let path = Trail::from(top, entry.value.trim_start_matches("file://")).real;
                let is_fixed = |path: &Path| confinement.access(path) == Access::Read;
                (path.is_dir() && is_fixed(&path) && is_fixed(&path.join(".git")))
                    .then(|| path.display().to_string())
            }
        })
    }

    fn git(&self, directory: &Path, arguments: &[&str]) -> Option<String> {
        let keeps_network = arguments.first() == Some(&"ls-remote");
        let mut variables = self.plan.env.clone();
        let granted = self.watch.layout.granted_variables(&self.watch.needs);
        let own = [
            ("GIT_GRAFT_FILE", "/dev/null"),
            ("GIT_TERMINAL_PROMPT", "0"),
        ];
        for (name, value) in granted.into_iter().chain(own) {
            variables.retain(|it| it.0 != name);
            variables.push((name.into(), value.into()));
        }
        // A job could have put a `git` of its own in a directory of the project.
        let confinement = self.watch.confinement();
        let search_path = &variables.iter().find(|it| it.0 == "PATH")?.1;
        let places = std::env::split_paths(search_path).filter(|it| it.is_absolute());
        let git = places
            .map(|it| Trail::from(Path::new(""), it.join("git")).real)
            .find(|it| confinement.access(it) == Access::Read && os::is_executable(it))?;
        let probe = GitProbe {
            git,
            arguments: TRUE_ANCESTRY
                .iter()
                .chain(arguments)
                .map(|it| it.to_string())
                .collect(),
            directory: directory.to_owned(),
            variables,
            confinement: (*confinement).clone(),
            keeps_network,
            time_limit: self.deadline.checked_duration_since(Instant::now())?,
        };
        Some(String::from_utf8_lossy(&probe.ask()?).into_owned())
    }
}

/// Gives `None` for a path.
fn host_of(url: &str) -> Option<&str> {
    let authority = match url.split_once("://") {
        Some(("file", _)) => None?,
        Some((_, rest)) => rest.split('/').next()?,
        None => {
            url.split_once(':')
                .filter(|(start, _)| !start.contains('/'))?
                .0
        }
    };
    authority.rsplit('@').next()?.split(':').next()
}

/// A job can serve a repository of its own here. Only a name with a domain counts as another machine's.
fn is_this_machine(host: &str) -> bool {
    let domain = host.trim_end_matches('.').rsplit_once('.').map(|it| it.1);
    domain.is_none_or(|it| {
        it.eq_ignore_ascii_case("localhost") || !it.starts_with(|it: char| it.is_ascii_alphabetic())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_named_other_machine_is_out_of_a_job_s_reach() {
        let is_other = |url| host_of(url).is_some_and(|host| !is_this_machine(host));
        for url in [
            "https://example.com/a.git",
            "git@example.com:a/b",
            "ssh://u@example.com:22/a",
        ] {
            assert!(is_other(url), "{url}");
        }
        for url in [
            "http://localhost:80/a",
            "http://example.com@127.1/a",
            "git://a.LOCALHOST./a",
            "http://[::1]/a",
            "../a:b.com",
            "file:///a.com",
        ] {
            assert!(!is_other(url), "{url}");
        }
    }
}
