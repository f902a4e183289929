//! The policy in force: the user's files, read again when they change, and the rules that last for now.

mod error;
mod files;
mod save;
mod stamp;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use error::PolicyError;
pub use files::Loaded;
use stamp::Stamp;

use super::Config;
use crate::policy::Policy;
use crate::policy::rules::Rule;

const KEPT_PLACE: &str = "an approval that lasts until the server ends";

#[derive(Default)]
pub struct Policies(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    /// The stamps are those of the directory and of each file that the policy was made from.
    current: Option<(Arc<Policy>, Vec<Stamp>)>,
    kept: Vec<Rule>,
}

impl Policies {
    /// Reads the files again if one has changed. While one is broken, there is no policy.
    pub fn in_force(&self, config: &Config) -> Result<Arc<Policy>, PolicyError> {
        let mut cache = self.lock();
        if let Some((policy, stamps)) = &cache.current
            && stamps.iter().all(Stamp::holds)
        {
            return Ok(Arc::clone(policy));
        }
        cache.current = None;
        let (policy, stamps) = load(config, &cache.kept)?;
        let policy = Arc::new(policy);
        cache.current = Some((Arc::clone(&policy), stamps));
        Ok(policy)
    }

    /// Adds a rule to the user's files, in force from the next call on, and returns `FILE:LINE`.
    pub fn save_rule(&self, config: &Config, line: &str) -> Result<String, PolicyError> {
        let place = save::save(config, &one_rule(line)?)?;
        self.lock().current = None;
        Ok(place)
    }

    /// Says why these rules could not be saved, where that is known without writing.
    pub fn obstacle(&self, config: &Config, lines: &[String]) -> Option<PolicyError> {
        (lines.iter()).find_map(|line| {
            one_rule(line)
                .and_then(|it| save::prepare(config, &it))
                .err()
        })
    }

    /// Adds a rule after all others, for as long as this value lasts.
    pub fn keep_rule(&self, line: &str) -> Result<(), PolicyError> {
        let rule = one_rule(line)?;
        let mut cache = self.lock();
        cache.kept.retain(|kept| kept.text != rule.text);
        cache.kept.push(rule);
        cache.current = None;
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Cache> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads and tests every policy file. The active ones come first, in order.
pub fn read_all(config: &Config) -> Result<Vec<Loaded>, PolicyError> {
    files::load(config, &files::list(config)?)
}

fn load(config: &Config, kept: &[Rule]) -> Result<(Policy, Vec<Stamp>), PolicyError> {
    let mut stamps = vec![Stamp::take(&config.policies.directory)];
    let listing = files::list(config)?;
    stamps.extend(listing.values().map(|path| Stamp::take(path)));
    let loaded = files::load(config, &listing)?;
    let active = loaded.into_iter().filter(|policy| policy.is_active);
    let saved = active.flat_map(|policy| policy.file.rules);
    let policy = Policy {
        settings: config.judging.clone(),
        rules: saved.chain(kept.iter().cloned()).collect(),
    };
    Ok((policy, stamps))
}

fn one_rule(line: &str) -> Result<Rule, PolicyError> {
    if line.contains(['\n', '\r']) {
        return Err(PolicyError::SeveralLines);
    }
    Ok(Rule::parse(line, KEPT_PLACE.into())?)
}
