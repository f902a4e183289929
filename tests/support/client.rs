//! A raw MCP client on stdio. It shares no code with the server, and can misbehave on request.

use std::io::{BufRead, BufReader, Read, Write};
#[cfg(unix)]
use std::os::{fd::OwnedFd, unix::net::UnixStream};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use serde_json::{Value, json};

use super::{PATIENCE, Reply, eventually_some};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    /// Opens with `initialize`, asking for this revision.
    Legacy(&'static str),
    /// 2026-07-28: no opening; every request carries the version and the capabilities.
    Modern,
}

impl Era {
    pub const LEGACY: Self = Self::Legacy("2025-11-25");
    pub const BOTH: [Self; 2] = [Self::LEGACY, Self::Modern];
}

#[derive(Clone, Copy, Debug)]
pub struct CallId(pub u64);

pub struct Client {
    server: Child,
    input: Option<Box<dyn Write + Send>>,
    lines: Receiver<String>,
    /// Received, and not yet claimed.
    inbox: Vec<Value>,
    era: Era,
    capabilities: Value,
    name: &'static str,
    next_id: u64,
    /// The result of `initialize`; null in the modern era.
    pub greeting: Value,
}

impl Client {
    /// Starts `server`, a complete command line, on pipes.
    pub fn start(server: Command, era: Era) -> Self {
        Self::start_declaring(server, era, json!({}))
    }

    pub fn start_declaring(server: Command, era: Era, capabilities: Value) -> Self {
        Self::start_on_pipes(server, era, ("tests", capabilities))
    }

    pub fn start_named(server: Command, era: Era, name: &'static str) -> Self {
        Self::start_on_pipes(server, era, (name, json!({})))
    }

