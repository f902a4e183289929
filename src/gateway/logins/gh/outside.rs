//! The porter's side: where a call goes, whether it may, and running it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;

use sha2::{Digest, Sha256};

use super::arguments::Call;
use super::login::{self, Logins};
use super::repository::Repository;
use super::room::{self, Aim};
use super::table::Effect;
use super::{Answer, LARGEST_FILE, Request, settings_directory};
use crate::gateway::Need;
use crate::gateway::logins::errand::{Errand, receive_bytes, send_bytes};
use crate::gateway::logins::{Porter, wire};
use crate::os::{self, Network};
use crate::sandbox::{Grant, Host};
use crate::syntax::shell_line;

/// A question shows so much of each argument, and of each file that `gh api` sends.
const SHOWN_CHARS: usize = 1000;
/// A longer query is not read, and so counts as a write.
const LONGEST_QUERY: u64 = 1 << 20;
const STANDARD_INPUT: &str = "standard-input";

pub fn serve(porter: &mut Porter, request: serde_json::Value) -> io::Result<()> {
    let answer = match answer(porter, &serde_json::from_value(request)?) {
        Ok(answer) => answer,
        // The stand-in has gone, and has said why.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Err(error),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Err(error),
        Err(error) => {
            porter.withhold("gh", &error.to_string());
            Answer::Refused(error.to_string())
        }
    };
    wire::write(&porter.job, &answer)
}

fn answer(porter: &Porter, request: &Request) -> io::Result<Answer> {
    let directory = settings_directory(|name| porter.variable(name).map(Into::into));
    let directory = directory.filter(|it| Some(it) == request.settings.as_ref());
    let logins = directory.map(|it| Logins::of(porter, &it));
    let Some(logins) = logins.filter(|it| !it.hosts.is_empty()) else {
        return Ok(Answer::NotThePersons);
    };
    let mut call = Call::parse(&request.arguments)?;
    if matches!(call.command, "pr checkout" | "repo clone") {
        return Err(io::Error::other(
            "git's part of that command belongs in the job",
        ));
    }
    let errand = Errand::begin(porter)?;
    let (aim, own) = aim(porter, &errand, &logins, request, &mut call)?;
    check_reach(porter, &aim.host)?;
    check_expression(porter, &call)?;

    let clones_by_ssh = logins.setting(&aim.host, "git_protocol") == Some("ssh");
    wire::write(&porter.job, &Answer::Proceed { clones_by_ssh })?;
    let [output, errors] = os::receive_files(&porter.job)?;
    let given = call.clone();
    let files = take_files(porter, &errand, &mut call)?;
    let locate = |path: &str| {
        if path == "-" {
            errand.path(STANDARD_INPUT)
        } else {
            path.into()
        }
    };
    let need = match (
        call.effect(|path| read_query(&locate(path))),
        &aim.repository,
    ) {
        (Effect::Reads, _) if porter.has(login_need(&aim.host, None)) => {
            login_need(&aim.host, None)
        }
        (Effect::Reads, named) => login_need(&aim.host, own.as_ref().or(named.as_ref())),
        (Effect::Opens, Some(repository)) => login_need(&aim.host, Some(repository)),
        (Effect::Opens, None) => {
            return Err(io::Error::other(
                "no remote leads to a host with a login: give --repo OWNER/REPO",
            ));
        }
        (Effect::Writes, _) => {
            // Without an operand, the branch chooses the pull request.
            let branch = request
                .checkout
                .branch
                .iter()
                .map(|it| format!(", branch {it:?}"));
            write_need(&given, &(place(&aim) + &String::from_iter(branch)), &files)?
        }
    };
    let label = need.label.clone();
    if porter.obtain(need).is_err() {
        return Ok(Answer::Refused(format!("{label} is not approved")));
    }
    porter.log_use(&format!(
        "gh:{}, for `gh {}`",
        place(&aim).to_lowercase(),
        call.command
    ));

    keep_to_room(&mut call, &aim, request.checkout.branch.as_deref());
    let (mut gh, _token) = room::prepare(porter, &errand, &logins, &aim, &request.checkout)?;
    // With that variable set, gh fills no `{branch}` into a request.
    if call.command == "api" && aim.remotes.first().map(|it| &it.1) == aim.repository.as_ref() {
        gh.env_remove("GH_REPO");
    }
    if let Ok(input) = File::open(errand.path(STANDARD_INPUT)) {
        gh.stdin(input);
    }
    let code = run(porter, gh.args(call.words()).stdout(output).stderr(errors))?;
    hand_over(porter, &errand.path(room::DOWNLOADS), Path::new(""))?;
    Ok(Answer::Ended(code))
}

