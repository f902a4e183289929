//! Which ports processes listen on, and whether they watch files.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use crate::os::{Process, Serving};

/// Each table comes with the state of a socket that takes what anyone sends.
const TABLES: [(&str, &str); 4] = [("tcp", "0A"), ("tcp6", "0A"), ("udp", "07"), ("udp6", "07")];

pub fn serving(processes: &[Process]) -> Serving {
    let (mut serving, mut sockets) = (Serving::default(), HashSet::new());
    let mut one_in_each_network = BTreeMap::new();
    for Process { id, .. } in processes {
        let open = fs::read_dir(format!("/proc/{id}/fd")).into_iter().flatten();
        for entry in open.flatten() {
            let target = entry.path().read_link().unwrap_or_default();
            let target = target.to_string_lossy();
            if let Some(inode) = target.strip_prefix("socket:[") {
                sockets.insert(inode.trim_end_matches(']').to_owned());
                let network = fs::read_link(format!("/proc/{id}/ns/net")).ok();
                one_in_each_network.insert(network, id);
            } else if target == "anon_inode:inotify" {
                let path = format!("/proc/{id}/fdinfo/{}", entry.file_name().display());
                serving.watches_files |=
                    fs::read_to_string(path).is_ok_and(|it| it.contains("inotify wd:"));
            }
        }
    }
    for id in one_in_each_network.values() {
        for (table, listening) in TABLES {
            let table = fs::read_to_string(format!("/proc/{id}/net/{table}")).unwrap_or_default();
            let port = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
                [_, local, _, state, _, _, _, _, _, inode, ..]
                    if state == listening && sockets.contains(inode) =>
                {
                    u16::from_str_radix(local.rsplit(':').next()?, 16).ok()
                }
                _ => None,
            };
            serving.ports.extend(table.lines().filter_map(port));
        }
    }
    serving
}
