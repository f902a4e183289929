//! Decides, for each protected file that differs from what a job found, whether it stays.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::edit::{Difference, Edit};
use super::ledger::{Ledger, Settled};
use super::origin::Origins;
use super::{Holder, Watched};
use crate::history::{
    Before, Contents, Link, Name, Query, Response, Scope, Shape, Suspects, Version,
};
use crate::sandbox::protected::content::{self, Content, MOST_BYTES};
use crate::sandbox::protected::git_config::{self, Entry};
use crate::sandbox::protected::{
    FileEvent, Places, ProtectedFile, ProtectedFiles, names, repository,
};
use crate::sandbox::{ProtectedChange, Protection};
use crate::supervisor::wire::{Plan, Recording};

#[derive(Default)]
pub struct Verdicts {
    pub changes: Vec<ProtectedChange>,
    pub edits: Vec<Edit>,
}

pub struct Review<'a> {
    plan: &'a Plan,
    holder: &'a Holder,
    watched: &'a Watched,
    /// This is absent unless history records the job.
    scope: Option<&'a Scope>,
    /// No other job ran meanwhile, so what this one found was the person's.
    is_alone: bool,
    ledger: Ledger<'a>,
    earlier: BTreeMap<Name, Vec<Settled>>,
    origins: Option<Origins<'a>>,
    settled: Vec<(Name, Settled)>,
    verdicts: Verdicts,
}

/// A file that differs.
struct Suspect<'a> {
    path: &'a Path,
    protection: Protection,
    before: Content,
    after: Content,
}

impl<'a> Review<'a> {
    pub fn new(
        plan: &'a Plan,
        holder: &'a Holder,
        watched: &'a Watched,
        suspects: Option<&Suspects>,
    ) -> Self {
        Self {
            plan,
            holder,
            watched,
            scope: match &plan.recording {
                Recording::On { scope, .. } if suspects.is_some() => Some(scope),
                _ => None,
            },
            is_alone: suspects.is_some_and(|it| !it.is_shared)
                && holder.steps.len() == 1
                && !holder.is_left_running,
            ledger: Ledger(plan.store.root()),
            earlier: BTreeMap::new(),
            origins: None,
            settled: Vec::new(),
            verdicts: Verdicts::default(),
        }
    }

    pub fn run(mut self, places: &Places) -> Verdicts {
        let watch = &self.watched.watch;
        watch.reopen_directories();
        let (mut now, mut done) = (watch.look(places), HashSet::new());
        loop {
            let is_due = |(path, file): &(&PathBuf, &ProtectedFile)| {
                !file.is_directory
                    && !done.contains(*path)
                    && watch
                        .seen
                        .files
                        .get(*path)
                        .is_none_or(|it| it.stamp != file.stamp)
            };
            // Settings and links decide which other files are protected, so they are settled first.
            let (first, rest): (Vec<_>, Vec<_>) =
                now.files.iter().filter(is_due).partition(|(path, file)| {
                    matches!(
                        file.protection,
                        Protection::GitConfig | Protection::GitPointer
                    ) || path.is_symlink()
                });
            let due = if first.is_empty() { rest } else { first };
            if due.is_empty() {
                break;
            }
            self.read_ledger();
            let reported = self.verdicts.changes.len();
            let befores = self.ask_history(due.iter().map(|it| Name::of(it.0)).collect());
            for ((path, file), before) in due.into_iter().zip(befores) {
                done.insert(path.clone());
                self.judge(path, file, before, &now);
            }
            if self.verdicts.changes.len() > reported {
                now = watch.look(places);
            }
        }
        self.judge_removals(&now);
        if !self.settled.is_empty() {
            self.ledger.sweep();
        }
        self.ledger.settle(self.holder.started, self.settled);
        self.verdicts
    }

    fn read_ledger(&mut self) {
        self.earlier.clear();
        for (path, settled) in self.ledger.since(self.holder.started, self.watched.started) {
            self.earlier.entry(path).or_default().push(settled);
        }
    }