/// Gives where the call goes, and the repository that the job works in, if that is on the same host.
fn aim(
    porter: &Porter,
    errand: &Errand,
    logins: &Logins,
    request: &Request,
    call: &mut Call,
) -> io::Result<(Aim, Option<Repository>)> {
    let mut host = call
        .value("hostname")
        .or(request.host.as_deref())
        .map(str::to_lowercase);
    if let ("api", [endpoint]) = (call.command, &mut call.operands[..])
        && endpoint.contains("://")
    {
        let below = |host: &String| {
            let starts = [
                format!("https://api.{host}/"),
                format!("https://{host}/api/v3/"),
            ];
            let path = starts.iter().find_map(|it| endpoint.strip_prefix(it))?;
            (!path.contains("://")).then(|| (Some(host.clone()), path.to_owned()))
        };
        (host, *endpoint) = logins.hosts.iter().find_map(below).ok_or(io::Error::other(
            "the URL is not in the API of a host where the user is logged in. Give a path, such as repos/OWNER/REPO",
        ))?;
    }
    let (mut remotes, mut own) = (Vec::new(), None);
    for remote in &request.checkout.remotes {
        let found = logins.locate(porter, errand, &remote.url);
        if let Some(found) = found.filter(|it| host.as_ref().is_none_or(|host| *host == it.host)) {
            let resolved = remote.resolved.as_deref().and_then(Repository::parse);
            let resolved = resolved.map(|it| Repository {
                host: found.host.clone(),
                ..it
            });
            own = own.or(resolved).or(Some(found.clone()));
            remotes.push((remote.name.clone(), found));
        }
    }
    let default_host = host.or(logins.hosts.first().cloned()).unwrap_or_default();
    let mut named = call
        .repository()?
        .or(request.repository.as_deref().and_then(Repository::parse));
    if let Some(named) = named.as_mut().filter(|it| it.host.is_empty()) {
        named.host.clone_from(&default_host);
    }
    let repository = named.or(own.clone());
    let host = repository
        .as_ref()
        .map_or(default_host, |it| it.host.clone());
    if !logins.hosts.contains(&host) {
        return Err(login::missing(&host));
    }
    call.remove("hostname");
    remotes.retain(|it| it.1.host == host);
    let own = own.filter(|it| it.host == host);
    Ok((
        Aim {
            host,
            repository,
            remotes,
        },
        own,
    ))
}

fn place(aim: &Aim) -> String {
    aim.repository
        .as_ref()
        .map_or(aim.host.clone(), Repository::to_string)
}

fn check_reach(porter: &Porter, host: &str) -> io::Result<()> {
    let layout = &porter.briefing.layout;
    let is_denied = |name: &String| {
        name.parse::<Host>().is_ok_and(|mut it| {
            it.port = it.port.or(Some(443));
            layout.denied_hosts.iter().any(|entry| entry.covers(&it))
        })
    };
    let names = [host.to_owned(), format!("api.{host}")];
    let why = match (layout.base.network, names.into_iter().find(is_denied)) {
        _ if porter.briefing.grants.contains(&Grant::Network) => return Ok(()),
        (Network::Off | Network::Loopback, _) => {
            "the sandbox blocks the network, so it needs the grant `network`".into()
        }
        (Network::Listed, Some(name)) => format!("{name} is in `sandbox.denied_hosts`"),
        _ => return Ok(()),
    };
    Err(io::Error::other(why))
}

/// `--jq` can read gh's variables, and the address of a proxy may hold a password.
fn check_expression(porter: &Porter, call: &Call) -> io::Result<()> {
    let mut kept = porter
        .briefing
        .person
        .iter()
        .filter(|it| room::keeps(&it.0));
    let has_password = kept.any(|it| it.0.to_uppercase().ends_with("_PROXY") && it.1.contains('@'));
    match has_password
        && call
            .values("jq")
            .any(|it| it.to_lowercase().contains("env"))
    {
        true => Err(io::Error::other(
            "--jq may not read variables here. Pipe the output to jq",
        )),
        false => Ok(()),
    }
}

