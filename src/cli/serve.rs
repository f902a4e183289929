//! `oarlock serve`: the MCP server. Standard output belongs to the protocol.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;

use super::{Failure, print};
use crate::config::Config;
use crate::engine::{Engine, Error};
use crate::hosts::init::{call_limit, call_limit_over_http};
use crate::mcp::http::{self, Token};
use crate::mcp::{self, ServeError};

const AT_A_TERMINAL: &str = "oarlock: waiting for an MCP client on standard input; Ctrl-C ends this. \
    An agent host starts the server itself, once `oarlock init HOST` has set it up";

const EXAMPLES: &str = "\
Examples:
  oarlock serve
  oarlock serve --workspace ~/src/app --tools cmd,ps
  oarlock serve --http 8080
  oarlock serve --http 0.0.0.0:8080 --token-file ~/token --allow-host shell.example.com";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Serve at http://ADDR/mcp: a port of loopback (0 picks one), or IP:PORT
    #[arg(long, value_name = "ADDR", value_parser = http::listening_address)]
    http: Option<SocketAddr>,
    /// Read the bearer token here [default: one generated into $XDG_STATE_HOME/oarlock/http-token]
    #[arg(long, requires = "http", value_name = "FILE", value_hint = ValueHint::FilePath)]
    token_file: Option<PathBuf>,
    /// Ask for no token, so that every program on this machine may call. Loopback only
    #[arg(long, requires = "http", conflicts_with = "token_file")]
    no_token: bool,
    /// Further names that clients call this server by, with commas between
    #[arg(long, requires = "http", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = http::host_name)]
    allow_host: Vec<String>,
}

pub(super) fn run(config: Config, args: Args) -> Result<ExitCode, Failure> {
    match args.http {
        Some(address) => over_http(config, address, args)?,
        None => {
            let engine = checked_engine(config)?;
            if io::stdin().is_terminal() {
                print::note(AT_A_TERMINAL);
            }
            mcp::serve_stdio(engine, call_limit)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn over_http(mut config: Config, address: SocketAddr, args: Args) -> Result<(), Failure> {
    let token = match &args.token_file {
        Some(path) => Some(Token::from_file(path)),
        None => (!args.no_token).then(|| Token::from_state(&config.state_dir)),
    };
    let token = token.transpose().map_err(ServeError::from)?;
    // A job that had the token could call the server, and approve its own requests.
    let token_path = token.as_ref().map(|token| token.path().to_owned());
    config.sandbox.hidden.extend(token_path.clone());
    let engine = checked_engine(config)?;

    let is_confined = engine.sandbox().is_some_and(|sandbox| sandbox.is_working);
    let mut notes = vec![match token_path {
        Some(path) if is_confined => format!("the bearer token is in {path:?}"),
        Some(path) => format!("the bearer token is in {path:?}; with no sandbox, jobs can read it"),
        None => "no token is needed: any program on this machine, a job included, can run \
                 commands and approve them"
            .to_owned(),
    }];
    if !address.ip().is_loopback() {
        notes.push("traffic is not encrypted; use a private network or a TLS proxy".to_owned());
    }
    let settings = http::Settings {
        address,
        allowed_hosts: args.allow_host,
        token,
    };
    Ok(mcp::serve_http(
        engine,
        settings,
        call_limit_over_http,
        |url| {
            let notes = notes.join("\noarlock: ");
            print::note(&format!("oarlock: serving {url}\noarlock: {notes}"));
        },
    )?)
}

/// A broken policy stops the start, where the user sees it, rather than the first call.
fn checked_engine(config: Config) -> Result<Engine, Failure> {
    let engine = Engine::new(config).with_usable_store();
    engine.policy().map_err(Error::from)?;
    if let Some(store) = engine.substitute_store() {
        let state_dir = &engine.config().state_dir;
        print::note(&format!(
            "oarlock: {state_dir:?} cannot be written, so new jobs are kept in {store:?} and no \
             approval is stored. Make it writable, or set XDG_STATE_HOME"
        ));
    }
    Ok(engine)
}
