//! `read_file` and `list_files`: a model's look at the workspace, with no shell.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use super::{Call, CallError, Description, JsonObject, Registry, Reply, Tool, nearest};
use crate::config::Config;
use crate::engine::{Engine, Step};
use crate::os;
use crate::policy::paths;

const MOST_FILE_BYTES: u64 = 16 << 20;

const PATH: Parameter = Parameter {
    name: "path",
    kind: ValueType::Text,
    help: "Path, relative to the workspace",
    guesses: &["file", "file_path", "filename", "dir", "directory"],
};
const START_LINE: Parameter = Parameter {
    name: "start_line",
    kind: ValueType::Count,
    help: "First line to show, from 1",
    guesses: &["start", "from", "offset", "line"],
};

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("it leads outside the workspace")]
    Outside,
    #[error("it is hidden. The user can allow hidden paths with --hidden")]
    Hidden,
    #[error("it may hold credentials")]
    Credentials,
    #[error("it is not a regular file. `list_files` lists a directory")]
    NotAFile,
    #[error("it is not a directory. `read_file` reads a file")]
    NotADirectory,
    #[error("it has more than {MOST_FILE_BYTES} bytes")]
    TooLarge,
    #[error("it is not text")]
    Binary,
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Clone, Copy)]
enum FileTool {
    Read,
    List,
}

impl Registry {
    /// Adds the file tools. A declared tool keeps a name that it has taken.
    pub fn add_file_tools(&mut self) {
        for tool in [FileTool::Read, FileTool::List] {
            if self.find(tool.name()).is_err() {
                self.tools.push(Box::new(tool));
            }
        }
    }
}

impl Tool for FileTool {
    fn name(&self) -> &str {
        match self {
            Self::Read => "read_file",
            Self::List => "list_files",
        }
    }

    fn describe(&self, _: &Config) -> Description {
        let (summary, required): (_, &[_]) = match self {
            Self::Read => ("Read a text file in the workspace.", &[&PATH]),
            Self::List => (
                "List the workspace, or a directory in it. A directory's name ends with a slash.",
                &[],
            ),
        };
        Description {
            summary: summary.to_owned(),
            input_schema: arguments::schema(&[&PATH, &START_LINE], required),
            output_schema: None,
            is_read_only: true,
        }
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        let mut arguments = Arguments::new(arguments, &[&PATH, &START_LINE])?;
        let path = match self {
            Self::Read => arguments.required_text(&PATH)?,
            Self::List => arguments.text(&PATH)?.unwrap_or_else(|| ".".to_owned()),
        };
        let first = arguments.count(&START_LINE)?.unwrap_or(1).max(1);
        let reach = Reach::of(call.engine);
        let text = match self {
            Self::Read => reach.read(&path),
            Self::List => reach.list(&path),
        };
        Ok(match text {
            // All of it is masked first, since a page may begin inside a private key.
            Ok(text) => Reply::text(page(
                &call.engine.secrets().mask(&text),
                usize::try_from(first).unwrap_or(usize::MAX),
                call.engine.config().view.data_chars,
            )),
            Err(problem) => {
                Reply::error(format!("cannot read {}: {problem}", nearest::quote(&path)))
            }
        })
    }

    fn as_step(&self, _: &Config, _: JsonObject) -> Result<Step, ArgumentError> {
        Err(PATH.invalid("cannot be read in a step; call this tool by itself"))
    }
}

/// What the file tools may see.
struct Reach<'a> {
    config: &'a Config,
    unreadable: Vec<PathBuf>,
}

impl<'a> Reach<'a> {
    fn of(engine: &'a Engine) -> Self {
        Self {
            config: engine.config(),
            unreadable: engine.unreadable_places(),
        }
    }

    /// Gives a real path relative to the workspace, if it may be seen.
    fn within_reach<'p>(&self, real: &'p Path) -> Result<&'p Path, Problem> {
        let inside = real.strip_prefix(&self.config.workspace);
        let inside = inside.map_err(|_| Problem::Outside)?;
        let is_hidden = (inside.iter()).any(|name| name.as_encoded_bytes().starts_with(b"."));
        if self.unreadable.iter().any(|place| real.starts_with(place)) {
            Err(Problem::Credentials)
        } else if is_hidden && !self.config.ask.reads_hidden {
            Err(Problem::Hidden)
        } else {
            Ok(inside)
        }
    }

    fn open(&self, path: &str) -> Result<(File, PathBuf), Problem> {
        let real = paths::resolve(&self.config.workspace, path);
        let file = os::open_below(&self.config.workspace, self.within_reach(&real)?)?;
        Ok((file, real))
    }

    fn read(&self, path: &str) -> Result<String, Problem> {
        let (file, _) = self.open(path)?;
        if !file.metadata()?.is_file() {
            return Err(Problem::NotAFile);
        }
        let mut bytes = Vec::new();
        if file.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_FILE_BYTES {
            return Err(Problem::TooLarge);
        }
        if bytes.contains(&0) {
            return Err(Problem::Binary);
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn list(&self, path: &str) -> Result<String, Problem> {
        let (directory, real) = self.open(path)?;
        if !directory.metadata()?.is_dir() {
            return Err(Problem::NotADirectory);
        }
        let mut entries = os::entries(&directory)?;
        let all = entries.len();
        entries.retain(|(name, _)| self.within_reach(&real.join(name)).is_ok());
        entries.sort();
        let mut text = String::new();
        for (name, is_directory) in &entries {
            text += &crate::store::visible(&name.to_string_lossy());
            text += if *is_directory { "/\n" } else { "\n" };
        }
        if all > entries.len() {
            text += &format!("[{} hidden, and not listed]\n", all - entries.len());
        }
        Ok(text)
    }
}

/// Gives the lines from `first` on that fit in `limit` characters, and how to get the rest.
fn page(text: &str, first: usize, limit: usize) -> String {
    let lines = || text.split_inclusive('\n');
    let total = lines().count();
    if first > total.max(1) {
        return format!("[there are only {total} lines]");
    }
    let (mut shown, mut room, mut next) = (String::new(), limit, first);
    for line in lines().skip(first - 1) {
        let length = line.chars().count();
        if length > room && next > first {
            break;
        }
        shown.extend(line.chars().take(room));
        if length > room {
            shown += &format!(
                "\n[line {next} is cut: {} more characters]\n",
                length - room
            );
        }
        room = room.saturating_sub(length);
        next += 1;
    }
    if next <= total {
        shown += &format!(
            "[lines {first}-{} of {total} · go on with start_line={next}]",
            next - 1
        );
    }
    shown
}
