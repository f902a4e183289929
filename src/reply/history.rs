//! The words for what jobs changed, and for an undo.

use std::collections::HashSet;
use std::path::Path;

use super::phrases::plural;
use super::{Audience, FrontDoor, Notation};
use crate::history::undo::{Hindrance, Reversal, Undone};
use crate::history::{ChangeSet, Effect, JobFacts, Listed, git_directory_of};
use crate::store::{ChangeCounts, Loss, Obstacle, visible};
use crate::view::count;

/// A model is shown this many paths. A person gets them all.
const MOST_PATHS: usize = 100;

pub fn obstacle(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Off => "`history.enabled` is false".into(),
        Obstacle::HomeWorkspace => "the workspace is the home directory or above it, which history does not copy".into(),
        Obstacle::TooManyFiles { most } => {
            format!("the workspace has over {} files; `history.exclude` leaves some out", count(*most))
        }
        Obstacle::DiskFull => "the disk of oarlock's state directory is full".into(),
        Obstacle::Crowded => "changes to the largest files, since the workspace is over half of `history.total_bytes`".into(),
        Obstacle::Failed { error } => format!("history failed: {}", visible(error)),
    }
}

pub(super) fn loss(loss: &Loss) -> Vec<String> {
    let uncommitted = match loss.uncommitted {
        0 => String::new(),
        files => format!(", {} with uncommitted changes", count(files)),
    };
    let clauses = [
        (
            loss.deleted_files > 0,
            format!(
                "deleted {}{uncommitted}",
                plural(loss.deleted_files, "file")
            ),
        ),
        (loss.repositories == 1, "deleted a git repository".into()),
        (
            loss.repositories > 1,
            format!("deleted {} git repositories", count(loss.repositories)),
        ),
        (
            loss.discarded > 0,
            format!(
                "git discarded uncommitted changes in {}",
                plural(loss.discarded, "file")
            ),
        ),
        (loss.has_dropped_stash, "dropped a stash".into()),
    ];
    clauses
        .into_iter()
        .filter_map(|(holds, clause)| holds.then_some(clause))
        .collect()
}

pub fn job_line(job: &JobFacts, counts: &ChangeCounts) -> String {
    let [created, modified, deleted] = [counts.created, counts.modified, counts.deleted].map(count);
    format!(
        "{}  {created} created, {modified} modified, {deleted} deleted  {}",
        job.id, job.command
    )
}

/// Gives a line for each path that a job changed.
pub fn path_lines(set: &ChangeSet, workspace: &Path) -> Vec<String> {
    let line = |it: Listed<'_>| {
        let verb = match it.effect {
            Effect::Created => "created",
            Effect::Modified => "modified",
            Effect::Deleted => "deleted",
        };
        let slash = if it.change.is_none_or(|change| change.is_directory()) {
            "/"
        } else {
            ""
        };
        let remark = if it.is_kept() { "" } else { " (not kept)" };
        format!("{verb:9} {}{slash}{remark}", shown(it.path, workspace))
    };
    set.listed().into_iter().map(line).collect()
}

pub fn no_changes(id: Option<&str>) -> String {
    match id {
        Some(id) => format!("job {} changed nothing", id.trim()),
        None => "no job has changed anything in this workspace".into(),
    }
}

pub fn may_be_others(id: &str) -> String {
    format!(
        "job {id} ran in the background or beside another, so some of these changes may be the editor's or that job's"
    )
}

/// Words the answer to an undo whose job may not have made all of its changes.
pub fn unsure(set: &ChangeSet, workspace: &Path, door: &FrontDoor) -> String {
    let how = match (door.notation, door.audience) {
        (Notation::Tool, _) => "Repeat with `paths` set to those that are the job's own",
        (_, Audience::Model) => "Repeat with --path for each that is the job's own",
        (_, Audience::Person) => {
            "Repeat with --path for each that is the job's own, or with --force for all"
        }
    };
    let lines = within_limit(path_lines(set, workspace), door);
    format!(
        "{}:\n{lines}\nNothing was undone. {how}.",
        may_be_others(&set.job.id)
    )
}

/// Says what an undo would do.
pub fn preview(reversal: &Reversal, door: &FrontDoor) -> String {
    let mut repositories = HashSet::new();
    let steps = reversal.changes.iter().filter_map(|change| {
        let (verb, path) = match git_directory_of(&change.path) {
            Some(directory) => (
                "restore",
                repositories.insert(directory).then_some(directory)?,
            ),
            None if change.before.is_some() => ("restore", &*change.path),
            None => ("remove", &*change.path),
        };
        repositories.extend(path.ends_with(".git").then_some(path));
        Some(format!(
            "would {verb} {}",
            shown(path, reversal.workspace())
        ))
    });
    let mut lines = vec![match reversal.changes.is_empty() {
        true => format!("nothing to undo of {}", reversal.job),
        false => within_limit(steps.collect(), door),
    }];
    lines.extend((!reversal.left.is_empty()).then(|| {
        within_limit(
            left_lines(&reversal.left, reversal.workspace()).collect(),
            door,
        )
    }));
    lines.join("\n")
}

/// Says what an undo did. `own_id` is that of its job.
pub fn undone(reversal: &Reversal, undone: &Undone, own_id: &str) -> String {
    let [restored, removed] = [undone.restored, undone.removed].map(count);
    let head = format!(
        "undid {}: {restored} restored, {removed} removed (as job {own_id})",
        reversal.job
    );
    Vec::from_iter(std::iter::once(head).chain(left_lines(&undone.left, reversal.workspace())))
        .join("\n")
}

fn left_lines<P: std::ops::Deref<Target = Path>>(
    left: &[(P, Hindrance)],
    workspace: &Path,
) -> impl Iterator<Item = String> {
    left.iter().map(move |(path, hindrance)| {
        let why = match hindrance {
            Hindrance::ChangedSince => "it has changed since",
            Hindrance::NotKept => "what it held was not kept, so it cannot be brought back",
            Hindrance::Irreplaceable => "what it holds now is not kept, and may be the only copy",
            Hindrance::Open => "a running program has it open",
            Hindrance::BehindLink => "a link stands in its way",
            Hindrance::NotWritable => "it is not writable for a job",
            Hindrance::NotEmpty => "it has changed since, or holds what is not kept",
            Hindrance::Failed(error) => error,
        };
        format!("left alone: {} ({why})", shown(path, workspace))
    })
}

fn within_limit(mut lines: Vec<String>, door: &FrontDoor) -> String {
    if door.audience == Audience::Model && lines.len() > MOST_PATHS {
        let more = lines.split_off(MOST_PATHS).len();
        lines.push(format!(
            "[and {} more; a directory stands for all in it]",
            count(more as u64)
        ));
    }
    lines.join("\n")
}

pub fn shown(path: &Path, workspace: &Path) -> String {
    match path
        .strip_prefix(workspace)
        .unwrap_or(path)
        .to_string_lossy()
    {
        name if name.is_empty() => ".".into(),
        name => visible(&name),
    }
}
