//! One HTTP request. A thread makes it, so that Ctrl-C and a time limit can end any wait.

use std::io::Read;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use ureq::http::response::Parts;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::assistant::{AskError, Endpoint};
use crate::os::Interrupt;

const LONGEST_CONNECT: Duration = Duration::from_secs(30);
/// This limit also ends a reply that is only kept alive, and the thread of one that was given up.
const LONGEST_REPLY: Duration = Duration::from_secs(60 * 60);
const LOOK_FOR_INTERRUPT: Duration = Duration::from_millis(50);

pub(super) fn agent(endpoint: &Endpoint) -> Agent {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange; see Cargo.toml"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider.into());
    Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        // A server closes an idle connection while a command runs.
        .max_idle_connections(0)
        .proxy(Proxy::try_from_env().filter(|_| !endpoint.is_loopback()))
        .tls_config(tls.build())
        .timeout_connect(Some(LONGEST_CONNECT))
        .timeout_global(Some(LONGEST_REPLY))
        .user_agent(concat!("oarlock/", env!("CARGO_PKG_VERSION")))
        .build()
        .into()
}

enum ResponsePart {
    Head(Box<Parts>),
    Bytes(Vec<u8>),
    Failed(ureq::Error),
}

pub(super) struct Transfer<'a> {
    pieces: Receiver<ResponsePart>,
    endpoint: &'a Endpoint,
    silence: Duration,
    interrupt: &'a Interrupt,
}

impl<'a> Transfer<'a> {
    /// Sends `body`, and waits for the response's status and headers.
    pub fn start(client: &super::Client<'a>, body: &str) -> Result<(Parts, Self), AskError> {
        let mut request = (client.agent.post(&client.endpoint.url))
            .content_type("application/json")
            .header("accept", "text/event-stream, application/json");
        if let Some(key) = &client.endpoint.key {
            request = request.header("authorization", format!("Bearer {}", key.0));
        }
        let (body, (sender, pieces)) = (body.to_owned(), mpsc::sync_channel(16));
        let work = move || {
            let relayed = request.send(body).and_then(|it| relay(it, &sender));
            if let Err(error) = relayed {
                let _ = sender.send(ResponsePart::Failed(error));
            }
        };
        thread::Builder::new()
            .spawn(work)
            .map_err(AskError::Thread)?;
        let transfer = Self {
            pieces,
            endpoint: client.endpoint,
            silence: client.limits.silence,
            interrupt: client.interrupt,
        };
        match transfer.receive()? {
            Some(ResponsePart::Head(head)) => Ok((*head, transfer)),
            _ => Err(AskError::Dropped("there was no response".to_owned())),
        }
    }

    /// Gives the next bytes of the body, or `None` at its end.
    pub fn next(&self) -> Result<Option<Vec<u8>>, AskError> {
        match self.receive()? {
            Some(ResponsePart::Bytes(bytes)) => Ok(Some(bytes)),
            _ => Ok(None),
        }
    }

    /// Gives the rest of the body, or a little more than `limit` bytes of it.
    pub fn text(&self, limit: usize) -> Result<String, AskError> {
        let mut body = Vec::new();
        while body.len() <= limit
            && let Some(bytes) = self.next()?
        {
            body.extend(bytes);
        }
        Ok(String::from_utf8_lossy(&body).into_owned())
    }

    fn receive(&self) -> Result<Option<ResponsePart>, AskError> {
        let started = Instant::now();
        while !self.interrupt.is_raised() {
            match self.pieces.recv_timeout(LOOK_FOR_INTERRUPT) {
                Ok(ResponsePart::Failed(error)) => return Err(self.explain(error)),
                Ok(piece) => return Ok(Some(piece)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) if started.elapsed() >= self.silence => {
                    return Err(AskError::Silent(self.silence.as_secs_f64()));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(AskError::Interrupted)
    }

    fn explain(&self, error: ureq::Error) -> AskError {
        use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let cause = match error {
            ureq::Error::Timeout(ureq::Timeout::Global) => {
                return AskError::Endless(LONGEST_REPLY.as_secs() / 60);
            }
            ureq::Error::Rustls(cause) => return AskError::Tls(cause.to_string()),
            ureq::Error::Io(cause)
                if cause.get_ref().is_some_and(|it| it.is::<rustls::Error>()) =>
            {
                return AskError::Tls(cause.to_string());
            }
            ureq::Error::Io(cause) => match cause.kind() {
                BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof => {
                    return AskError::Dropped(cause.to_string());
                }
                _ => cause.to_string(),
            },
            other => other.to_string(),
        };
        let server = self.endpoint.url.authority().map(ToString::to_string);
        AskError::Unreachable {
            server: server.unwrap_or_default(),
            cause,
        }
    }
}

/// Passes the response on. It ends early when nobody listens any more, which closes the connection.
fn relay(
    response: ureq::http::Response<ureq::Body>,
    sender: &SyncSender<ResponsePart>,
) -> Result<(), ureq::Error> {
    let (head, body) = response.into_parts();
    let (mut body, mut buffer) = (body.into_reader(), [0; 16 * 1024]);
    let mut piece = ResponsePart::Head(Box::new(head));
    while sender.send(piece).is_ok() {
        piece = match body.read(&mut buffer)? {
            0 => break,
            length => ResponsePart::Bytes(buffer[..length].to_vec()),
        };
    }
    Ok(())
}
