//! What the day's jobs talk to. Every host is a proxy on the loopback, and ssh is a script.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use crate::installation::Installation;
use crate::support::{Client, Reply};

/// The stores are small, so that even a short run has to expire jobs.
pub const ARCHIVE_BYTES: u64 = 4 << 20;
pub const HISTORY_BYTES: u64 = 4 << 20;

/// `bash get NAME` prints the request line that the proxy got.
const GET: &str = r#"exec 3<>/dev/tcp/$1/80 && printf 'GET / HTTP/1.1\r\n\r\n' >&3 && tail -1 <&3"#;

/// Jobs cannot read `~/.ssh`, so only a porter gets past the first line.
const SSH: &str = r#"grep -q made-up ~/.ssh/id_test || exit 255
for word; do [ "$word" = -G ] && exit; done
cd ~/forge && exec sh -c "git ${word#git-}""#;

/// Gives the command that starts the server.
pub fn build(installation: &Installation) -> Command {
    let scratch = &installation.scratch;
    scratch.configure(&format!(
        "[sandbox]\nmode = 'required'\nnetwork = 'listed'\nhosts = ['*.listed.test']\n\
         [archive]\ntotal_bytes = {ARCHIVE_BYTES}\n[history]\ntotal_bytes = {HISTORY_BYTES}\n"
    ));
    scratch.write("get", GET);
    scratch.write("journal", "");
    scratch.stand_in("ssh", SSH);
    let script = "mkdir ~/.ssh; echo made-up >~/.ssh/id_test; git init -q --bare ~/forge/app
        cd sub; git commit -q --allow-empty -m first; git remote add origin git@localhost:app";
    let prepared = scratch.command("sh").args(["-ec", script]).status();
    assert!(prepared.unwrap().success());

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut server = installation.oarlock(&["serve"]);
    let proxy = format!("http://{}", listener.local_addr().unwrap());
    server.env("HTTP_PROXY", &proxy).env("HTTPS_PROXY", &proxy);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|it| !it.is_empty()));
            let first = head.first().map_or("", |it| it);
            let _ = writeln!(stream, "HTTP/1.1 200 OK\r\n\r\n{first}");
        }
    });
    server
}

pub fn approve_logins(installation: &Installation, client: &mut Client) {
    let refusal = client.run("git -C sub fetch -q origin");
    let arguments = ["approve", "--always", "--push", question_in(&refusal)];
    let approval = installation.oarlock(&arguments).output().unwrap();
    assert!(approval.status.success(), "{approval:?}");
}

#[track_caller]
pub fn question_in(reply: &Reply) -> &str {
    let text = reply.text();
    &text[text.find("ask_").expect(text)..][..12]
}
