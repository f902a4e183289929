//! Warns of rules that load but do not do what was meant. No exit status depends on it.

use super::print;
use crate::config::{Config, policy_files};
use crate::policy::rules::intent::Intent;
use crate::store::visible;

/// A policy that cannot be read is an error for others to report.
pub(super) fn of_active(config: &Config) {
    let all = policy_files::read_all(config).unwrap_or_default();
    all.iter()
        .filter(|it| it.is_active)
        .for_each(|it| of_file(config, it));
}

pub(super) fn of_file(config: &Config, policy: &policy_files::Loaded) {
    for (rule, intent) in policy.file.doubts(&config.workspace) {
        warn(
            &rule.place,
            &format!("`{}` may not match what you mean", rule.text),
            &intent,
        );
    }
    for (line, intent) in &policy.file.would_be_tests {
        warn(
            &format!("{}:{line}", policy.path.display()),
            "this is no test",
            intent,
        );
    }
}

fn warn(place: &str, what: &str, Intent { causes, line }: &Intent) {
    let causes = causes.join(", and ");
    print::note(&visible(&format!(
        "oarlock: warning: {place}: {what}: {causes}. Write: {line}"
    )));
}
