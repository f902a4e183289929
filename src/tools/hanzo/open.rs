//! `open`: hands a web URL or a file to the desktop's opener.

use std::path::{Path, PathBuf};
use std::time::Duration;

use url::Url;

use crate::config::{self, Config};
use crate::engine::{Action, Request, State, Step, Work};
use crate::os::{OPENER, RealPath};
use crate::tools::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use crate::tools::{Call, CallError, Description, JsonObject, Reply, Tool};

/// Some openers stay for as long as the viewer does.
const PATIENCE: Duration = Duration::from_secs(5);

const PATH: Parameter = Parameter {
    name: "path",
    kind: ValueType::Text,
    help: "An http or https URL, or an existing file or directory",
    guesses: &["url", "uri", "file", "target"],
};

pub struct Open;

impl Tool for Open {
    fn name(&self) -> &str {
        "open"
    }

    fn describe(&self, _: &Config) -> Description {
        Description {
            summary: "Show a web page or a file to the user, in its default application."
                .to_owned(),
            input_schema: arguments::schema(&[&PATH], &[&PATH]),
            output_schema: None,
            is_read_only: false,
        }
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        let given = Arguments::new(arguments, &[&PATH])?.required_text(&PATH)?;
        let target = read_target(given.trim(), &call.engine.config().workspace)?;
        let words = OPENER
            .iter()
            .map(|&word| word.to_owned())
            .chain([target.clone()]);
        let request = Request {
            work: Work::Single(Action::Program(words.collect())),
            is_opener: true,
            ..Request::default()
        };
        let outcome = call.run(&request, Some(PATIENCE))?;
        let mut reply = Reply::first(&outcome);
        if outcome.state == State::Exited && outcome.text().is_empty() {
            reply.text = format!("Opened {target}");
        }
        Ok(reply)
    }

    fn as_step(&self, _: &Config, _: JsonObject) -> Result<Step, ArgumentError> {
        Err(PATH.invalid(
            "cannot be opened inside a step, since an earlier step could change the file after it \
             was judged; call `open` itself",
        ))
    }
}

/// Gives a web URL or a real, absolute path. No opener takes either for an option.
fn read_target(given: &str, workspace: &Path) -> Result<String, ArgumentError> {
    if given.is_empty() || given.starts_with('-') || given.contains(char::is_control) {
        return Err(PATH.invalid(
            "must be a URL or a path, with no control character and no `-` at its start",
        ));
    }
    let local = workspace.join(config::from_home(Path::new(given)));
    let path = match Url::parse(given) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => return Ok(url.into()),
        Ok(url) if url.scheme() == "file" => (url.to_file_path())
            .map_err(|()| PATH.invalid("is a file URL of another machine; give a local path"))?,
        Ok(_) if !local.exists() => {
            return Err(PATH.invalid(
                "has a URL scheme that could start any program; give an http or https URL, or a file",
            ));
        }
        _ => local,
    };
    real_path(path)
}

fn real_path(path: PathBuf) -> Result<String, ArgumentError> {
    let real = path.real_path().map_err(|error| {
        PATH.invalid(format!(
            "is neither an http or https URL nor a file that can be opened: {error}"
        ))
    })?;
    if !real.is_file() && !real.is_dir() {
        return Err(PATH.invalid("is a device, pipe or socket; give a file or directory"));
    }
    let text = real.into_os_string().into_string();
    text.map_err(|_| PATH.invalid("leads to a path that is not UTF-8; rename the file"))
}