    fn ask_history(&self, paths: Vec<Name>) -> impl Iterator<Item = Before> + use<> {
        let seen = &self.watched.watch.seen.files;
        let is_known = |path: &Name| {
            seen.get(&**path)
                .is_some_and(|it| it.content != Content::Unkept)
        };
        let scope = self.scope.filter(|_| !paths.iter().all(is_known));
        let found = match scope.map(|it| Link::read(it, Query::Before(self.plan.id.clone(), paths)))
        {
            Some(Ok(Response::Before(found))) => found,
            _ => Vec::new(),
        };
        found
            .into_iter()
            .chain(std::iter::repeat_with(|| Before::Unrecorded))
    }

    fn is_granted(&self, path: &Path) -> bool {
        self.holder.steps.iter().any(|it| it.watch.is_granted(path))
    }

    /// Tells whether the kernel kept every step from the path, so that a change is someone else's.
    fn was_out_of_reach(&self, path: &Path) -> bool {
        self.holder
            .steps
            .iter()
            .all(|it| it.has_mounts && it.watch.was_read_only(path))
    }

    fn judge(&mut self, path: &Path, file: &ProtectedFile, recorded: Before, now: &ProtectedFiles) {
        let protection = file.protection;
        let Some(before) = self
            .found_at_start(path, file, recorded, now)
            .filter(|_| !self.was_out_of_reach(path))
        else {
            return;
        };
        let after = match &file.content {
            Content::Unkept => Content::read(path, MOST_BYTES),
            content => content.clone(),
        };
        let suspect = Suspect {
            path,
            protection,
            before: self.as_settled(path, before),
            after,
        };
        match protection {
            // oarlock and the person write these while jobs run, and no everyday command does.
            Protection::OwnConfig | Protection::StartUp | Protection::Listed => {
                if !self.is_granted(path) && !self.is_checked_out(&suspect, now) {
                    self.report(&suspect, None, false);
                }
            }
            Protection::GitConfig if text_of(&suspect.after).is_some() => {
                self.judge_settings(&suspect)
            }
            _ if suspect.after.acts_as(&suspect.before) => {}
            Protection::GitPointer if is_usual_pointer(path) => {}
            _ => self.judge_whole(suspect, now),
        }
    }

    /// Gives `None` for a file that the job did not write.
    fn found_at_start(
        &self,
        path: &Path,
        file: &ProtectedFile,
        recorded: Before,
        now: &ProtectedFiles,
    ) -> Option<Content> {
        let seen = &self.watched.watch.seen;
        let known = seen.files.get(path).map(|it| &it.content);
        if let Some(known) = known.filter(|it| **it != Content::Unkept) {
            return Some(known.clone());
        }
        // A file in a directory that was renamed keeps its stamp.
        let is_moved = || {
            seen.files
                .values()
                .any(|it| (it.stamp, it.protection) == (file.stamp, file.protection))
        };
        match recorded {
            Before::Same => None,
            Before::Other(version) => Some(version.map_or(Content::Absent, |it| self.kept(&it))),
            Before::Moved(top) => {
                let work_trees = path
                    .ancestors()
                    .skip(1)
                    .filter(|it| now.work_trees.contains_key(*it));
                let is_whole = names::projects_of(path)
                    .chain(work_trees)
                    .next()
                    .is_some_and(|it| it.starts_with(&*top));
                (!is_whole).then_some(Content::Absent)
            }
            Before::Unrecorded if known.is_some() => Some(Content::Unkept),
            Before::Unrecorded if is_moved() => None,
            // An old file that a granted setting has made a hook is the person's.
            Before::Unrecorded
                if self.is_old(file) && names::projects_of(path).next().is_none() =>
            {
                None
            }
            Before::Unrecorded => Some(Content::Absent),
        }
    }

    fn is_old(&self, file: &ProtectedFile) -> bool {
        let started = self
            .holder
            .started
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default();
        let (seconds, nanoseconds) = file.stamp.changed;
        Duration::new(seconds.max(0) as u64, nanoseconds as u32) + crate::os::CLOCK_TICK < started
    }

