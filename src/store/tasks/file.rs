//! One task on disk: a heading, then a JSON line for each state, of which the last whole one counts.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Task, TaskStoreError, failed_at};
use crate::os;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Heading {
    version: u64,
    job: Option<String>,
}

/// No other thread or process reads or changes the task while this value exists.
pub struct TaskFile {
    pub task: Task,
    path: PathBuf,
    file: File,
    /// The last whole line ends at this offset.
    end: u64,
}

impl TaskFile {
    pub(super) fn create(path: &Path, task: &Task) -> io::Result<()> {
        let heading = Heading {
            version: VERSION,
            job: task.job.clone(),
        };
        let mut file = os::private_file().create_new(true).write(true).open(path)?;
        file.write_all(&[line(&heading)?, line(task)?].concat())?;
        file.sync_data()
    }

    pub(super) fn open(path: PathBuf, id: &str) -> Result<Option<Self>, TaskStoreError> {
        if !path.is_file() {
            return Ok(None);
        }
        let (file, text) = match lock_and_read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(failed_at(&path))?,
        };
        let end = memchr::memrchr(b'\n', &text).map_or(0, |at| at + 1);
        Ok(parse(&text[..end], &path, id)?.map(|task| Self {
            task,
            path,
            file,
            end: end as u64,
        }))
    }

    /// Appends the task as it now is, in place of any torn line.
    pub fn save(&mut self) -> Result<(), TaskStoreError> {
        let mut append = || {
            let line = line(&self.task)?;
            self.file.set_len(self.end)?;
            self.file.seek(SeekFrom::Start(self.end))?;
            self.file.write_all(&line)?;
            self.end += line.len() as u64;
            self.file.sync_data()
        };
        append().map_err(failed_at(&self.path))
    }

    pub fn delete(self) -> Result<(), TaskStoreError> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(failed_at(&self.path)(error)),
            _ => Ok(()),
        }
    }
}

fn line(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}

fn lock_and_read(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let mut file = File::options().read(true).write(true).open(path)?;
    os::lock(&file)?;
    let mut text = Vec::new();
    file.read_to_end(&mut text)?;
    Ok((file, text))
}

/// Gives `None` if the first state was never written whole, in which case no client has the id.
fn parse(text: &[u8], path: &Path, id: &str) -> Result<Option<Task>, TaskStoreError> {
    let damaged = |problem: String| TaskStoreError::Damaged {
        path: path.to_owned(),
        problem,
    };
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let lines = text.split(|&byte| byte == b'\n');
    let mut lines = lines
        .filter(|line| !line.trim_ascii().is_empty())
        .peekable();
    let heading = lines
        .peek()
        .and_then(|line| serde_json::from_slice::<Heading>(line).ok());
    if let Some(Heading { version, .. }) = heading {
        if version > VERSION {
            let path = path.to_owned();
            return Err(TaskStoreError::Newer { path, version });
        }
        lines.next();
    }
    let Some(last) = lines.next_back() else {
        return Ok(None);
    };
    let mut task: Task = serde_json::from_slice(last)
        .map_err(|error| damaged(format!("its last line is not a task ({error})")))?;
    if task.task_id != id {
        return Err(damaged("it holds a task of another name".into()));
    }
    if !task.is_consistent() {
        return Err(damaged("its status does not fit its result".into()));
    }
    task.job = heading.and_then(|heading| heading.job);
    Ok(Some(task))
}
