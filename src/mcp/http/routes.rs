//! Answers one HTTP request: the health route, a refusal, or whatever rmcp makes of it.

use std::convert::Infallible;
use std::net::IpAddr;
use std::time::Duration;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use hyper::{Request, StatusCode};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::access::AccessCheck;
use super::sessions::Sessions;
use crate::mcp::LONGEST_MESSAGE_BYTES;
use crate::mcp::handler::Handler;

pub(super) const MCP: &str = "/mcp";
const HEALTH: &str = "/healthz";
const BODY_PATIENCE: Duration = Duration::from_secs(60);

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

#[derive(Debug, thiserror::Error)]
pub(super) enum HttpError {
    #[error("nothing is served here; MCP is at {MCP}")]
    Path,
    #[error("the Host header does not name this server; start it with --allow-host NAME")]
    Host,
    #[error("the Origin header names another site, and web pages may not call this server")]
    Origin,
    #[error("the token is missing or wrong; send `Authorization: Bearer TOKEN`")]
    Token,
    #[error("a message may have at most {} MiB; put large input in a file", LONGEST_MESSAGE_BYTES >> 20)]
    TooLarge,
    #[error("the body did not arrive within {} seconds", BODY_PATIENCE.as_secs())]
    TooSlow,
    #[error("the body is cut short or badly framed")]
    Broken,
}

pub(super) struct Routes {
    access: AccessCheck,
    sessions: Sessions,
    mcp: StreamableHttpService<Handler, LocalSessionManager>,
}

impl Routes {
    pub fn new(handler: Handler, access: AccessCheck) -> Self {
        let sessions = Sessions::new();
        // rmcp would check the host only after we have read the body, so `access` does it.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_max_request_body_bytes(LONGEST_MESSAGE_BYTES);
        let new_handler = move || Ok(handler.for_http_client());
        Self {
            access,
            mcp: StreamableHttpService::new(new_handler, sessions.manager(), config),
            sessions,
        }
    }

    pub async fn answer(&self, request: Request<Incoming>, own: IpAddr) -> Response {
        match request.uri().path() {
            // A probe has no token, and calls the server by whatever address it has.
            HEALTH => plain(StatusCode::OK, "ok"),
            MCP => self.pass_on(request, own).await.unwrap_or_else(refuse),
            _ => refuse(HttpError::Path),
        }
    }

    async fn pass_on(
        &self,
        request: Request<Incoming>,
        own: IpAddr,
    ) -> Result<Response, HttpError> {
        let (head, body) = request.into_parts();
        self.access.check(&head.headers, own)?;
        let body = Full::new(read_whole(body).await?);
        self.sessions.note_use(&head.headers).await;
        let response = self.mcp.handle(Request::from_parts(head, body)).await;
        self.sessions.make_room(response.headers()).await;
        Ok(response)
    }
}

async fn read_whole(body: Incoming) -> Result<Bytes, HttpError> {
    if body.size_hint().lower() > LONGEST_MESSAGE_BYTES as u64 {
        return Err(HttpError::TooLarge);
    }
    let whole = Limited::new(body, LONGEST_MESSAGE_BYTES).collect();
    match tokio::time::timeout(BODY_PATIENCE, whole).await {
        Ok(Ok(whole)) => Ok(whole.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(HttpError::TooLarge),
        Ok(Err(_)) => Err(HttpError::Broken),
        Err(_) => Err(HttpError::TooSlow),
    }
}

fn refuse(refusal: HttpError) -> Response {
    let status = match refusal {
        HttpError::Path => StatusCode::NOT_FOUND,
        HttpError::Host | HttpError::Origin => StatusCode::FORBIDDEN,
        HttpError::Token => StatusCode::UNAUTHORIZED,
        HttpError::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        HttpError::TooSlow => StatusCode::REQUEST_TIMEOUT,
        HttpError::Broken => StatusCode::BAD_REQUEST,
    };
    let mut response = plain(status, &refusal.to_string());
    if status == StatusCode::UNAUTHORIZED {
        let challenge = HeaderValue::from_static("Bearer");
        response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
    }
    response
}

/// It ends the connection, so that only an admitted client can keep one.
fn plain(status: StatusCode, line: &str) -> Response {
    let mut response = Response::new(Full::from(format!("{line}\n")).boxed());
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
    headers.insert(CONNECTION, HeaderValue::from_static("close"));
    response
}
