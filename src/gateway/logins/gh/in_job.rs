//! The stand-in for `gh`. Every file that an argument names is opened here, with the job's own rights.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::arguments::Call;
use super::checkout::{self, Checkout, PULL_FIELDS};
use super::repository::Repository;
use super::{Answer, LARGEST_FILE, LOGIN, Request, TOKEN_VARIABLES, settings_directory};
use crate::gateway::logins::errand::{receive_bytes, send_bytes};
use crate::gateway::logins::{stand_in, wire};
use crate::os;

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|it| !it.is_empty())
}

pub fn act(_: &str, given: &[OsString]) -> io::Result<i32> {
    let hosts = settings_directory(variable).and_then(|it| fs::read(it.join("hosts.yml")).ok());
    let has_login = hosts.is_some_and(|it| !it.is_empty())
        || TOKEN_VARIABLES.into_iter().any(|it| variable(it).is_some());
    if has_login || variable(stand_in::DOOR).is_none() {
        return Err(real_gh(given)?.exec());
    }
    let arguments = Vec::from_iter(given.iter().map(|it| it.to_string_lossy().into_owned()));
    let call = Call::parse(&arguments);
    if call.is_err() && only_explains(&arguments) {
        // gh does not start while its settings are hidden.
        return Err(real_gh(given)?.env("GH_CONFIG_DIR", "/nonexistent").exec());
    }
    let session = Session {
        given,
        checkout: Checkout::here(),
    };
    let Ok(mut call) = call else {
        // The porter knows whether the person has a login, and has the reply explain a refusal.
        return Ok(session.send(arguments, os::standard_output()?.as_fd())?.0);
    };
    match call.command {
        "pr checkout" => return session.check_out(&call),
        "repo clone" => return session.clone_repository(&call),
        "pr create" => {
            let named = variable("GH_REPO").and_then(|it| Repository::parse(&it));
            let base = call.repository()?.or(named);
            session.checkout.complete_pull(&mut call, base)?;
        }
        _ => {}
    }
    let (code, _) = session.send(call.words(), os::standard_output()?.as_fd())?;
    if code == 0 && call.is_on("delete-branch") {
        stand_in::tell("gh leaves the local branch alone: delete it with git");
    }
    Ok(code)
}

fn only_explains(arguments: &[String]) -> bool {
    let first = arguments.first().map_or("help", String::as_str);
    matches!(first, "help" | "version" | "--version" | "completion")
        || arguments.iter().any(|it| it == "--help" || it == "-h")
}

/// Finds the program behind ours on `PATH`.
fn real_gh(arguments: &[OsString]) -> io::Result<Command> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let is_stand_in = |path: &Path| {
        let mut start = Vec::new();
        let _ = File::open(path).and_then(|it| it.take(4096).read_to_end(&mut start));
        memchr::memmem::find(&start, stand_in::ARGUMENT.as_bytes()).is_some()
    };
    let mut found = env::split_paths(&search_path).map(|it| it.join("gh"));
    let found = found.find(|it| os::is_executable(it) && !is_stand_in(it));
    let mut gh = Command::new(found.ok_or(io::Error::other("it is not on PATH"))?);
    gh.args(arguments);
    Ok(gh)
}

struct Session<'a> {
    given: &'a [OsString],
    checkout: Checkout,
}

