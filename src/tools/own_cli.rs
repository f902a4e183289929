//! Steps for tools that run no command. A graph must be able to finish without the server, so such
//! a step calls the matching subcommand of our own binary.

use std::env;
use std::path::Path;

use super::arguments::ArgumentError;
use crate::config::Config;
use crate::engine::{Action, Step};

/// `words` are the subcommand and its options; `id` is the job that it is about.
pub(super) fn step(
    config: &Config,
    words: Vec<String>,
    id: Option<String>,
) -> Result<Step, ArgumentError> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let binary = env::current_exe().map_err(ArgumentError::OwnPath)?;
    let mut program = vec![text(&binary)];

    program.extend(words);
    program.push("--as-tool".to_owned());
    // The step may run in a subdirectory, and with another environment than ours.
    program.push(format!("--workspace={}", text(&config.workspace)));
    program.extend(id.into_iter().flat_map(|id| ["--".to_owned(), id]));
    let mut step = Step::new(Action::Program(program));
    step.is_own = true;
    if let Some(state_home) = config.state_dir.parent() {
        step.env
            .push(("XDG_STATE_HOME".to_owned(), text(state_home)));
    }
    // Jobs are kept under it when the state directory cannot be written.
    let tmpdir = env::var("TMPDIR").unwrap_or_default();
    step.env.push(("TMPDIR".to_owned(), tmpdir));
    Ok(step)
}
