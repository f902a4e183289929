//! The grants that a command gets, and the findings that ask for them.

use std::path::Path;

use crate::os::Network;
use crate::policy::judge::Judge;
use crate::policy::judge::built_in::{self, BuiltIn};
use crate::policy::{Change, Decision, Lasting, Remembered, Sandbox, Source, paths};
use crate::sandbox::Grant;
use crate::syntax::List;

/// A person would not read more wants than this.
const MOST_WANTS: usize = 32;

/// A `Want` is a grant that a part of the command cannot do without.
pub struct Want {
    grant: Grant,
    part: String,
    rule: &'static BuiltIn,
    /// This clause says why the grant is needed.
    why: String,
}

impl Judge<'_> {
    pub(super) fn want(&mut self, grant: Grant, part: &str, rule: &'static BuiltIn, why: String) {
        let wants = &mut self.survey.wants;
        if wants.len() < MOST_WANTS && wants.iter().all(|want| want.grant != grant) {
            wants.push(Want {
                grant,
                part: part.to_owned(),
                rule,
                why,
            });
        }
    }

    /// Asks for what a change to a real path takes. Returns true if it takes anything.
    pub(in crate::policy::judge) fn want_change(
        &mut self,
        path: &Path,
        change: Change,
        part: &str,
    ) -> bool {
        let Some(sandbox) = self.proposal.sandbox else {
            return false;
        };
        if sandbox.is_own_state(path) {
            self.flag(&built_in::OWN_STATE, part);
            return true;
        }
        let paths = sandbox.paths_to_grant(path, change);
        for granted in &paths {
            let why = match sandbox.layout.why_read_only(path) {
                Some(why) => format!("writes a read-only path: {why}"),
                None => built_in::WRITE_OUTSIDE.meaning.to_owned(),
            };
            let grant = Grant::Write(granted.clone());
            self.want(grant, part, &built_in::WRITE_OUTSIDE, why);
        }
        !paths.is_empty()
    }

    /// Returns all that the command gets if approved, and what "always" would remember.
    pub(super) fn conclude_grants(&mut self, tree: Option<&List>) -> (Vec<Grant>, Lasting) {
        let Some(sandbox) = self.proposal.sandbox else {
            return Default::default();
        };
        let plain_wants = std::mem::take(&mut self.survey.wants);
        for grant in self.proposal.grants {
            self.want_requested(sandbox, grant);
        }
        let mut wants = std::mem::take(&mut self.survey.wants);
        wants.extend(plain_wants);
        wants.sort_by_key(|want| want.grant != Grant::Unconfined);

        let remembered = self.proposal.remembered;
        let is_relevant = !wants.is_empty() || !remembered.is_empty();
        let lone = tree
            .filter(|_| is_relevant)
            .and_then(|it| self.lone_call(it));
        let applies = |it: &&Remembered| lone.as_ref().is_some_and(|lone| lone.meets(&it.rule));
        let mut granted = Vec::new();
        for grant in remembered.iter().filter(applies).flat_map(|it| &it.grants) {
            // A link put there since would lead the grant somewhere else.
            let is_unmoved = path_of(grant).is_none_or(|path| {
                real(Path::new(""), path) == path && !sandbox.is_own_state(path)
            });
            if is_unmoved && !sandbox.has(&granted, grant) {
                self.flag(&built_in::REMEMBERED_GRANT, &grant.to_string());
                granted.push(grant.clone());
            }
        }
        let known = granted.len();
        for want in wants {
            if !sandbox.has(&granted, &want.grant) {
                let reason = match want.why.as_str() {
                    "" => meaning(sandbox, &want.grant),
                    why => format!("needs the grant {}, as it {why}", want.grant),
                };
                let source = Source::BuiltIn(want.rule.name);
                self.add(Decision::Ask, &want.part, reason, source);
                granted.push(want.grant);
            }
        }
        let stays_open = |it: &Grant| match it {
            Grant::Write(path) => sandbox.layout.can_stay_open(path),
            Grant::Host(_) => sandbox.layout.base.network == Network::Listed,
            other => other.is_of_gateway(),
        };
        let (opened, tied): (Vec<_>, Vec<_>) =
            granted[known..].iter().cloned().partition(stays_open);
        let rule = lone.filter(|_| !tied.is_empty()).and_then(|it| it.rule());
        let to_remember = Lasting {
            is_whole: rule.is_some() || (tied.is_empty() && !opened.is_empty()),
            remembered: rule.map(|rule| Remembered { rule, grants: tied }),
            opened,
        };
        granted.sort();
        (granted, to_remember)
    }

    fn want_requested(&mut self, sandbox: Sandbox<'_>, grant: &Grant) {
        let grant = match grant {
            Grant::Read(path) => Grant::Read(self.granted_path(path)),
            Grant::Write(path) => Grant::Write(self.granted_path(path)),
            Grant::Socket(path) => Grant::Socket(self.granted_path(path)),
            other => other.clone(),
        };
        let part = format!("grant {grant}");
        if path_of(&grant).is_some_and(|path| sandbox.is_own_state(path)) {
            return self.flag(&built_in::OWN_STATE, &part);
        }
        self.want(grant, &part, &built_in::GRANT, String::new());
    }

    fn granted_path(&self, written: &Path) -> std::path::PathBuf {
        let starts = [
            ("~", "HOME"),
            ("$HOME", "HOME"),
            ("$SSH_AUTH_SOCK", "SSH_AUTH_SOCK"),
        ];
        let expanded = starts.iter().find_map(|(start, name)| {
            let rest = written.strip_prefix(start).ok()?;
            Some(Path::new(self.proposal.variables.get(name)?.0).join(rest))
        });
        real(&self.proposal.cwd, expanded.as_deref().unwrap_or(written))
    }
}

fn real(base: &Path, path: &Path) -> std::path::PathBuf {
    paths::resolve(base, &path.to_string_lossy())
}

fn path_of(grant: &Grant) -> Option<&Path> {
    match grant {
        Grant::Read(path) | Grant::Write(path) | Grant::Socket(path) => Some(path),
        _ => None,
    }
}

fn meaning(sandbox: Sandbox<'_>, grant: &Grant) -> String {
    match grant {
        Grant::Read(path) => format!("lets it read {}, which is hidden", path.display()),
        Grant::Write(path) => match sandbox.layout.why_read_only(path) {
            Some(why) => format!("lets it write {}: {why}", path.display()),
            None => format!("lets it write {}", path.display()),
        },
        Grant::Socket(path) => format!("lets it use whatever serves {}", path.display()),
        Grant::Host(host) if sandbox.layout.base.network == Network::Listed => {
            format!("lets it reach {host}")
        }
        Grant::Host(host) => format!("lets it reach {host}, and this machine's own servers"),
        Grant::Fetch(repository) => format!("lets it fetch from {repository} with your login"),
        Grant::Push(repository) => format!("lets it push to {repository} with your login"),
        Grant::Sign(key) => format!("lets it sign commits and tags with {key}"),
        Grant::Gh(repository) => format!("lets it use gh with your login, for {repository}"),
        Grant::Network => "lets it use the network".into(),
        Grant::Unconfined => "runs it with no sandbox".into(),
    }
}
