//! A job's changes as a unified diff, with secrets masked.

use std::time::Duration;

use similar::TextDiff;

use super::history::shown;
use crate::engine::{Cause, Engine, Error};
use crate::history::{ChangeSet, Contents, Listed, Version};
use crate::os::Access;
use crate::store::mask::secrets_in;

const MOST_BYTES: u64 = 4 << 20;
/// After this long on one file, its diff is still right but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// Gives one file's diff at a time. Directories and git's own files have none.
pub fn of<'a>(
    engine: &'a Engine,
    set: &'a ChangeSet,
) -> Result<impl Iterator<Item = String> + 'a, Error> {
    let contents = Contents::open(&engine.history().map_err(Cause::History)?.directory());
    let text = move |version: &Option<Version>| {
        let Some(version) = version.as_ref().filter(|it| !it.is_directory()) else {
            return Ok(String::new());
        };
        if version.bytes > MOST_BYTES {
            return Err("too large to show");
        }
        let bytes = version
            .content
            .and_then(|hash| contents.read(&hash, MOST_BYTES))
            .ok_or("not kept")?;
        // All of it is masked first, since a hunk may begin inside a private key.
        (!bytes.contains(&0))
            .then(|| masked(engine, &String::from_utf8_lossy(&bytes)))
            .ok_or("binary")
    };
    Ok(set
        .listed()
        .into_iter()
        .filter_map(move |Listed { path, change, .. }| {
            let change = change.filter(|it| !it.is_directory())?;
            let name = shown(path, &engine.config().workspace);
            let side = |side: &str, version: &Option<Version>| {
                version
                    .as_ref()
                    .map_or("/dev/null".into(), |_| format!("{side}/{name}"))
            };
            let head = format!(
                "--- {}\n+++ {}\n",
                side("a", &change.before),
                side("b", &change.after)
            );
            let is_hidden = engine
                .sandbox()
                .is_some_and(|it| it.layout.base.access(path) == Access::Hidden);
            let modes = change
                .before
                .as_ref()
                .zip(change.after.as_ref())
                .map(|(old, new)| (old.mode, new.mode));
            let body = match (text(&change.before), text(&change.after), modes) {
                _ if is_hidden => "[hidden]\n".into(),
                (Err(why), ..) | (_, Err(why), _) => format!("[{why}]\n"),
                (Ok(old), Ok(new), _) if old != new => TextDiff::configure()
                    .timeout(DIFF_TIME)
                    .diff_lines(&old, &new)
                    .unified_diff()
                    .to_string(),
                (.., Some((old, new))) if old != new => format!("[mode {old:o} became {new:o}]\n"),
                (.., Some(_)) => "[differs only in what is masked, or in its owner]\n".into(),
                (.., None) => "[empty]\n".into(),
            };
            Some(head + &body)
        }))
}

/// Also masks what the file itself gives to a secret variable, as a `.env` does.
fn masked(engine: &Engine, text: &str) -> String {
    let is_variable = |name: &str| {
        name.bytes()
            .all(|it| it.is_ascii_alphanumeric() || it == b'_')
    };
    // In source code, `let token = next()` gives no secret.
    let sets_variable = |line: &&str| {
        let line = line.trim_start_matches('\u{feff}').trim_start();
        let assignment = line.strip_prefix("export ").unwrap_or(line).split_once('=');
        assignment.is_some_and(|(name, _)| is_variable(name))
    };
    let assignments = text.lines().filter(sets_variable).flat_map(secrets_in);
    engine.secrets().with(assignments).mask(text)
}
