//! Takes connections, a bounded number at a time, and lets go of those that send nothing.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::routes::Routes;
use crate::mcp::LAST_REPLIES;

/// Further connections wait in the kernel's queue.
const MOST_CONNECTIONS: usize = 256;
const MOST_HEADER_BYTES: usize = 64 << 10;
/// This is also how long a connection may rest between requests.
const HEADER_PATIENCE: Duration = Duration::from_secs(10);
const LINGER: Duration = Duration::from_secs(2);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub(super) async fn serve(listener: TcpListener, routes: Arc<Routes>, stop: impl Future) {
    let (stopping, is_stopping) = watch::channel(false);
    let mut open = JoinSet::new();
    let mut stop = pin!(stop);
    loop {
        tokio::select! {
            _ = &mut stop => break,
            Some(_) = open.join_next() => {}
            accepted = listener.accept(), if open.len() < MOST_CONNECTIONS => match accepted {
                Ok((stream, _)) => {
                    open.spawn(converse(stream, Arc::clone(&routes), is_stopping.clone()));
                }
                // Descriptors have run out, or the client has already gone.
                Err(_) => sleep(PAUSE_AFTER_FAILED_ACCEPT).await,
            },
        }
    }
    drop(listener);
    stopping.send_replace(true);
    let all_closed = async { while open.join_next().await.is_some() {} };
    let _ = timeout(LAST_REPLIES, all_closed).await;
    // Closing a connection would cancel its call, and so stop its job. They end with the runtime.
    open.detach_all();
}

async fn converse(
    mut stream: TcpStream,
    routes: Arc<Routes>,
    mut is_stopping: watch::Receiver<bool>,
) {
    let Ok(own) = stream.local_addr() else {
        return;
    };
    // A reply is several small writes, which must not wait for each other's acknowledgement.
    let _ = stream.set_nodelay(true);
    let service = service_fn(move |request| {
        let routes = Arc::clone(&routes);
        async move { Ok::<_, Infallible>(routes.answer(request, own.ip()).await) }
    });
    {
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HEADER_PATIENCE)
                .max_buf_size(MOST_HEADER_BYTES)
                .serve_connection(TokioIo::new(&mut stream), service)
        );
        tokio::select! {
            _ = connection.as_mut() => {}
            _ = is_stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
                return;
            }
        }
    }
    // Closing on unread bytes resets the connection, and the client would never see its refusal.
    let _ = stream.shutdown().await;
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
