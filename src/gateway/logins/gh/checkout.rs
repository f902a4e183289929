//! What gh would ask of git, or have it do. All of this happens inside the job.

use std::io;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::arguments::Call;
use super::repository::Repository;
use crate::gateway::logins::stand_in::git_says;

/// gh prefers remotes in this order.
const PREFERRED: [&str; 3] = ["upstream", "github", "origin"];
const FILLS: [&str; 3] = ["fill", "fill-first", "fill-verbose"];

/// The facts about the job's repository.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Checkout {
    /// The one that gh would prefer is first.
    pub remotes: Vec<Remote>,
    pub branch: Option<String>,
    /// These are the branch's `remote` and `merge` settings.
    pub upstream: Option<(String, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Remote {
    pub name: String,
    pub url: String,
    /// `gh repo set-default` left `base` here, or a repository.
    pub resolved: Option<String>,
}

/// What `gh pr view` tells of a pull request.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pull {
    number: u64,
    url: String,
    head_ref_name: String,
    is_cross_repository: bool,
}

pub const PULL_FIELDS: &str = "number,url,headRefName,isCrossRepository";

fn setting(key: &str) -> Option<String> {
    git_says(&["config", "--get", key])
}

fn commit_of(name: &str) -> Option<String> {
    git_says(&["rev-parse", "--quiet", "--verify", name])
}

pub fn git(arguments: &[&str]) -> io::Result<()> {
    match Command::new("git").args(arguments).status()?.success() {
        true => Ok(()),
        false => Err(io::Error::other(format!("`git {}` failed", arguments[0]))),
    }
}

impl Checkout {
    pub fn here() -> Self {
        let listed = git_says(&["remote", "--verbose"]).unwrap_or_default();
        let fetched = listed.lines().filter(|it| it.contains(" (fetch)"));
        let mut remotes = Vec::from_iter(fetched.filter_map(|line| {
            let mut words = line.split_whitespace();
            let (name, url) = (words.next()?, words.next()?);
            Repository::parse(url).filter(|it| !it.host.is_empty())?;
            let resolved = setting(&format!("remote.{name}.gh-resolved"));
            Some(Remote {
                name: name.into(),
                url: url.into(),
                resolved,
            })
        }));
        remotes.sort_by_key(|remote| {
            let rank = PREFERRED.iter().position(|it| *it == remote.name);
            (remote.resolved.is_none(), rank.unwrap_or(PREFERRED.len()))
        });
        let branch = git_says(&["branch", "--show-current"]).filter(|it| !it.is_empty());
        let upstream = branch.as_ref().and_then(|it| {
            setting(&format!("branch.{it}.remote")).zip(setting(&format!("branch.{it}.merge")))
        });
        Self {
            remotes,
            branch,
            upstream,
        }
    }

    fn remote_of(&self, repository: &Repository) -> Option<&Remote> {
        let leads_there =
            |it: &&Remote| Repository::parse(&it.url).is_some_and(|it| it.has_path_of(repository));
        self.remotes.iter().find(leads_there)
    }

    /// Spells out what `pr create` would take from the repository: its head, and what `--fill` gives.
    pub fn complete_pull(&self, call: &mut Call, base: Option<Repository>) -> io::Result<()> {
        let preferred = self.remotes.first();
        let base = base.or_else(|| {
            let resolved = preferred?.resolved.as_deref().and_then(Repository::parse);
            resolved.or(Repository::parse(&preferred?.url))
        });
        let tip = match call.value("head") {
            Some(head) => head.rsplit(':').next().unwrap_or(head).to_owned(),
            None => {
                call.set("head", &self.pushed_head(base.as_ref())?);
                self.branch.clone().unwrap_or_default()
            }
        };
        if let (None, Some(name)) = (
            call.value("base"),
            setting(&format!("branch.{tip}.gh-merge-base")),
        ) {
            call.set("base", &name);
        }
        if FILLS.iter().any(|it| call.is_on(it)) {
            let remote = base.and_then(|it| self.remote_of(&it)).or(preferred);
            let (title, body) = fill(call, remote.map_or("origin", |it| &it.name), &tip)?;
            if call.value("title").is_none() {
                call.set("title", &title);
            }
            if call.value("body").or(call.value("body-file")).is_none() {
                call.set("body", &body);
            }
        }
        FILLS.iter().for_each(|it| call.remove(it));
        Ok(())
    }

