//! What it costs to clone with a login that the job does not hold.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::{Scratch, capture};
use crate::server::Server;
use crate::timing::interleave;

const ROUNDS: usize = 9;
const MEGABYTES: usize = 200;
const LOGIN: &str = "pat:made-up";
const ENCODED_LOGIN: &str = "cGF0Om1hZGUtdXA=";

pub fn clone(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let megabytes =
        std::env::var("OARLOCK_BENCH_CLONE_MB").map_or(Ok(MEGABYTES), |it| it.parse())?;
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let (address, home) = (listener.local_addr()?, scratch.home());
    fs::create_dir(home.join("app"))?;
    let mut bytes = vec![0; 1_000_000];
    for file in 0..megabytes {
        fastrand::fill(&mut bytes);
        fs::write(home.join(format!("app/{file}")), &bytes)?;
    }
    fs::write(
        home.join(".git-credentials"),
        format!("http://{LOGIN}@{address}\n"),
    )?;
    let settings = "[credential]\nhelper = store\n[user]\nname = A\nemail = a@example.com\n";
    fs::write(home.join(".gitconfig"), settings)?;
    let fill = "cd ~/app; git init -q; git add .; git commit -qm a; git repack -adq --window=0";
    capture(&mut scratch.program("sh", &["-ec", fill])?)?;
    let git = crate::scratch::find("git", "/usr/bin:/bin")?;
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let _ = answer(&client, &git, &home);
        }
    });

    let url = format!("http://{address}/app");
    let mut server = Server::start(scratch)?;
    let refusal = server
        .call("cmd", json!({"command": format!("git ls-remote {url}")}))?
        .text;
    let mut words = refusal.split(|it: char| !it.is_alphanumeric() && it != '_');
    let question = words
        .find(|it| it.starts_with("ask_"))
        .ok_or(refusal.clone())?;
    capture(&mut scratch.oarlock(&["approve", "--always", question]))?;
    let check_and_remove = |copy: &Path| -> Result<()> {
        fs::metadata(copy.join(format!("{}", megabytes - 1)))?;
        Ok(fs::remove_dir_all(copy)?)
    };
    // The direct clone lies outside the workspace, or history would record it during the next job.
    let (ours, direct) = (scratch.workspace().join("app"), scratch.home().join("copy"));
    let call = json!({"command": format!("git clone -q {url}"), "wait": super::WAIT_SECONDS});
    let mut bare = scratch.program("git", &["clone", "-q", &url, &direct.to_string_lossy()])?;
    let times = interleave(
        ROUNDS,
        || {
            let time = server.run(call.clone())?.time;
            check_and_remove(&ours)?;
            // History stores the clone after the reply, which would slow the next sample of either side.
            server.run(json!({"command": "touch settled", "wait": super::WAIT_SECONDS}))?;
            Ok(time)
        },
        || {
            let time = capture(&mut bare)?.1;
            check_and_remove(&direct).map(|()| time)
        },
    )?;
    Ok(vec![
        Figure::ratio(format!("cloning {megabytes} MB / directly"), times).at_most(1.2),
    ])
}

/// Serves one request from `git http-backend`, if it has the login.
fn answer(mut client: &TcpStream, git: &Path, root: &Path) -> io::Result<()> {
    let mut request = BufReader::new(client);
    let lines = (&mut request).lines().map_while(io::Result::ok);
    let head = Vec::from_iter(lines.take_while(|it| !it.is_empty()));
    let header = |name: &str| {
        head.iter()
            .find_map(|it| it.strip_prefix(name))
            .unwrap_or_default()
    };
    if header("Authorization: Basic ") != ENCODED_LOGIN {
        return client.write_all(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=\"a\"\r\n\r\n");
    }
    let mut words = head[0].split([' ', '?']);
    let mut backend = Command::new(git)
        .arg("http-backend")
        .envs(
            ["REQUEST_METHOD", "PATH_INFO", "QUERY_STRING"]
                .into_iter()
                .zip(&mut words),
        )
        .env("CONTENT_TYPE", header("Content-Type: "))
        .env("GIT_PROTOCOL", header("Git-Protocol: "))
        .env("GIT_PROJECT_ROOT", root)
        .env("GIT_HTTP_EXPORT_ALL", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    if let (Some(mut input), Some(mut output)) = (backend.stdin.take(), backend.stdout.take()) {
        let length = header("Content-Length: ").parse().unwrap_or(0);
        io::copy(&mut request.take(length), &mut input)?;
        drop(input);
        client.write_all(b"HTTP/1.0 200 OK\r\n")?;
        io::copy(&mut output, &mut client)?;
    }
    backend.wait().map(drop)
}
