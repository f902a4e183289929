//! Holds a job's connections to a list of hosts.
//!
//! On Linux the job's own calls come to us (`paused`), and so do its DNS queries (`dns`), from which we know
//! what `names` an address stands for. Elsewhere it is given a proxy (`endpoint`). Either way the `gate`
//! decides, and a connection that cannot be the job's own goes through a `relay`, and any `proxies` beyond.

mod addresses;
#[cfg(target_os = "linux")]
mod dns;
mod endpoint;
mod gate;
mod http;
#[cfg(target_os = "linux")]
mod names;
#[cfg(target_os = "linux")]
mod paused;
mod proxies;
mod relay;
#[cfg(all(test, unix))]
mod tests;

use std::io;
use std::sync::Arc;

use gate::Gate;
pub use proxies::Proxies;
pub use relay::finish_sending;

use super::Desk;
use crate::os::Interrupt;
use crate::sandbox::Layout;

const STACK_BYTES: usize = 256 << 10;

pub struct Network {
    gate: Arc<Gate>,
    /// This is raised when the job is over, for the threads that listen.
    end: Option<Arc<Interrupt>>,
    proxy_url: Option<String>,
    #[cfg(target_os = "linux")]
    paused: paused::Paused,
}

impl Network {
    pub fn new(desk: &Arc<Desk>, layout: &Layout, proxies: &Proxies) -> Self {
        Self::behind(Gate::new(
            Arc::clone(desk),
            layout.denied_hosts.clone(),
            proxies,
        ))
    }

    fn behind(gate: Gate) -> Self {
        Self {
            gate: Arc::new(gate),
            end: None,
            proxy_url: None,
            #[cfg(target_os = "linux")]
            paused: paused::Paused::default(),
        }
    }

    /// Starts the job's proxy, and gives the variables that name it.
    pub fn proxy_variables(&mut self) -> io::Result<Vec<(String, String)>> {
        let url = match self.proxy_url.take() {
            Some(url) => url,
            None => endpoint::start(Arc::clone(&self.gate), self.end()?)?,
        };
        Ok(endpoint::variables(self.proxy_url.insert(url)))
    }

    fn end(&mut self) -> io::Result<Arc<Interrupt>> {
        let end = match self.end.take() {
            Some(end) => end,
            None => Arc::new(Interrupt::new()?),
        };
        Ok(Arc::clone(self.end.insert(end)))
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        self.end.iter().for_each(|end| end.raise());
    }
}

/// Waits until a socket can be read. Returns false once the job is over.
#[cfg(unix)]
fn is_readable(socket: &impl crate::os::Pollable, end: &Interrupt) -> bool {
    use crate::os::{self, Pollable, Ready};
    let sources = [socket.as_fd(), end.as_fd()].map(|it| (it, Ready::ToRead));
    while !end.is_raised() {
        if os::wait_for_any(&sources, None)[0] {
            return true;
        }
    }
    false
}

fn in_thread(task: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(task).map(drop)
}
