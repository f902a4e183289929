//! `oarlock changes [ID]`: what a job did to the workspace, or which jobs did anything.

use std::path::Path;
use std::process::ExitCode;

use serde_json::{Value, json};

use super::{Failure, print};
use crate::engine::Engine;
use crate::history::{ChangeSet, JobFacts, Listed, Shape};
use crate::reply::{diff, history};
use crate::store::ChangeCounts;

const MOST_JOBS: usize = 20;

const EXAMPLES: &str = "\
Examples:
  oarlock changes                      The latest jobs that changed anything
  oarlock changes cmd_7f3k2a           The paths that this one changed
  oarlock changes cmd_7f3k2a --diff    Its edits, with secrets masked";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A job's id
    #[arg(value_parser = super::job_id::parser())]
    id: Option<String>,

    /// Show the edits as a unified diff. Without an id, those of the latest job
    #[arg(long)]
    diff: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let latest = match (&args.id, engine.history()) {
        (Some(_), _) => Vec::new(),
        (None, Ok(_)) => engine.latest_changes(MOST_JOBS)?,
        (None, Err(obstacle)) => {
            print::note(&format!(
                "[no history is kept: {}]",
                history::obstacle(&obstacle)
            ));
            Vec::new()
        }
    };
    let to_diff = latest.first().filter(|_| args.diff).map(|(job, _)| &job.id);
    match args.id.as_ref().or(to_diff) {
        Some(id) => show(engine, id, args)?,
        None if args.json => {
            let jobs = Vec::from_iter(latest.iter().map(|(job, counts)| job_object(job, counts)));
            print::output(format!("{}\n", json!({"jobs": jobs})))?;
        }
        None if latest.is_empty() => print::note(&format!("[{}]", history::no_changes(None))),
        None => print::lines(
            &Vec::from_iter(
                latest
                    .iter()
                    .map(|(job, counts)| history::job_line(job, counts)),
            )
            .join("\n"),
        )?,
    }
    Ok(ExitCode::SUCCESS)
}

fn show(engine: &Engine, id: &str, args: &Args) -> Result<(), Failure> {
    let workspace = &engine.config().workspace;
    let Some(set) = engine.changes(id)? else {
        print::note(&format!("[{}]", history::no_changes(Some(id))));
        let empty = json!({"id": id, "changes": ChangeCounts::default(), "paths": []});
        return if args.json {
            print::output(format!("{empty}\n"))
        } else {
            Ok(())
        };
    };
    if args.json {
        let mut object = with_paths(&set, workspace);
        if args.diff {
            object["diff"] = String::from_iter(diff::of(engine, &set)?).into();
        }
        return print::output(format!("{object}\n"));
    }
    match args.diff {
        true => diff::of(engine, &set)?.try_for_each(|text| print::code(&text))?,
        false => print::lines(&history::path_lines(&set, workspace).join("\n"))?,
    }
    if set.job.is_shared {
        print::note(&format!("[{}]", history::may_be_others(id)));
    }
    Ok(())
}

fn job_object(job: &JobFacts, counts: &ChangeCounts) -> Value {
    json!({"id": job.id, "command": job.command, "started_ms": job.started_us / 1000, "shared": job.is_shared, "changes": counts})
}

fn with_paths(set: &ChangeSet, workspace: &Path) -> Value {
    let path_object = |it: Listed<'_>| {
        let version = it
            .change
            .and_then(|it| it.after.as_ref().or(it.before.as_ref()));
        let type_name = match version.map(|version| version.shape) {
            Some(Shape::File) => "file",
            Some(Shape::Link) => "link",
            Some(Shape::Directory | Shape::Skipped) => "directory",
            None => "repository",
        };
        let path = it
            .path
            .strip_prefix(workspace)
            .unwrap_or(it.path)
            .to_string_lossy();
        json!({"path": path, "change": it.effect, "type": type_name, "kept": it.is_kept()})
    };
    let mut object = job_object(&set.job, &set.counts());
    object["paths"] = set.listed().into_iter().map(path_object).collect();
    object
}