impl Session<'_> {
    /// Has a porter run gh. Gives its status, and whether the person clones by ssh.
    fn send(&self, arguments: Vec<String>, output: BorrowedFd<'_>) -> io::Result<(i32, bool)> {
        let call = Call::parse(&arguments);
        let request = Request {
            arguments,
            settings: settings_directory(variable),
            host: variable("GH_HOST"),
            repository: variable("GH_REPO"),
            checkout: self.checkout.clone(),
        };
        let porter = stand_in::call(LOGIN.name, &request)?;
        let mut by_ssh = false;
        loop {
            match (wire::read(&porter)?, &call) {
                (Answer::NotThePersons, _) => return Err(real_gh(self.given)?.exec()),
                (Answer::Refused(why), _) => return Err(io::Error::other(why)),
                (Answer::Ended(code), _) => return Ok((code, by_ssh)),
                (Answer::Proceed { clones_by_ssh }, Ok(call)) => {
                    by_ssh = clones_by_ssh;
                    os::send_files(&porter, &[output, os::standard_error()?.as_fd()])?;
                    call.clone().replace_files(|path| {
                        upload(&porter, path).map_err(|error| about(path.as_ref(), &error))?;
                        Ok(String::new())
                    })?;
                }
                (Answer::File(name), Ok(call)) => download(&porter, &name, call)?,
                _ => return Err(io::ErrorKind::InvalidData.into()),
            }
        }
    }

    /// Runs a `view` command for its JSON.
    fn look_up<T: DeserializeOwned>(&self, words: &[&str]) -> io::Result<(T, bool)> {
        let (reader, writer) = io::pipe()?;
        let (code, by_ssh) = self.send(
            words.iter().map(|it| (*it).to_owned()).collect(),
            writer.as_fd(),
        )?;
        drop(writer);
        if code != 0 {
            return Err(io::Error::other(format!("`gh {} view` failed", words[0])));
        }
        Ok((serde_json::from_str(&io::read_to_string(reader)?)?, by_ssh))
    }

    fn check_out(&self, call: &Call) -> io::Result<i32> {
        let [pull] = &call.operands[..] else {
            return Err(io::Error::other(
                "give one pull request, by its number, URL or branch",
            ));
        };
        let repository = call.value("repo").unwrap_or_default();
        let (pull, _) = self.look_up(&[
            "pr",
            "view",
            "--json",
            PULL_FIELDS,
            "--repo",
            repository,
            "--",
            pull,
        ])?;
        self.checkout.switch_to(&pull, call).map(|()| 0)
    }

    fn clone_repository(&self, call: &Call) -> io::Result<i32> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Addresses {
            url: String,
            ssh_url: String,
        }
        let operands = Vec::from_iter(call.operands.iter().map(String::as_str));
        let (named, options) = operands.split_at(call.before_dashes.unwrap_or(operands.len()));
        let [repository, directory @ ..] = named else {
            return Err(io::Error::other("give the repository to clone"));
        };
        let (found, by_ssh): (Addresses, _) =
            self.look_up(&["repo", "view", "--json", "url,sshUrl", "--", repository])?;
        let url = match by_ssh {
            _ if repository.contains("://") || repository.contains('@') => (*repository).to_owned(),
            true => found.ssh_url,
            false => found.url + ".git",
        };
        checkout::git(&[&["clone"], options, &["--", &url], directory].concat()).map(|()| 0)
    }
}

fn about(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("{}: {error}", path.display()))
}

fn upload(porter: &os::Stream, path: &str) -> io::Result<()> {
    let file = match path {
        "-" => File::from(os::own_input()?),
        _ => File::open(path)?,
    };
    let facts = file.metadata()?;
    if facts.len() > LARGEST_FILE {
        return Err(io::Error::other("it is over 2 GiB"));
    } else if facts.is_file() && facts.len() > 0 && path != "-" {
        return send_bytes(porter, file, facts.len());
    }
    let mut bytes = Vec::new();
    file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    send_bytes(porter, &bytes[..], bytes.len() as u64)
}

fn download(porter: &os::Stream, name: &Path, call: &Call) -> io::Result<()> {
    let usual = || Path::new(call.value("dir").unwrap_or(".")).join(name);
    let path = call.value("output").map_or_else(usual, PathBuf::from);
    if call.is_on("skip-existing") && path.exists() {
        return receive_bytes(porter, &mut io::sink(), u64::MAX);
    }
    let create = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        if call.is_on("clobber") {
            File::create(&path)
        } else {
            File::create_new(&path)
        }
    };
    receive_bytes(
        porter,
        &mut create().map_err(|error| about(&path, &error))?,
        u64::MAX,
    )
}
