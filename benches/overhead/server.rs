//! A running MCP server, spoken to in plain JSON-RPC so that no client library is measured.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::Result;
use crate::scratch::Scratch;
use crate::timing::pause;

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    /// Revision 2025-11-25 opens with `initialize`.
    Legacy,
    /// In revision 2026-07-28 each request stands alone.
    Modern,
}

pub struct Server {
    era: Era,
    process: Child,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

pub struct Reply {
    pub text: String,
    /// This is the reply's `_meta["oarlock/result"]`.
    pub result: Value,
    /// The time runs from writing the request to having read the whole reply.
    pub time: Duration,
}

impl Server {
    pub fn start(scratch: &Scratch) -> Result<Self> {
        Self::open(&mut scratch.oarlock(&["serve"]), Era::Legacy)
    }

    pub fn open(command: &mut Command, era: Era) -> Result<Self> {
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or("no pipe from the server")?);
        let mut server = Self {
            era,
            process,
            replies,
            last_id: 0,
        };
        if era == Era::Modern {
            return Ok(server);
        }
        let hello = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": client(),
        });
        server.request("initialize", hello)?;
        let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        server.send(&format!("{initialized}\n"))?;
        Ok(server)
    }

    /// Calls `cmd` and checks that the job ran to its end and succeeded.
    pub fn run(&mut self, arguments: Value) -> Result<Reply> {
        let reply = self.call("cmd", arguments)?;
        if reply.result["state"] != "exited" || reply.result["exit_code"] != 0 {
            return Err(format!("the job did not succeed: {}", reply.text).into());
        }
        Ok(reply)
    }

    /// Fetches one line of a job's archive and checks that it is `expected`.
    pub fn expand_line(&mut self, job: &Reply, line: u64, expected: &str) -> Result<Duration> {
        let arguments = json!({"id": job.result["id"], "start_line": line, "end_line": line});
        let reply = self.call("expand", arguments)?;
        if reply.text.lines().next() != Some(expected) {
            return Err(format!("line {line} is {:?}, not {expected:?}", reply.text).into());
        }
        Ok(reply.time)
    }

    pub fn peak_memory(&self) -> Result<u64> {
        peak_memory(self.process.id())
    }

    pub fn list_tools(&mut self) -> Result<()> {
        let (answer, _) = self.request("tools/list", json!({}))?;
        match answer["tools"][0]["name"].is_string() {
            true => Ok(()),
            false => Err(format!("tools/list answered {answer}").into()),
        }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        let call = json!({"name": tool, "arguments": arguments});
        pause();
        let (answer, time) = self.request("tools/call", call)?;
        match answer["content"][0]["text"].as_str() {
            Some(text) if answer["isError"] != true => Ok(Reply {
                text: text.to_owned(),
                result: answer["_meta"]["oarlock/result"].clone(),
                time,
            }),
            _ => Err(format!("{tool} answered {answer}").into()),
        }
    }

    fn request(&mut self, method: &str, mut params: Value) -> Result<(Value, Duration)> {
        if self.era == Era::Modern {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client(),
            });
        }
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        let request = format!("{request}\n");
        let (mut line, started) = (String::new(), Instant::now());
        self.send(&request)?;
        if self.replies.read_line(&mut line)? == 0 {
            return Err("the server closed its output".into());
        }
        let time = started.elapsed();
        let mut response: Value = serde_json::from_str(&line)?;
        if response["id"] != self.last_id || response["result"].is_null() {
            return Err(format!("{method} answered {line}").into());
        }
        Ok((response["result"].take(), time))
    }

    fn send(&mut self, line: &str) -> Result<()> {
        let requests = self.process.stdin.as_mut().ok_or("no pipe to the server")?;
        Ok(requests.write_all(line.as_bytes())?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // `wait` first closes the server's input, which ends it.
        let _ = self.process.wait();
    }
}

fn client() -> Value {
    json!({"name": "overhead", "version": "0"})
}

/// Gives the most memory that a living process has had resident, in bytes. It works only on Linux.
pub fn peak_memory(process: u32) -> Result<u64> {
    memory(process, "VmHWM:")
}

/// Gives what it has resident now.
pub fn resident_memory(process: u32) -> Result<u64> {
    memory(process, "VmRSS:")
}

fn memory(process: u32, field: &str) -> Result<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let kibibytes = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"))
        .ok_or_else(|| format!("the kernel reports no {field}"))?;
    Ok(kibibytes.trim().parse::<u64>()? * 1024)
}
