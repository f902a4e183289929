//! Connections and logins that are made on a job's behalf.
//!
//! A job's gateway lives in its supervisor, so it lasts exactly as long as the job. What would block runs
//! in a thread. The `desk` decides what the job may have, and asks a person where it must.

mod advertised;
mod desk;
#[cfg_attr(not(unix), path = "no_logins.rs")]
pub mod logins;
mod network;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use advertised::was_advertised;
pub use desk::{Approver, Desk, Need, Ruling};
pub use network::{Proxies, finish_sending};

use crate::os::{self, Descriptor, Network, Pollable, Source};
use crate::sandbox::{ForcedPush, Grant, Layout};

/// What a job's gateway needs to know besides its layout.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub asking: Asking,
    /// A call of the job waits this long for an answer.
    pub patience: Duration,
    /// Questions and grants are kept here, and a question for this long.
    pub state_dir: PathBuf,
    pub expiry: Duration,
    pub proxies: Proxies,
}

/// Whether a person can be asked while the job runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Asking {
    Now,
    /// A question is stored, and what needed it fails.
    Later,
    Never,
}

/// A step that is about to start.
#[cfg_attr(windows, allow(dead_code, reason = "no login is set up there"))]
pub struct Step<'a> {
    pub network: Network,
    /// These are all the variables that oarlock was started with.
    pub person: &'a [(String, String)],
    /// These are the variables that it would get, of which a later one wins.
    pub variables: &'a [&'a (String, String)],
}

/// The supervisor tells a porter this first.
#[derive(Serialize, Deserialize)]
pub struct Briefing {
    /// These are all the variables that oarlock was started with.
    pub person: Vec<(String, String)>,
    pub layout: Layout,
    pub settings: Settings,
    /// The job has these besides what the layout gives all jobs.
    pub grants: Vec<Grant>,
    pub forced: Vec<ForcedPush>,
    /// Each login has its scripts in a directory of this one.
    pub scripts: PathBuf,
}

pub struct Gateway {
    pub desk: Arc<Desk>,
    /// This becomes readable when the desk has news.
    bell: Source,
    network: network::Network,
}

impl Gateway {
    /// `grants` are the job's own.
    pub fn new(
        settings: &Settings,
        layout: &Layout,
        grants: impl Iterator<Item = Grant>,
        approver: Box<dyn Approver>,
    ) -> io::Result<Self> {
        let (bell, rope) = os::report_pipe()?;
        let granted = layout.granted.iter().cloned().chain(grants).collect();
        let desk = Arc::new(Desk::new(settings, granted, approver, rope.into()));
        let network = network::Network::new(&desk, layout, &settings.proxies);
        Ok(Self {
            desk,
            bell,
            network,
        })
    }

    pub fn descriptor(&self) -> Descriptor<'_> {
        self.bell.as_fd()
    }

    pub fn hush(&mut self) {
        self.bell.read(&mut [0; 256]);
    }

    /// Gives the variables by which a command with this network finds the gateway.
    pub fn variables(&mut self, network: Network) -> io::Result<Vec<(String, String)>> {
        match network == Network::Listed && !cfg!(target_os = "linux") {
            true => self.network.proxy_variables(),
            false => Ok(Vec::new()),
        }
    }

    /// Answers a paused call, now or from a thread.
    pub fn take(&mut self, traffic: os::Traffic) {
        #[cfg(target_os = "linux")]
        self.network.take(traffic);
        #[cfg(not(target_os = "linux"))]
        match traffic {}
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.desk.close();
    }
}