    fn kept(&self, version: &Version) -> Content {
        let read = || Contents::open(&self.scope?.directory()).read(&version.content?, MOST_BYTES);
        let Version { mode, owner, .. } = *version;
        match version.shape {
            Shape::Directory | Shape::Skipped => Content::Absent,
            Shape::File => read().map_or(Content::Unkept, |bytes| Content::File {
                bytes,
                mode,
                owner,
            }),
            Shape::Link => read().map_or(Content::Unkept, |target| Content::Link { target, owner }),
        }
    }

    fn settled_for(&self, path: &Path) -> impl Iterator<Item = &Settled> {
        self.earlier.get(path.as_os_str()).into_iter().flatten()
    }

    fn as_settled(&self, path: &Path, found: Content) -> Content {
        self.settled_for(path)
            .fold(found, |last, settled| match settled {
                Settled::Content(content) => content.clone(),
                Settled::Settings { .. } => last,
            })
    }

    /// Takes only the new settings that run code out of a git configuration.
    fn judge_settings(&mut self, suspect: &Suspect<'_>) {
        let entries = |content: &Content| {
            git_config::parse(&String::from_utf8_lossy(
                content.bytes().unwrap_or_default(),
            ))
        };
        let running = |content| -> BTreeSet<Entry> {
            entries(content)
                .into_iter()
                .filter(Entry::runs_code)
                .collect()
        };
        let (path, present) = (Name::of(suspect.path), running(&suspect.after));
        let allowed = self
            .settled_for(&path)
            .fold(running(&suspect.before), |last, settled| match settled {
                Settled::Settings { allowed, held } => &(&last - held) | allowed,
                Settled::Content(_) => last,
            });
        let added = &present - &allowed;
        let Some(key) = added.first().map(|it| it.key.clone()) else {
            return;
        };
        if self.is_granted(&path) {
            return self.settled.push((
                path,
                Settled::Settings {
                    allowed: added,
                    held: BTreeSet::new(),
                },
            ));
        }
        let mut replaced = &allowed - &present;
        replaced.retain(|old| added.iter().any(|new| new.key == old.key));
        let text = git_config::edit(
            text_of(&suspect.after).unwrap_or_default(),
            &added,
            &replaced,
        );
        let sorted = |content| BTreeSet::from_iter(entries(content));
        let rest = suspect
            .after
            .with_bytes(text.into())
            .unwrap_or(Content::Unkept);
        let is_all = text_of(&suspect.before).is_some() && sorted(&rest) == sorted(&suspect.before);
        let is_held = if is_all { &suspect.before } else { &rest }
            .write(&path)
            .is_ok();
        self.report(suspect, Some(key), is_held);
        if is_held {
            self.settled.push((
                path.clone(),
                Settled::Settings {
                    allowed: BTreeSet::new(),
                    held: added.clone(),
                },
            ));
            let (protection, difference) =
                (suspect.protection, Difference::Settings { added, replaced });
            self.verdicts.edits.push(Edit {
                path,
                protection,
                difference,
            });
        }
    }

    fn judge_whole(&mut self, suspect: Suspect<'_>, now: &ProtectedFiles) {
        let (path, protection) = (Name::of(suspect.path), suspect.protection);
        if self.is_alone {
            self.ledger.vet(&path, &suspect.before);
        }
        if self.is_granted(&path) || self.is_checked_out(&suspect, now) {
            self.ledger.vet(&path, &suspect.after);
            return self.settled.push((path, Settled::Content(suspect.after)));
        }
        // A host writes its own settings, and so may have done this.
        let is_host_s = protection == Protection::HostSettings && self.holder.was_in_background;
        let is_held = !is_host_s && put_back(&suspect);
        self.report(&suspect, None, is_held);
        let Suspect { before, after, .. } = suspect;
        let before = if before == Content::Unkept {
            Content::Absent
        } else {
            before
        };
        if is_held {
            self.settled
                .push((path.clone(), Settled::Content(before.clone())));
        }
        if is_held && after != Content::Unkept {
            let difference = Difference::Whole { before, after };
            self.verdicts.edits.push(Edit {
                path,
                protection,
                difference,
            });
        }
    }

