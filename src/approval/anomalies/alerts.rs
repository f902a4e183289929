//! Turns one job's refused calls into alerts, at a bounded rate. `docs/formats.md` has the format.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::os;
use crate::supervisor::wire::Plan;

const VERSION: u32 = 1;
const FILE_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub struct Alerts {
    denied: LastMinute,
    total: LastMinute,
    raised: LastMinute,
    last_raised: HashMap<(&'static str, Option<&'static str>), Instant>,
}

/// The tally counts by the second, so a flood takes no more room than a trickle.
#[derive(Default)]
struct LastMinute(VecDeque<(Instant, u32)>);

impl Alerts {
    /// Returns true if the job has passed the rate of denied calls.
    pub fn count(
        &mut self,
        plan: &Plan,
        step: usize,
        call: &'static str,
        is_expected: bool,
    ) -> bool {
        let (settings, now) = (&plan.anomalies, Instant::now());
        let denied = self.denied.add(now, u32::from(!is_expected));
        let total = self.total.add(now, 1);
        let is_past_rate = denied > settings.max_denied_events_per_minute;
        let alerts = [
            (
                "unknown_syscall",
                Some(call),
                !is_expected && settings.alert_on_unknown_syscall,
            ),
            (
                "denied_syscall",
                Some(call),
                !is_expected && settings.strict_mode,
            ),
            ("denied_rate_exceeded", None, is_past_rate),
            (
                "event_rate_exceeded",
                None,
                total > settings.max_total_events_per_minute,
            ),
        ];
        let cooldown = Duration::from_secs(settings.alert_cooldown_secs);
        for (kind, syscall, is_due) in alerts {
            let last = self.last_raised.get(&(kind, syscall));
            if !is_due
                || last.is_some_and(|&last| now - last < cooldown)
                || self.raised.add(now, 0) >= settings.max_alerts_per_minute
            {
                continue;
            }
            self.raised.add(now, 1);
            self.last_raised.insert((kind, syscall), now);
            let sample = format!("the sandbox refused {call}");
            super::audit(plan, step, kind, &sample);
            let line = serde_json::json!({
                "version": VERSION,
                "timestamp": timestamp(),
                "kind": kind,
                "command": plan.steps[step].summary,
                "syscall": syscall,
                "denied_events_last_minute": denied,
                "total_events_last_minute": total,
                "sample": sample,
            });
            // The audit log has the alert even if this one cannot be written.
            let _ = append(
                &plan.store.root().join(&settings.log_path),
                &format!("{line}\n"),
            );
        }
        is_past_rate
    }
}

impl LastMinute {
    /// Gives the new sum.
    fn add(&mut self, now: Instant, count: u32) -> u32 {
        self.0.retain(|&(at, _)| (now - at).as_secs() < 60);
        match self.0.back_mut() {
            Some((at, sum)) if (now - *at).as_secs() < 1 => *sum += count,
            _ => self.0.push_back((now, count)),
        }
        self.0.iter().map(|&(_, count)| count).sum()
    }
}

fn timestamp() -> String {
    let seconds = std::time::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs();
    Timestamp::from_second(seconds as i64)
        .unwrap_or_default()
        .to_string()
}

fn append(path: &Path, line: &str) -> io::Result<()> {
    match path.symlink_metadata() {
        // A job may have put a link or a pipe there.
        Ok(file) if !file.is_file() => return Err(io::ErrorKind::InvalidInput.into()),
        Ok(file) if file.len() >= FILE_BYTES => fs::rename(path, path.with_added_extension("1"))?,
        Ok(_) => {}
        Err(_) => path.parent().map_or(Ok(()), os::create_private_dir)?,
    }
    os::append_within_limit(
        &os::private_file().append(true).open(path)?,
        line.as_bytes(),
    )
}
