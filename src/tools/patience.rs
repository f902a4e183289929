//! How long a call may wait. A host that gives up on a call cancels it, which stops its command.

use std::time::{Duration, Instant};

use crate::config::Config;
use crate::engine::Wait;

/// A job that will not end by itself is waited for this long, unless the call says otherwise.
const FOR_SERVERS: Duration = Duration::from_secs(30);
/// A ready line that was guessed wrong never comes, and its server may be a container's.
const FOR_A_PATTERN: Duration = Duration::from_secs(120);
/// The reply is sent this long before the host's limit, or a sixth of the limit if that is less.
const MARGIN: Duration = Duration::from_secs(15);
/// However long its approval took, a command gets this long.
const LEAST: Duration = Duration::from_secs(1);

/// The default is for a client whose limit is not known.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patience {
    deadline: Option<Instant>,
}

impl Patience {
    /// The call arrives now, from a host that gives it `limit`.
    pub fn new(limit: Option<Duration>) -> Self {
        let usable = limit.map(|limit| limit - MARGIN.min(limit / 6));
        Self {
            deadline: usable.and_then(|it| Instant::now().checked_add(it)),
        }
    }

    fn left(self) -> Option<Duration> {
        let left = |at: Instant| at.saturating_duration_since(Instant::now()).max(LEAST);
        self.deadline.map(left)
    }

    /// Shortens a wait to what the host allows. `None` is a wait with no end.
    pub fn at_most(self, limit: Option<Duration>) -> Option<Duration> {
        limit.into_iter().chain(self.left()).min()
    }

    /// Gives the wait of a call that asks for `given`, or leaves it to us.
    pub fn wait(
        self,
        given: Option<Duration>,
        has_pattern: bool,
        config: &Config,
    ) -> Wait<'static> {
        // On Windows we cannot tell a server from a slow build.
        let follows_host = !config.jobs.is_wait_set && !cfg!(windows);
        let usual = self.left().filter(|_| follows_host);
        let usual = usual.map(|it| {
            if has_pattern {
                it.min(FOR_A_PATTERN)
            } else {
                it
            }
        });
        Wait {
            limit: self.at_most(given.or(usual).or(Some(config.jobs.wait))),
            limit_for_servers: given.is_none().then_some(FOR_SERVERS),
            ..Wait::default()
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_wait_follows_the_host_then_the_setting_and_never_passes_the_host_s_limit() {
        let mut config = Config::defaults("/w".into(), "/s".into(), "/c".into());
        let seconds = |config: &Config, host: Option<u64>, given: Option<u64>| {
            let patience = Patience::new(host.map(Duration::from_secs));
            let wait = patience.wait(given.map(Duration::from_secs), false, config);
            // Rounded up to five seconds, so that the time that this test takes does not count.
            (wait.limit.unwrap().as_secs_f64() / 5.0).ceil() as u64 * 5
        };
        assert_eq!(seconds(&config, None, None), 30);
        assert_eq!(seconds(&config, None, Some(900)), 900);
        assert_eq!(seconds(&config, Some(300), None), 285);
        assert_eq!(seconds(&config, Some(60), Some(900)), 50);
        (config.jobs.wait, config.jobs.is_wait_set) = (Duration::from_secs(100), true);
        assert_eq!(seconds(&config, Some(300), None), 100);
        assert_eq!(seconds(&config, Some(60), None), 50);
    }
}