    fn is_checked_out(&mut self, suspect: &Suspect<'_>, now: &ProtectedFiles) -> bool {
        let (path, after) = (suspect.path, &suspect.after);
        let Some((top, bytes)) = now.work_tree_of(path).zip(after.bytes()) else {
            return false;
        };
        self.ledger.is_vetted(path, after)
            || self.scope.is_some_and(|scope| {
                let origins = self
                    .origins
                    .get_or_insert_with(|| Origins::new(self.plan, &self.watched.watch, scope));
                origins.is_trusted(top, &now.work_trees[top], path, bytes)
            })
    }

    /// Settings also restrict, so their loss matters, unless git removed them or their project is gone.
    fn judge_removals(&mut self, now: &ProtectedFiles) {
        let watch = &self.watched.watch;
        let is_tracked = now.tracking();
        for (path, file) in &watch.seen.files {
            if file.is_directory || now.files.contains_key(path) || path.symlink_metadata().is_ok()
            {
                continue;
            }
            self.read_ledger();
            let (protection, before) =
                (file.protection, self.as_settled(path, file.content.clone()));
            let suspect = Suspect {
                path,
                protection,
                before,
                after: Content::Absent,
            };
            let is_mounted = path
                .ancestors()
                .any(|it| watch.confinement().protected.contains(it));
            match protection {
                _ if self.is_granted(path) || suspect.before == Content::Absent => {}
                _ if is_mounted && self.watched.has_mounts => {}
                Protection::OwnConfig | Protection::Listed => self.report(&suspect, None, false),
                Protection::HostSettings => {
                    let is_expected = watch.needs.runs_git
                        || watch.is_removed(path)
                        || !(is_mounted || is_tracked(path))
                        || names::projects_of(path).any(|it| !it.exists());
                    if !is_expected {
                        self.judge_whole(suspect, now);
                    } else if self.is_alone {
                        self.ledger.vet(path, &suspect.before);
                    }
                }
                Protection::Hook if self.is_alone => self.ledger.vet(path, &suspect.before),
                _ => {}
            }
        }
    }

    fn report(&mut self, suspect: &Suspect<'_>, code_key: Option<String>, is_held: bool) {
        let short = suspect
            .path
            .strip_prefix(&self.plan.workspace)
            .unwrap_or(suspect.path);
        self.verdicts.changes.push(ProtectedChange {
            path: short.to_string_lossy().into_owned(),
            protection: suspect.protection,
            event: match (&suspect.before, &suspect.after) {
                (Content::Absent, _) => FileEvent::Created,
                (_, Content::Absent) => FileEvent::Removed,
                _ => FileEvent::Changed,
            },
            code_key,
            is_held,
        });
    }
}

/// What cannot be kept in a question stays beside its place, under another name.
fn put_back(
    Suspect {
        path,
        before,
        after,
        ..
    }: &Suspect<'_>,
) -> bool {
    match (before, after) {
        (Content::Unkept | Content::Absent, Content::Unkept) => content::set_aside(path),
        (_, Content::Unkept) => content::set_aside(path).and_then(|()| before.write(path)),
        (Content::Unkept, _) => Content::Absent.write(path),
        _ => before.write(path),
    }
    .is_ok()
}

fn text_of(content: &Content) -> Option<&str> {
    str::from_utf8(content.bytes()?)
        .ok()
        .filter(|_| matches!(content, Content::File { .. }))
}

/// Tells whether git writes such a pointer for a linked worktree or a submodule.
fn is_usual_pointer(path: &Path) -> bool {
    let (Some(directory), Some(name)) =
        (path.parent(), path.file_name().and_then(|it| it.to_str()))
    else {
        return false;
    };
    let target = repository::pointed_at(directory, name)
        .filter(|it| it.links.is_empty() && !path.is_symlink());
    target.is_some_and(|target| match name {
        ".git" => names::is_usual_git_dir(&target.real),
        _ => directory.parent() == Some(&target.real.join("worktrees")),
    })
}
