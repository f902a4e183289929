//! Keeps the history of all workspaces within its age and its room, by deleting the oldest.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Scope;
use super::changes::Saved;
use super::contents::{Contents, Hash};
use super::keeper::{self, now_us};
use super::table::{self, Table};

/// This file's time says when upkeep last ran.
const MARKER: &str = "tidied";
const LONGEST_INTERVAL: Duration = Duration::from_secs(3600);
const RECENT_US: u64 = 24 * 3600 * 1_000_000;
const BLOCK_BYTES: u64 = 4096;
/// The disk is measured again each time that this share of the room has been written.
const MEASURING_SHARE: u64 = 32;

#[derive(Default)]
pub struct Upkeep {
    /// This is what all workspaces took at the last measurement, and what we had written by then.
    measured: Option<(u64, u64)>,
    file_bytes: u64,
    /// Upkeep has done what it could since the last measurement.
    has_tried: bool,
}

/// What can be deleted: one of our jobs, or the whole store of a workspace that is not in use.
struct Deletable {
    time_us: u64,
    path: PathBuf,
    bytes: u64,
    jobs: u64,
    /// This is the lock of another workspace's store.
    lock: Option<File>,
}

impl Upkeep {
    pub fn note_file(&mut self, bytes: u64) {
        self.file_bytes += bytes.next_multiple_of(BLOCK_BYTES);
    }

    pub fn is_full(&mut self, scope: &Scope, table: &Table, contents: &Contents) -> bool {
        let (total, written) = (
            scope.config.total_bytes,
            self.file_bytes + table.added + contents.added,
        );
        self.has_tried &= self
            .measured
            .take_if(|(_, then)| written - *then > total / MEASURING_SHARE)
            .is_none();
        let (used, then) = *self
            .measured
            .get_or_insert_with(|| (size_of(&all_stores(scope)), written));
        used + (written - then) > total && !self.has_tried
    }

    /// Spares the job `latest`. It returns how many recent jobs were deleted for lack of room.
    pub fn run_if_due(
        &mut self,
        scope: &Scope,
        table: &mut Table,
        contents: &mut Contents,
        latest: &str,
    ) -> io::Result<u64> {
        let (directory, config) = (scope.directory(), &scope.config);
        let is_full = self.is_full(scope, table, contents);
        let interval = (config.max_age / 8).min(LONGEST_INTERVAL).as_micros() as u64;
        if !is_full && now_us().saturating_sub(time_of(&directory.join(MARKER))) < interval {
            return Ok(0);
        }
        File::create(directory.join(MARKER))?.set_modified(SystemTime::now())?;
        if is_full {
            table.rewrite()?;
        }
        // An undo that was not approved leaves its plan.
        for file in fs::read_dir(&directory)?
            .flatten()
            .filter(|it| it.file_name().as_encoded_bytes().starts_with(b"undo-"))
        {
            if u128::from(now_us().saturating_sub(time_of(&file.path())))
                > LONGEST_INTERVAL.as_micros()
            {
                let _ = fs::remove_file(file.path());
            }
        }

        // A content goes with the last job that needs it. One that has no job here is in use now.
        let saved = Saved::all(&directory);
        let mut last_user: HashMap<Hash, usize> = HashMap::new();
        for (number, job) in saved.iter().enumerate() {
            let changes = job.read().map(|set| set.changes).unwrap_or_default();
            let versions = changes
                .iter()
                .flat_map(|it| it.before.iter().chain(&it.after));
            last_user.extend(versions.filter_map(|it| Some((it.content?, number))));
        }
        let running = table
            .jobs
            .values()
            .flat_map(|job| job.before.values().flatten());
        last_user.extend(
            table
                .paths
                .values()
                .chain(running)
                .filter_map(|it| Some((it.content?, usize::MAX))),
        );
        let own = saved.iter().map(|it| Deletable {
            time_us: it.started_us,
            path: it.path.clone(),
            bytes: size_of(&it.path),
            jobs: 1,
            lock: None,
        });
        let mut deletable = Vec::from_iter(own);
        let mut needed =
            size_of(&all_stores(scope)).saturating_sub(size_of(&directory.join("packs")));
        for (hash, &number) in &last_user {
            let bytes = contents.size_of(hash).unwrap_or_default();
            needed += bytes;
            deletable
                .get_mut(number)
                .into_iter()
                .for_each(|job| job.bytes += bytes);
        }
        let spared = saved.iter().rfind(|job| job.id == latest);
        deletable.retain(|it| spared.is_none_or(|job| job.path != it.path));
        deletable.extend(idle_stores(scope));
        deletable.sort_by_key(|it| it.time_us);

        // The margin holds what the next jobs write.
        let target = if is_full {
            config.total_bytes - config.total_bytes / 8
        } else {
            u64::MAX
        };
        let mut pushed_out = 0;
        for oldest in deletable {
            let age = now_us().saturating_sub(oldest.time_us);
            let is_expired = u128::from(age) > config.max_age.as_micros();
            if is_expired || needed > target {
                let _ = if oldest.lock.is_some() {
                    fs::remove_dir_all(&oldest.path)
                } else {
                    fs::remove_file(&oldest.path)
                };
                needed = needed.saturating_sub(oldest.bytes);
                pushed_out += if !is_expired && age < RECENT_US {
                    oldest.jobs
                } else {
                    0
                };
            }
        }
        let remains = Vec::from_iter(saved.iter().map(|job| job.path.exists()));
        let is_wanted = |hash: &Hash| {
            last_user
                .get(hash)
                .is_some_and(|&number| remains.get(number) != Some(&false))
        };
        contents.retain(is_wanted, if is_full { 16 } else { 4 })?;
        self.measured = None;
        self.has_tried = is_full && self.is_full(scope, table, contents);
        Ok(pushed_out)
    }
}

fn all_stores(scope: &Scope) -> PathBuf {
    scope.store.root().join(super::DIRECTORY)
}

fn idle_stores(scope: &Scope) -> impl Iterator<Item = Deletable> {
    let (own, stores) = (scope.directory(), fs::read_dir(all_stores(scope)));
    stores
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(move |entry| {
            let path = Some(entry.path()).filter(|path| *path != own)?;
            let lock = keeper::try_lock(&path).ok()??;
            let mut running = fs::read_dir(path.join(keeper::RUNNING))
                .into_iter()
                .flatten()
                .flatten();
            let is_in_use =
                running.any(|job| File::open(job.path()).is_ok_and(|it| it.try_lock().is_err()));
            // A store that is just being made has no table yet.
            let time_us =
                time_of(&path.join(table::FILE)).max(time_of(&path.join(keeper::RUNNING)));
            (!is_in_use).then(|| Deletable {
                time_us,
                bytes: size_of(&path),
                jobs: Saved::all(&path).len() as u64,
                lock: Some(lock),
                path,
            })
        })
}

/// Gives 0 for a file that is missing.
fn time_of(path: &Path) -> u64 {
    let since = path.metadata().ok().and_then(|it| {
        it.modified()
            .ok()?
            .duration_since(SystemTime::UNIX_EPOCH)
            .ok()
    });
    since.unwrap_or_default().as_micros() as u64
}

fn size_of(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(entry) if entry.is_dir() => fs::read_dir(path)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| size_of(&it.path()))
            .sum(),
        entry => entry.map_or(0, |file| file.len().next_multiple_of(BLOCK_BYTES)),
    }
}
