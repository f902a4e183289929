//! What a porter needs to run a program on a job's bytes: a place that no job can see, and a time limit.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Porter, wire};
use crate::os;

/// A porter that is ended with its job leaves its directory, and a later one removes that.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// A directory among oarlock's state, for as long as one request takes.
pub struct Errand {
    directory: PathBuf,
}

/// How a program ended.
#[derive(Default, Serialize, Deserialize)]
pub struct Ran {
    pub code: i32,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

impl Ran {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.output).into_owned()
    }
}

impl Errand {
    pub fn begin(porter: &Porter) -> io::Result<Self> {
        let all = porter.briefing.settings.state_dir.join("errands");
        for entry in fs::read_dir(&all).into_iter().flatten().flatten() {
            let changed = entry.metadata().and_then(|it| it.modified());
            if changed.is_ok_and(|it| it.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let directory = all.join(format!("{:016x}", fastrand::u64(..)));
        os::create_private_dir(&directory)?;
        Ok(Self { directory })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    /// Gives the path of a file, whose directory it makes.
    pub fn place(&self, name: &str) -> io::Result<PathBuf> {
        let path = self.path(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(path)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> io::Result<PathBuf> {
        let path = self.place(name)?;
        fs::write(&path, bytes).map(|()| path)
    }

    /// Opens a file that has no name, and so leaves nothing behind whatever happens.
    pub fn nameless(&self) -> io::Result<File> {
        let path = self.path("nameless");
        let file = File::options()
            .read(true)
            .write(true)
            .create_new(true)
            .open(&path)?;
        fs::remove_file(path).map(|()| file)
    }

    /// A program that is still running after `limit` ends with the porter.
    pub fn run(&self, command: &mut Command, input: &[u8], limit: Duration) -> io::Result<Ran> {
        // A daemon that the program starts would hold pipes open.
        let (output, errors) = (self.nameless()?, self.nameless()?);
        command.stdin(File::open(self.write("input", input)?)?);
        let mut child = command
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?)
            .spawn()?;
        let (sender, ended) = mpsc::channel();
        std::thread::Builder::new().spawn(move || sender.send(child.wait()))?;
        let status = ended.recv_timeout(limit).map_err(|_| {
            let (program, seconds) = (command.get_program().display(), limit.as_secs());
            io::Error::other(format!(
                "{program} gave no answer in {seconds} s. The user must unlock the login in a terminal"
            ))
        })??;
        let read = |mut file: File| -> io::Result<Vec<u8>> {
            let mut bytes = Vec::new();
            io::Seek::rewind(&mut file)?;
            file.read_to_end(&mut bytes).map(|_| bytes)
        };
        Ok(Ran {
            code: status.code().unwrap_or(1),
            output: read(output)?,
            errors: read(errors)?,
        })
    }
}

impl Drop for Errand {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.directory);
    }
}

/// Sends a length, and that many bytes.
pub fn send_bytes(mut to: &os::Stream, bytes: impl Read, length: u64) -> io::Result<()> {
    wire::write(to, &length)?;
    copy_exactly(bytes, &mut to, length)
}

/// Takes what [`send_bytes`] sent.
pub fn receive_bytes(from: &os::Stream, to: &mut impl Write, most: u64) -> io::Result<()> {
    let length: u64 = wire::read(from)?;
    if length > most {
        return Err(io::Error::other(format!(
            "its input is over {} MiB",
            most >> 20
        )));
    }
    copy_exactly(from, to, length)
}

fn copy_exactly(from: impl Read, to: &mut impl Write, length: u64) -> io::Result<()> {
    match io::copy(&mut from.take(length), to)? == length {
        true => Ok(()),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
