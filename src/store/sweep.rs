//! Deletes ended jobs that are too old, and the oldest while all of them take too much room.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::directory::{self, Store};
use super::{ReadError, Record, ledger};
use crate::os;

/// What the smallest file takes on disk.
const BLOCK_BYTES: u64 = 4096;
/// How many sweeps there are, on average, while the whole quota is written once.
const SWEEPS_PER_QUOTA: u64 = 64;
const LONGEST_INTERVAL: Duration = Duration::from_secs(3600);

/// How much room one round of deletions makes on a full disk.
const ROOM_BYTES: u64 = 16 << 20;
/// A job that is both small and recent is worth more than the room that it takes.
const SMALL_JOB_BYTES: u64 = 32 << 10;
const RECENT: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Quota {
    pub job_bytes: u64,
    pub total_bytes: u64,
    pub max_age: Duration,
}

struct Stored {
    id: String,
    bytes: u64,
    age: Duration,
}

impl Store {
    /// Says whether to sweep after a job that wrote `bytes`. Chance in proportion to size stands in
    /// for a running total, which every supervisor would have to lock.
    pub fn is_sweep_due(&self, quota: &Quota, bytes: u64) -> bool {
        let stride = (quota.total_bytes / SWEEPS_PER_QUOTA).max(1);
        let interval = (quota.max_age / 8).min(LONGEST_INTERVAL);
        let since_last = fs::metadata(self.sweep_marker()).map(|marker| age(&marker));
        fastrand::u64(..stride) < bytes + 3 * BLOCK_BYTES
            || !since_last.is_ok_and(|since_last| since_last < interval)
    }

    /// Spares live jobs, those of a newer oarlock, and `latest`, which its caller is about to read.
    pub fn sweep(&self, quota: &Quota, latest: &str) -> io::Result<()> {
        let marker = File::create(self.sweep_marker())?;
        marker.set_modified(SystemTime::now())?;
        os::lock(&marker)?;

        let jobs = self.oldest_first();
        let mut total: u64 = jobs.iter().map(|job| job.bytes).sum();
        // The margin holds what is written before the next sweep.
        let target = quota.total_bytes - quota.total_bytes / 8;
        for job in jobs {
            let is_due = total > target || job.age > quota.max_age;
            // A newer oarlock's job must not push our own jobs out.
            if is_due && (self.is_newer(&job.id) || (job.id != latest && self.delete(&job.id))) {
                total -= job.bytes;
            }
        }
        for name in directory::names_in(&self.indexes_dir()) {
            let _ = trim_index(&self.indexes_dir().join(name), quota.max_age);
        }
        Ok(())
    }

    /// Deletes the oldest ended jobs, for a disk that is full. Returns false if none could go.
    pub fn make_room(&self) -> bool {
        let mut freed = 0;
        for job in self.oldest_first() {
            let is_worth_it = job.bytes >= SMALL_JOB_BYTES || job.age >= RECENT;
            if freed < ROOM_BYTES && is_worth_it && !self.is_newer(&job.id) && self.delete(&job.id)
            {
                freed += job.bytes;
            }
        }
        freed > 0
    }

    fn oldest_first(&self) -> Vec<Stored> {
        let ids = directory::names_in(&self.jobs_dir());
        let mut jobs: Vec<Stored> = ids.into_iter().map(|id| self.measure(id)).collect();
        jobs.sort_by_key(|job| std::cmp::Reverse(job.age));
        jobs
    }

    /// We cannot tell whether a newer oarlock's job still runs.
    fn is_newer(&self, id: &str) -> bool {
        matches!(Record::read(&self.job_dir(id)), Err(ReadError::Newer(_)))
    }

    /// Deletes a job unless its supervisor still answers.
    fn delete(&self, id: &str) -> bool {
        os::connect(&self.socket(id)).is_err_and(|it| !os::lacks_descriptors(&it)) && {
            let _ = fs::remove_file(self.socket(id));
            fs::remove_dir_all(self.job_dir(id)).is_ok()
        }
    }

    fn measure(&self, id: String) -> Stored {
        let dir = self.job_dir(&id);
        let entries = fs::read_dir(&dir).into_iter().flatten().flatten();
        let own = fs::metadata(&dir).ok();
        let blocks = |file: &fs::Metadata| file.len().next_multiple_of(BLOCK_BYTES);
        let (mut bytes, mut ages) = (own.as_ref().map_or(0, blocks), Vec::new());
        for entry in entries {
            let Ok(file) = entry.metadata() else { continue };
            bytes += blocks(&file);
            // Reading a job writes its ledger, and must not put off its expiry.
            if entry.file_name() != ledger::NAME {
                ages.push(age(&file));
            }
        }
        let newest = ages.into_iter().min().or(own.as_ref().map(age));
        Stored {
            id,
            bytes,
            age: newest.unwrap_or(Duration::MAX),
        }
    }

    fn sweep_marker(&self) -> PathBuf {
        self.root.join("swept")
    }
}

fn trim_index(index: &Path, max_age: Duration) -> io::Result<()> {
    let file = fs::metadata(index)?;
    if age(&file) > max_age * 2 {
        fs::remove_file(index)
    } else if file.len() > 64 * directory::RECENT_BYTES {
        fs::write(index, directory::last_lines(index)?)
    } else {
        Ok(())
    }
}

fn age(file: &fs::Metadata) -> Duration {
    let age = file.modified().ok().and_then(|time| time.elapsed().ok());
    age.unwrap_or_default()
}
