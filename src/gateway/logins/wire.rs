//! The messages between a stand-in, its porter and their supervisor: JSON lines.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::gateway::Need;

const LONGEST_LINE: usize = 8 << 20;

/// A stand-in says this first.
#[derive(Serialize, Deserialize)]
pub struct Opening {
    pub login: String,
    pub request: serde_json::Value,
}

/// A porter's call on the desk. Each is answered with a `Result<(), Withholding>`.
#[derive(Serialize, Deserialize)]
pub enum DeskCall {
    Obtain(Need),
    Has(Need),
    Advertised { host: String, ids: Vec<String> },
    Withhold { what: String, why: String },
    Log { outcome: String, detail: String },
}

pub fn write(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line)
}

/// Reads a byte at a time, so that what follows the line, such as descriptors, stays in the socket.
pub fn read<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let (mut line, mut byte) = (Vec::new(), [0]);
    while byte != *b"\n" {
        if line.len() > LONGEST_LINE {
            return Err(io::Error::other("the request is over 8 MiB"));
        }
        from.read_exact(&mut byte)?;
        line.extend(byte);
    }
    Ok(serde_json::from_slice(&line)?)
}
