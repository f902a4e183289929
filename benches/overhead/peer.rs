//! Other programs that do the same job, as the command line names them.

use std::process::Command;

use serde_json::Value;

use crate::Result;
use crate::scratch::{Scratch, find};
use crate::server::{Era, Server};

#[derive(clap::Args)]
pub struct Peers {
    /// An MCP server on stdio, its tool, and the JSON arguments with which that runs `uname`
    #[arg(long = "peer", num_args = 3, value_names = ["COMMAND", "TOOL", "ARGUMENTS"])]
    servers: Vec<String>,
    /// A command that runs the words after it in a sandbox
    #[arg(long = "cli-peer", value_name = "COMMAND")]
    wrappers: Vec<String>,
}

pub struct ServerPeer {
    pub name: String,
    pub command: Command,
    pub era: Era,
    pub tool: String,
    pub arguments: Value,
}

impl Peers {
    pub fn servers(&self, scratch: &Scratch) -> Result<Vec<ServerPeer>> {
        let peer = |[line, tool, arguments]: &[String; 3]| {
            let (name, mut command) = command(scratch, line)?;
            let era = match Server::open(&mut command, Era::Legacy) {
                Ok(_) => Era::Legacy,
                Err(_) => Era::Modern,
            };
            Ok(ServerPeer {
                name,
                command,
                era,
                tool: tool.clone(),
                arguments: serde_json::from_str(arguments)?,
            })
        };
        self.servers.as_chunks().0.iter().map(peer).collect()
    }

    pub fn wrappers(&self, scratch: &Scratch) -> Result<Vec<(String, Command)>> {
        let lines = self.wrappers.iter();
        lines.map(|line| command(scratch, line)).collect()
    }
}

/// Gives the program's name, and the command. The program is found on the caller's `PATH`.
fn command(scratch: &Scratch, line: &str) -> Result<(String, Command)> {
    let words = shlex::split(line).unwrap_or_default();
    let (program, arguments) = (words.split_first()).ok_or(format!("cannot split {line:?}"))?;
    let path = find(program, &std::env::var("PATH")?)?;
    let name = path.file_name().unwrap_or_default().display().to_string();
    let mut command = scratch.command(&std::path::absolute(path)?, &[]);
    command.args(arguments);
    Ok((name, command))
}
