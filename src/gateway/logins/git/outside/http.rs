//! Runs the person's own `git-remote-http(s)`, so that all their settings and credential helpers apply.
//!
//! That helper leaves the repository to a `git send-pack` or `git fetch-pack`. The `git` that it finds is
//! our bridge, which has that command run in the job.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Failure, Visit, in_thread, settings, try_it};
use crate::gateway::logins::git::packets::{self, Update};
use crate::gateway::logins::git::remote::{Scheme, Service};
use crate::gateway::logins::git::{BRIDGE, LOGIN, Order, lacks_password, read_line, relay};
use crate::gateway::logins::wire;
use crate::os;

/// This variable has the number of the bridge's socket to the porter.
const SOCKET: &str = "OARLOCK_BRIDGE";
/// The helper hands these on to the command in the job, or only minds them itself.
#[rustfmt::skip]
const OPTIONS: [&str; 21] = [
    "verbosity", "progress", "depth", "deepen-since", "deepen-not", "deepen-relative", "followtags",
    "dry-run", "check-connectivity", "cas", "force-if-includes", "cloning", "update-shallow",
    "pushcert", "atomic", "push-option", "family", "from-promisor", "refetch", "filter",
    "object-format",
];

impl Visit<'_> {
    pub(super) fn over_http(&self) -> Result<Order, Failure> {
        let (service, first) = (self.request.service, self.request.command.clone());
        let connects =
            service != Service::Push && first == format!("stateless-connect {}", service.program());
        let mut options = self.request.options.clone();
        options.retain(|it| it.starts_with("option ") && is_allowed(it, service));
        if !connects && !is_allowed(&first, service) {
            return Err(Failure::Because(
                "git's request is not a plain fetch or push".into(),
            ));
        }
        let (bridge, theirs) = os::Stream::pair()?;
        let mut command = self.helper()?;
        command.env(SOCKET, os::bequeath(&theirs)?.to_string());
        let advice = try_it(&self.remote);
        let (child, mut input, mut output) = self.start(command, move |line| {
            let cause = if lacks_password(line) {
                "no credential helper of the user's has a login for it"
            } else if line.starts_with("fatal: Authentication failed") {
                "the server turned the user's login down"
            } else if line.contains("returned error: 30") {
                return Some("the server redirects it, and a login follows no redirect. Use the address that it has moved to, which may only add `.git`".into());
            } else {
                None?
            };
            Some(format!("{cause}. {advice}"))
        })?;
        drop(theirs);
        let (job, allows) = (self.porter.job.try_clone()?, self.guard());
        in_thread(move || serve_bridge(&bridge, &job, service, allows))?;
        let (relay_output, from_job) = (self.output_relay()?, self.streams[0].try_clone()?);
        let mut to_job = self.streams[1].try_clone()?;
        in_thread(move || {
            // git has had its answers to the options.
            let mut open = || {
                for option in &options {
                    writeln!(input, "{option}")?;
                    read_line(&mut output)?;
                }
                writeln!(input, "{first}")?;
                connects.then(|| read_line(&mut output)).transpose()
            };
            let answer = open().ok().flatten().flatten();
            // A helper that is connected takes no more commands. One that falls back does.
            let is_connected = answer.as_deref() == Some("");
            let answers = to_job.try_clone()?;
            let _ = in_thread(move || match is_connected {
                true => relay(from_job, input),
                false => relay_commands(from_job, input, answers, service),
            });
            let answer = answer.map_or(String::new(), |it| it + "\n");
            let _ = to_job.write_all(answer.as_bytes());
            relay_output(&mut output);
            Ok(())
        })?;
        self.attend(child, &self.remote.address().host)
    }

    /// Tells whether the person has any way to log in over HTTP. Without one, asking them is of no use.
    pub(super) fn may_have_http_login(&self) -> io::Result<bool> {
        let ways = [".helper", ".extraheader", ".emptyauth", ".cookiefile"];
        let is_way = |(key, _): &(String, String)| ways.iter().any(|it| key.ends_with(it));
        Ok(settings::read(self.porter)?.iter().any(is_way)
            || self.porter.expand("~/.netrc").exists())
    }

    fn helper(&self) -> io::Result<Command> {
        let (porter, url) = (self.porter, self.remote.url());
        for (key, value) in settings::read(porter)? {
            if key.starts_with("credential.") && key.ends_with(".helper") {
                porter.check_line(&value)?;
            }
        }
        let programs = PathBuf::from(settings::ask_git(porter, &["--exec-path"])?.trim_end());
        let program = programs.join(match self.remote.address().scheme {
            Scheme::Http => "git-remote-http",
            _ => "git-remote-https",
        });
        let mut helper = settings::command(porter, &program.to_string_lossy())?;
        let scripts = porter.briefing.scripts.join(LOGIN.name);
        let usual = helper
            .get_envs()
            .find(|it| it.0 == "PATH")
            .and_then(|it| it.1);
        let ours = [scripts.join(BRIDGE).with_file_name(""), programs];
        let search_path = ours
            .into_iter()
            .chain(std::env::split_paths(usual.unwrap_or_default()));
        let search_path = std::env::join_paths(search_path).map_err(io::Error::other)?;
        // The setting for a whole URL stands over any that the person has for a part of it.
        let theirs = porter.variable("GIT_CONFIG_PARAMETERS").unwrap_or_default();
        let parameters =
            format!("{theirs} 'http.followRedirects=false' 'http.{url}.followRedirects=false'");
        helper
            .env("PATH", search_path)
            .env("GIT_CONFIG_PARAMETERS", parameters.trim_start());
        helper
            .env("GIT_DIR", empty_repository(&scripts)?)
            .args([&url, &url]);
        Ok(helper)
    }
}

