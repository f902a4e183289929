//! The MCP server: a front door that carries calls to the tools and their replies back.
//!
//! Only a client's cancellation stops a command. When the server ends, by whatever means, its jobs
//! run on under their supervisors, so on stdio SIGTERM and SIGINT need no handler.

mod elicitation;
mod handler;
mod host_mode;
pub(crate) mod http;
mod lines;
mod spellings;
mod tasks;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::sync::Notify;

use crate::engine::Engine;
use crate::os::stdio;
use crate::store::tasks::TaskStoreError;
use crate::tools::{Registry, RegistryError};
use handler::Handler;
use lines::LineTransport;

/// How long calls in flight may still answer once the client has gone or the server is told to
/// stop. It must stay under the five seconds after which rmcp would cancel them.
const LAST_REPLIES: Duration = Duration::from_secs(2);

const LONGEST_MESSAGE_BYTES: usize = 16 << 20;

/// Each waiting call holds a thread; calls past this number queue.
const MOST_CALLS_AT_ONCE: usize = 2048;

/// Says how long the client of a name lets a call take in a workspace, if that is known.
pub(crate) type CallLimit = fn(&str, &std::path::Path) -> Option<Duration>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ServeError {
    #[error(transparent)]
    Tools(#[from] RegistryError),
    #[error(transparent)]
    Tasks(#[from] TaskStoreError),
    #[error("cannot serve on standard input and output: {0}")]
    Io(#[from] io::Error),
    #[error("cannot start the server: {0}")]
    Runtime(io::Error),
    #[error(transparent)]
    Token(#[from] http::TokenError),
    #[error("--no-token is for loopback only: at {0}, other machines could run commands")]
    OpenToAll(SocketAddr),
    #[error("cannot listen on {address}: {source}. Give --http another address, or port 0")]
    Listen {
        address: SocketAddr,
        source: io::Error,
    },
    #[error("the client did not open an MCP session: {0}")]
    Opening(Box<ServerInitializeError>),
    #[error("the MCP server stopped unexpectedly: {0}")]
    Stopped(#[from] tokio::task::JoinError),
}

impl ServeError {
    /// Says whether the mistake is in the flags or the configuration.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Token(_) | Self::OpenToAll(_) | Self::Tools(_))
    }
}

/// Serves one client until it closes our standard input or output.
pub(crate) fn serve_stdio(engine: Engine, limit: CallLimit) -> Result<(), ServeError> {
    let tools = Registry::new(engine.config())?;
    run(Handler::new(engine, tools, limit)?, serve)
}

/// Serves any number of clients until SIGTERM or SIGINT. `announce` gets the URL.
pub(crate) fn serve_http(
    engine: Engine,
    settings: http::Settings,
    limit: CallLimit,
    announce: impl FnOnce(&str),
) -> Result<(), ServeError> {
    let tools = Registry::new(engine.config())?;
    run(Handler::new(engine, tools, limit)?, |handler| {
        http::serve(handler, settings, announce)
    })
}

fn run<F>(handler: Handler, serve: impl FnOnce(Handler) -> F) -> Result<(), ServeError>
where
    F: Future<Output = Result<(), ServeError>>,
{
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(MOST_CALLS_AT_ONCE)
        .build()
        .map_err(ServeError::Runtime)?;
    let result = runtime.block_on(Box::pin(serve(handler.clone())));
    // Threads that still wait on a job must not delay the exit.
    runtime.shutdown_background();
    handler.release_temp();
    result
}

async fn serve(handler: Handler) -> Result<(), ServeError> {
    let (reader, writer, _modes) = stdio::open()?;
    handler.warm_in_background();
    let client_left = Arc::new(Notify::new());
    let transport = LineTransport::new(reader, writer, Arc::clone(&client_left));
    let session = match Box::pin(handler.serve(transport)).await {
        Ok(session) => session,
        Err(
            ServerInitializeError::ConnectionClosed(_)
            | ServerInitializeError::TransportError { .. },
        ) => return Ok(()),
        Err(error) => return Err(ServeError::Opening(Box::new(error))),
    };
    let last_replies_are_due = async {
        client_left.notified().await;
        tokio::time::sleep(LAST_REPLIES).await;
    };
    tokio::select! {
        ended = session.waiting() => ended.map(drop).map_err(ServeError::from),
        () = last_replies_are_due => Ok(()),
    }
}
