//! Streamable HTTP at `/mcp`. rmcp speaks the protocol; this module decides who gets that far.
//!
//! Clients share one token and one workspace. Each MCP session has a `Session` of its own, and the
//! clients that open none share one.

mod access;
mod address;
mod connections;
mod routes;
mod sessions;
mod token;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use tokio::net::TcpListener;

use super::ServeError;
use super::handler::Handler;
use crate::os::{self, Interrupt, Pollable, Ready};
use access::AccessCheck;
pub(crate) use address::{host_name, listening_address};
use routes::Routes;
pub(crate) use token::{Token, TokenError};

pub(crate) struct Settings {
    pub address: SocketAddr,
    /// Clients may call the server by these names, besides loopback's and its own address.
    pub allowed_hosts: Vec<String>,
    /// Nothing waives the token.
    pub token: Option<Token>,
}

/// Serves until SIGTERM or SIGINT. `announce` gets the URL once connections are taken.
pub(super) async fn serve(
    handler: Handler,
    settings: Settings,
    announce: impl FnOnce(&str),
) -> Result<(), ServeError> {
    let address = settings.address;
    if settings.token.is_none() && !address.ip().is_loopback() {
        return Err(ServeError::OpenToAll(address));
    }
    let cannot_listen = |source| ServeError::Listen { address, source };
    let stop = stop_request().map_err(cannot_listen)?;
    let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
    let bound = listener.local_addr().map_err(cannot_listen)?;
    handler.warm_in_background();
    let access = AccessCheck::new(settings.allowed_hosts, settings.token);
    let routes = Arc::new(Routes::new(handler, access));
    announce(&format!("http://{bound}{}", routes::MCP));
    connections::serve(listener, routes, stop).await;
    Ok(())
}

fn stop_request() -> io::Result<impl Future> {
    let interrupt = Interrupt::on_stop_request()?;
    Ok(tokio::task::spawn_blocking(move || {
        while !interrupt.is_raised() {
            os::wait_for_any(&[(interrupt.as_fd(), Ready::ToRead)], None);
        }
    }))
}