/// The helper fetches only inside a repository. This one has a file for its objects, so it can store none.
fn empty_repository(scripts: &Path) -> io::Result<PathBuf> {
    let place = scripts.join("empty.git");
    if !place.exists() {
        let staged = place.with_extension(format!("{:08x}", fastrand::u32(..)));
        fs::create_dir_all(staged.join("refs"))?;
        fs::write(staged.join("HEAD"), "ref: refs/heads/none\n")?;
        File::create(staged.join("objects"))?.set_permissions(fs::Permissions::from_mode(0o500))?;
        fs::rename(&staged, &place).or_else(|_| fs::remove_dir_all(&staged))?;
    }
    Ok(place)
}

/// Above all, `get` would fetch any URL into any file.
fn is_allowed(line: &str, service: Service) -> bool {
    let mut words = line.split(' ');
    !line.contains(char::is_control)
        && match (words.next(), words.next()) {
            (Some("" | "list"), None) => true,
            (Some("option"), Some(name)) => OPTIONS.contains(&name),
            (Some("fetch"), Some(_)) => service == Service::Fetch,
            (Some("list" | "push"), Some(_)) => service == Service::Push,
            _ => false,
        }
}

fn relay_commands(
    from: File,
    mut to: impl Write,
    mut answers: File,
    service: Service,
) -> io::Result<()> {
    let mut from = BufReader::new(from);
    while let Some(line) = read_line(&mut from)? {
        match is_allowed(&line, service) {
            true => writeln!(to, "{line}")?,
            false if line.starts_with("option ") => writeln!(answers, "unsupported")?,
            // git tries again before each step.
            false if line.starts_with("stateless-connect ") => writeln!(answers, "fallback")?,
            false => break,
        }
    }
    Ok(())
}

fn serve_bridge(
    bridge: &os::Stream,
    job: &os::Stream,
    service: Service,
    allows: impl Fn(io::Result<Vec<Update>>) -> bool,
) -> io::Result<()> {
    loop {
        let arguments = wire::read(bridge)?;
        let [from_helper, to_helper] = os::receive_files(bridge)?.map(File::from);
        wire::write(job, &Order::Start(arguments))?;
        let [to_job, from_job] = os::receive_files(job)?.map(File::from);
        in_thread(move || relay(from_helper, to_job))?;
        let relayed = match service {
            Service::Push => packets::relay_requests(from_job, to_helper, &allows),
            _ => relay(from_job, to_helper),
        };
        let status = match relayed {
            Ok(()) => wire::write(job, &Order::Wait).and_then(|()| wire::read(job))?,
            Err(_) => 1,
        };
        wire::write(bridge, &status)?;
    }
}

/// Acts as the helper's `git`. Credential helpers start it too, and get the real one.
pub fn bridge(arguments: &[OsString]) -> io::Result<i32> {
    let words = Vec::from_iter(arguments.iter().map(|it| it.to_string_lossy()));
    match words.first().map(|it| &**it) {
        Some("send-pack" | "fetch-pack") => {
            let number = std::env::var(SOCKET).ok().and_then(|it| it.parse().ok());
            let porter = os::Stream::from(os::inherit(number.ok_or(io::ErrorKind::NotConnected)?)?);
            let [input, output, _] = os::standard_streams()?;
            wire::write(&porter, &words)?;
            os::send_files(&porter, &[input.as_fd(), output.as_fd()])?;
            wire::read(&porter)
        }
        Some("http-push" | "index-pack") => Err(io::Error::other(
            "a login works only with git's smart protocol",
        )),
        _ => {
            let search_path = std::env::var_os("PATH").unwrap_or_default();
            let is_ours =
                |it: &PathBuf| it.join("git").ends_with(Path::new(LOGIN.name).join(BRIDGE));
            let others = std::env::split_paths(&search_path).filter(|it| !is_ours(it));
            let others = std::env::join_paths(others).map_err(io::Error::other)?;
            Err(Command::new("git")
                .args(arguments)
                .env("PATH", others)
                .exec())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fetch_cannot_push_or_download() {
        for line in ["list", "", "fetch 12ab refs/heads/main", "option depth 1"] {
            assert!(is_allowed(line, Service::Fetch), "{line}");
        }
        for line in [
            "list for-push",
            "push a:b",
            "get http://a /b",
            "option x y",
            "option depth 1\nget a b",
            "stateless-connect git-receive-pack",
        ] {
            assert!(!is_allowed(line, Service::Fetch), "{line}");
        }
    }
}
