//! The variables that lead a program to a socket.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::tables;
use super::trail::real;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SocketVariable {
    pub name: String,
    pub value: String,
    pub socket: PathBuf,
}

pub fn variables(variable: &dyn Fn(&str) -> Option<String>) -> Vec<SocketVariable> {
    let named = tables::SOCKET_VARIABLES
        .iter()
        .filter_map(|&(name, prefix)| {
            let value = variable(name)?;
            let path = value.strip_prefix(prefix)?.split(',').next()?.to_owned();
            Some((name, value, path))
        });
    let x11 = variable("DISPLAY").and_then(|value| {
        let number = value.strip_prefix(':')?.split('.').next()?;
        let path = format!("/tmp/.X11-unix/X{number}");
        Some(("DISPLAY", value, path))
    });
    let wayland = variable("WAYLAND_DISPLAY").and_then(|value| {
        let path = PathBuf::from(variable("XDG_RUNTIME_DIR")?).join(&value);
        Some(("WAYLAND_DISPLAY", value, path.to_str()?.to_owned()))
    });
    let all = named.chain(x11).chain(wayland);
    all.filter(|(_, _, path)| path.starts_with('/'))
        .map(|(name, value, path)| SocketVariable {
            name: name.to_owned(),
            value,
            socket: real(path),
        })
        .filter(|variable| variable.socket.to_str().is_some())
        .collect()
}
