//! Asking about hosts. Every name leads to a proxy that the test started, so nothing leaves the loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{approving, exits, sandboxed};
use crate::support::{Client, Era, Scratch};

/// `sh get NAME` prints the request line that the proxy got.
const GET: &str = r#"bash -c 'exec 3<>/dev/tcp/$0/80 && printf "GET / HTTP/1.1\r\n\r\n" >&3 && tail -1 <&3' "$1""#;

struct Machine {
    scratch: Scratch,
    proxy: String,
}

impl Machine {
    fn new(keys: &str) -> Option<Self> {
        let scratch = sandboxed()?;
        scratch.configure(&format!(
            "[sandbox]\nnetwork = 'listed'\nhosts = ['listed.test']\n{keys}"
        ));
        scratch.write("get", GET);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = format!(
            "http://me:made-up-password@{}",
            listener.local_addr().unwrap()
        );
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|it| !it.is_empty()));
                let _ = writeln!(
                    stream,
                    "HTTP/1.1 200 OK\r\n\r\n{}",
                    head.first().map_or("", |it| it)
                );
            }
        });
        Some(Self { scratch, proxy })
    }

    fn oarlock(&self, arguments: &[&str]) -> Command {
        let mut command = self.scratch.oarlock(arguments);
        command
            .env("HTTP_PROXY", &self.proxy)
            .env("HTTPS_PROXY", &self.proxy);
        command
    }

    fn host(&self, era: Era) -> Client {
        Client::start_declaring(self.oarlock(&["serve"]), era, json!({"elicitation": {}}))
    }
}

fn id_in(text: &str) -> &str {
    &text[text.find("ask_").expect(text)..][..12]
}

fn answer(approve: bool) -> Value {
    json!({"action": "accept", "content": {"approve": approve}})
}

#[test]
fn where_nobody_can_be_asked_the_reply_names_the_host_and_an_approval_lets_one_job_pass() {
    for keys in ["", "namespaces = false"] {
        let Some(machine) = Machine::new(keys) else {
            return;
        };
        let mut client = Client::start(machine.oarlock(&["serve"]), Era::LEGACY);
        let reply = client.run("sh get listed.test");
        reply.is_only("GET http://listed.test/ HTTP/1.1");
        let reached = json!([{"host": "listed.test", "port": 80, "outcome": "reached"}]);
        assert_eq!(reply.meta()["hosts"], reached);

        let reply = client.run("sh get other.test 2>/dev/null; true");
        reply.exited(0).has_status("host:other.test needs approval");
        exits(0, &mut machine.oarlock(&["approve", id_in(reply.text())]));
        client.run("sh get other.test").exited(0);
        let reply = client.run("sh get other.test");
        exits(
            0,
            &mut machine.oarlock(&["approve", "--always", id_in(reply.text())]),
        );
        client.run("sh get other.test").exited(0);

        client
            .ps(json!({}))
            .has("[was refused other.test]")
            .has("[reached other.test]");
        assert!(exits(0, &mut machine.oarlock(&["audit"])).contains("host:other.test, port 80"));
        assert!(exits(0, &mut machine.oarlock(&["access"])).contains("host:other.test"));
        exits(
            0,
            &mut machine.oarlock(&["access", "--remove", "host:Other.test"]),
        );
        client.run("sh get other.test").has_status("needs approval");
    }
}

#[test]
fn a_connection_waits_for_the_answer_and_the_command_runs_once() {
    let Some(machine) = Machine::new("") else {
        return;
    };
    let call = json!({"command": "echo run >>runs; sh get a.test; sh get a.test"});
    let mut client = machine.host(Era::LEGACY);
    for approve in [true, false] {
        let sent = client.send_call("cmd", call.clone());
        let question = client.incoming("elicitation/create");
        assert!(
            question.to_string().contains("connect to a.test, port 80"),
            "{question}"
        );
        client.answer(&question, answer(approve));
        let reply = client.reply(sent);
        match approve {
            true => reply.exited(0).has("GET http://a.test/"),
            false => reply.exited(1).has_status("the user declined host:a.test"),
        };
    }
    let mut client = machine.host(Era::Modern);
    approving(&mut client, call.clone(), "until the server ends")
        .1
        .exited(0);
    client.cmd(call).exited(0);
    assert_eq!(machine.scratch.read("runs").lines().count(), 4);
    exits(1, &mut machine.oarlock(&["-c", "sh get a.test"]));
}

#[test]
fn an_answer_on_the_command_line_takes_the_prompt_away() {
    let Some(machine) = Machine::new("") else {
        return;
    };
    let mut client = machine.host(Era::LEGACY);
    let sent = client.send_call("cmd", json!({"command": "sh get a.test"}));
    client.incoming("elicitation/create");
    let pending = exits(0, &mut machine.oarlock(&["approve"]));
    let outcome = exits(0, &mut machine.oarlock(&["approve", id_in(&pending)]));
    assert!(outcome.contains("The job that waited goes on"), "{outcome}");
    client.incoming("notifications/cancelled");
    client.reply(sent).exited(0);
}

#[test]
fn a_grant_opens_a_host_but_not_one_that_is_denied() {
    let Some(machine) = Machine::new("denied_hosts = ['*.b.test']") else {
        return;
    };
    let mut client = machine.host(Era::Modern);
    let call =
        |name| json!({"command": format!("sh get {name}"), "grant": [format!("host:{name}")]});
    approving(&mut client, call("b.test"), "once").1.exited(0);
    let (_, reply) = approving(&mut client, call("x.b.test"), "once");
    reply.exited(1).has_status("sandbox.denied_hosts");
    client.cmd(call("listed.test")).exited(0);
}

#[test]
fn a_job_has_the_loopback_but_neither_the_proxy_nor_its_password() {
    let Some(machine) = Machine::new("") else {
        return;
    };
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut client = machine.host(Era::LEGACY);
    let connect = |port: &str| format!("bash -c ': </dev/tcp/127.0.0.1/{port}'");
    let own = server.local_addr().unwrap().port().to_string();
    client.run(&connect(&own)).exited(0);
    let reply = client.run(&connect(machine.proxy.rsplit(':').next().unwrap()));
    reply.exited(1).has_status("the user's proxy");
    client.run("env | grep -ci 'proxy\\|made-up'").shows("0");
}