    fn start_on_pipes(mut server: Command, era: Era, identity: (&'static str, Value)) -> Self {
        server.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = server.spawn().unwrap();
        let (input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
        Self::open(server, input, output, era, identity)
    }

    /// Hosts written for Node give a server sockets rather than pipes.
    #[cfg(unix)]
    pub fn start_on_sockets(mut server: Command, era: Era) -> Self {
        let (input, stdin) = UnixStream::pair().unwrap();
        let (output, stdout) = UnixStream::pair().unwrap();
        server.stdin(OwnedFd::from(stdin));
        server.stdout(OwnedFd::from(stdout));
        Self::open(
            server.spawn().unwrap(),
            input,
            output,
            era,
            ("tests", json!({})),
        )
    }

    fn open(
        server: Child,
        input: impl Write + Send + 'static,
        output: impl Read + Send + 'static,
        era: Era,
        (name, capabilities): (&'static str, Value),
    ) -> Self {
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(output).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });
        let mut client = Self {
            server,
            input: Some(Box::new(input)),
            lines,
            inbox: Vec::new(),
            era,
            capabilities,
            name,
            next_id: 0,
            greeting: Value::Null,
        };
        if let Era::Legacy(revision) = era {
            let hello = json!({
                "protocolVersion": revision,
                "capabilities": client.capabilities,
                "clientInfo": {"name": name, "version": "0"},
            });
            client.greeting = client.request("initialize", hello);
            client.notify("notifications/initialized", json!({}));
        }
        client
    }

    /// `cmd` with this command and no other argument.
    #[track_caller]
    pub fn run(&mut self, command: &str) -> Reply {
        self.cmd(json!({"command": command}))
    }

    /// Starts a job without waiting for it, and returns its id.
    #[track_caller]
    pub fn background(&mut self, command: &str) -> String {
        let reply = self.cmd(json!({"command": command, "wait": 0}));
        reply.is_in("running").id()
    }

    /// Waits for a job's end.
    #[track_caller]
    pub fn finish(&mut self, id: &str) -> Reply {
        self.ps(json!({"id": id, "wait": PATIENCE.as_secs() - 10}))
    }

    #[track_caller]
    pub fn cmd(&mut self, arguments: Value) -> Reply {
        self.call("cmd", arguments)
    }

    #[track_caller]
    pub fn ps(&mut self, arguments: Value) -> Reply {
        self.call("ps", arguments)
    }

    #[track_caller]
    pub fn expand(&mut self, arguments: Value) -> Reply {
        self.call("expand", arguments)
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let call = self.send_call(tool, arguments);
        self.reply(call)
    }

    /// Calls a tool without waiting. Any number of calls may be open at once.
    pub fn send_call(&mut self, tool: &str, arguments: Value) -> CallId {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn reply(&mut self, call: CallId) -> Reply {
        let result = self.result(call);
        Reply { result }
    }

    pub fn cancel(&mut self, call: CallId) {
        self.notify("notifications/cancelled", json!({"requestId": call.0}));
    }

    /// The `result` of any request.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let call = self.send(method, params);
        self.result(call)
    }

    pub fn send(&mut self, method: &str, params: Value) -> CallId {
        let request = self.next_request(method, params);
        self.write(&request);
        CallId(self.next_id)
    }

    /// Sends a call whose arguments are exactly this JSON text.
    pub fn send_call_text(&mut self, tool: &str, arguments: &str) -> CallId {
        let request = self.next_request("tools/call", json!({"name": tool, "arguments": "@"}));
        self.write_line(&request.to_string().replace(r#""@""#, arguments));
        CallId(self.next_id)
    }

    fn next_request(&mut self, method: &str, mut params: Value) -> Value {
        if self.era == Era::Modern {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
            meta["io.modelcontextprotocol/clientCapabilities"] = self.capabilities.clone();
            meta["io.modelcontextprotocol/clientInfo"] = json!({"name": self.name, "version": "0"});
        }
        self.next_id += 1;
        json!({"jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params})
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// The whole response, which may be a JSON-RPC error.
    #[track_caller]
    pub fn response(&mut self, call: CallId) -> Value {
        self.claim("a response", |message| answers(message, call))
    }

    /// Whether a response came before the last message that was waited for.
    pub fn has_response(&self, call: CallId) -> bool {
        self.inbox.iter().any(|message| answers(message, call))
    }

    /// The server's next notification or request with this method.
    #[track_caller]
    pub fn incoming(&mut self, method: &str) -> Value {
        self.claim(method, |message| message["method"] == method)
    }

    /// Answers a request that `incoming` returned.
    pub fn answer(&mut self, request: &Value, result: Value) {
        self.write(&json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
    }

    pub fn write_line(&mut self, line: &str) {
        let input = self.input.as_mut().expect("the server's input is closed");
        input.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    #[cfg(unix)]
    pub fn process(&self) -> super::Process {
        super::Process::with_id(self.server.id())
    }

    /// `kill -9`.
    pub fn crash(mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }

    /// Closes the server's input and waits for it to leave.
    #[track_caller]
    pub fn close(mut self) -> ExitStatus {
        self.input = None;
        self.await_exit()
    }

    #[track_caller]
    pub fn await_exit(&mut self) -> ExitStatus {
        eventually_some("the server exits", || self.server.try_wait().unwrap())
    }

    fn write(&mut self, message: &Value) {
        self.write_line(&message.to_string());
    }

    #[track_caller]
    fn result(&mut self, call: CallId) -> Value {
        let mut response = self.response(call);
        assert!(response["error"].is_null(), "a protocol error: {response}");
        response["result"].take()
    }

    #[track_caller]
    fn claim(&mut self, what: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(index) = self.inbox.iter().position(&is_wanted) {
                return self.inbox.remove(index);
            }
            let left = deadline.saturating_duration_since(Instant::now());
            let line = match self.lines.recv_timeout(left) {
                Ok(line) => line,
                Err(error) => panic!("waiting for {what}: {error}"),
            };
            match serde_json::from_str(&line) {
                Ok(message) => self.inbox.push(message),
                Err(_) => panic!("the server wrote something that is not JSON: {line:?}"),
            }
        }
    }
}

fn answers(message: &Value, call: CallId) -> bool {
    message["id"] == call.0 && message["method"].is_null()
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