    /// Finds where the current commit was pushed, as `BRANCH` or `OWNER:BRANCH`.
    fn pushed_head(&self, base: Option<&Repository>) -> io::Result<String> {
        let branch = self
            .branch
            .as_deref()
            .ok_or(io::Error::other("not on any branch: give --head"))?;
        let tracked = self.upstream.iter().filter_map(|(name, merge)| {
            Some((
                self.remotes.iter().find(|it| it.name == *name)?,
                merge.strip_prefix("refs/heads/")?,
            ))
        });
        let head = commit_of("HEAD");
        let mut places = self.remotes.iter().map(|it| (it, branch)).chain(tracked);
        let (remote, name) = places
            .find(|(remote, name)| {
                commit_of(&format!("refs/remotes/{}/{name}", remote.name)) == head
            })
            .ok_or(io::Error::other(
                "push the current branch first, or give --head",
            ))?;
        let fork = Repository::parse(&remote.url)
            .filter(|it| base.is_some_and(|base| !base.has_path_of(it)));
        Ok(fork.map_or(name.into(), |it| format!("{}:{name}", it.owner)))
    }

    /// Does the work of `pr checkout`.
    pub fn switch_to(&self, pull: &Pull, call: &Call) -> io::Result<()> {
        let remote = Repository::parse(&pull.url).and_then(|it| self.remote_of(&it));
        let remote = &remote
            .ok_or(io::Error::other(
                "no remote leads to the pull request's repository",
            ))?
            .name;
        let head = &pull.head_ref_name;
        let source = match pull.is_cross_repository {
            true => format!("refs/pull/{}/head", pull.number),
            false => format!("refs/heads/{head}"),
        };
        let tracking = format!("+{source}:refs/remotes/{remote}/{head}");
        git(&[
            "fetch",
            "--no-tags",
            "--",
            remote,
            if pull.is_cross_repository {
                &source
            } else {
                &tracking
            },
        ])?;
        // A fork's `main` must not land on ours.
        let is_taken = pull.is_cross_repository
            && setting(&format!("branch.{head}.merge")).as_ref() != Some(&source)
            && commit_of(&format!("refs/heads/{head}")).is_some();
        let usual = if is_taken {
            format!("pr-{}/{head}", pull.number)
        } else {
            head.clone()
        };
        let branch = call.value("branch").unwrap_or(&usual);
        if call.is_on("detach") {
            git(&["switch", "--detach", "FETCH_HEAD"])?;
        } else if commit_of(&format!("refs/heads/{branch}")).is_some() {
            git(&["switch", "--", branch])?;
            match call.is_on("force") {
                true => git(&["reset", "--hard", "FETCH_HEAD"])?,
                false => git(&["merge", "--ff-only", "FETCH_HEAD"])?,
            }
        } else {
            git(&["switch", "--create", branch, "FETCH_HEAD"])?;
            git(&["config", &format!("branch.{branch}.remote"), remote])?;
            git(&["config", &format!("branch.{branch}.merge"), &source])?;
        }
        match call.is_on("recurse-submodules") {
            true => git(&["submodule", "update", "--init", "--recursive"]),
            false => Ok(()),
        }
    }
}

/// Gives a title and a body from the commits that `tip` adds.
fn fill(call: &Call, remote: &str, tip: &str) -> io::Result<(String, String)> {
    let bases = call
        .value("base")
        .map_or(vec!["HEAD", "main", "master"], |it| vec![it]);
    let base = bases
        .iter()
        .find_map(|it| commit_of(&format!("refs/remotes/{remote}/{it}")));
    let range = base.map(|base| format!("{base}...{tip}"));
    let log = range.and_then(|range| {
        git_says(&[
            "log",
            "--no-show-signature",
            "--reverse",
            "--cherry",
            "-z",
            "--format=%s%n%b",
            &range,
            "--",
        ])
    });
    let log = log.ok_or(io::Error::other(
        "--fill found no base branch: fetch it and give --base, or give --title and --body",
    ))?;
    let commits = Vec::from_iter(log.split('\0').filter_map(|it| it.split_once('\n')));
    if let Some((title, body)) = commits
        .first()
        .filter(|_| commits.len() == 1 || call.is_on("fill-first"))
    {
        return Ok(((*title).into(), (*body).into()));
    }
    let entry = |(title, body): &(&str, &str)| {
        let lines = body.lines().filter(|_| call.is_on("fill-verbose"));
        format!(
            "- **{title}**\n{}",
            String::from_iter(lines.map(|it| ["  ", it, "\n"].concat()))
        )
    };
    Ok((
        tip.replace(['-', '_'], " "),
        commits.iter().map(entry).collect(),
    ))
}