/// Receives each file that the call names, and has it name our copy.
fn take_files(porter: &Porter, errand: &Errand, call: &mut Call) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut room) = (Vec::new(), LARGEST_FILE);
    call.replace_files(|path| {
        // An upload keeps its name.
        let name = Path::new(path)
            .file_name()
            .unwrap_or("file".as_ref())
            .display();
        let copy = match path {
            "-" => errand.path(STANDARD_INPUT),
            _ => errand.place(&format!("files/{}/{name}", files.len()))?,
        };
        receive_bytes(&porter.job, &mut File::create(&copy)?, room)?;
        room = room.saturating_sub(copy.metadata()?.len());
        files.push(copy.clone());
        Ok(if path == "-" {
            path.into()
        } else {
            copy.to_string_lossy().into()
        })
    })?;
    Ok(files)
}

fn read_query(path: &Path) -> Option<String> {
    (path.metadata().ok()?.len() <= LONGEST_QUERY).then(|| fs::read_to_string(path).ok())?
}

fn login_need(host: &str, repository: Option<&Repository>) -> Need {
    let reads = format!("use gh with your login, to read all that you can on {host}");
    match repository {
        Some(it) => Need::of(
            Grant::Gh(it.to_string().to_lowercase()),
            format!("{reads}, and to open and comment on issues and pull requests in {it}"),
        ),
        None => Need::of(Grant::Gh(host.into()), reads),
    }
}

/// The approval is for these very arguments and files.
fn write_need(call: &Call, place: &str, files: &[PathBuf]) -> io::Result<Need> {
    let shorten = |text: &str| match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}… ({} bytes more)", &text[..end], text.len() - end),
        None => text.to_owned(),
    };
    let words = call.words();
    let mut digest = Sha256::new_with_prefix(format!("{words:?} {place}"));
    let shown = Vec::from_iter(words.iter().map(|it| shorten(it)));
    let shown = shell_line(&Vec::from_iter(shown.iter().map(String::as_str)));
    let mut act = format!(
        "run `gh {shown}` with your login, which can change things. It starts from {place}"
    );
    for file in files {
        let (mut file, mut piece) = (File::open(file)?, Vec::new());
        let length = file.metadata()?.len();
        digest.update(length.to_le_bytes());
        let mut is_shown = call.command == "api";
        while file.by_ref().take(1 << 20).read_to_end(&mut piece)? > 0 {
            if std::mem::take(&mut is_shown) {
                act += &format!(
                    ", and sends {:?}",
                    shorten(&String::from_utf8_lossy(&piece))
                );
            }
            digest.update(&piece);
            piece.clear();
        }
    }
    let label = format!(
        "`gh {}` ({})",
        call.command,
        hex::encode(&digest.finalize()[..12])
    );
    Ok(Need {
        grant: None,
        label,
        act,
    })
}

/// Leaves no argument that would have gh write outside its room, or work on the repository there.
fn keep_to_room(call: &mut Call, aim: &Aim, branch: Option<&str>) {
    call.remove("dir");
    if call.value("output").is_some_and(|it| it != "-") {
        call.set("output", "output");
    }
    // With `--repo`, gh leaves local branches and tags alone.
    let deletes = call.is_on("delete-branch") || call.is_on("cleanup-tag");
    if let Some(repository) = aim.repository.as_ref().filter(|_| deletes) {
        call.set("repo", &repository.to_string());
        if call.operands.is_empty() && call.command == "pr merge" {
            call.operands
                .extend(branch.filter(|it| !it.contains(':')).map(Into::into));
        }
    }
}

/// Runs gh until it ends, or the stand-in does.
fn run(porter: &Porter, gh: &mut Command) -> io::Result<i32> {
    let (mut child, mut job) = (gh.spawn()?, porter.job.try_clone()?);
    let (ended, first) = mpsc::channel();
    let left = ended.clone();
    std::thread::Builder::new().spawn(move || ended.send(child.wait()))?;
    std::thread::Builder::new().spawn(move || {
        let _ = job.read(&mut [0]);
        left.send(Err(io::ErrorKind::UnexpectedEof.into()))
    })?;
    Ok(first.recv().map_err(io::Error::other)??.code().unwrap_or(1))
}

/// Sends the plain files below a directory.
fn hand_over(porter: &Porter, root: &Path, below: &Path) -> io::Result<()> {
    for entry in fs::read_dir(root.join(below))? {
        let entry = entry?;
        let (name, facts) = (below.join(entry.file_name()), entry.metadata()?);
        if facts.is_dir() {
            hand_over(porter, root, &name)?;
        } else if facts.is_file() {
            wire::write(&porter.job, &Answer::File(name))?;
            send_bytes(&porter.job, File::open(entry.path())?, facts.len())?;
        }
    }
    Ok(())
}
