//! What jobs can write, which must not decide what a program outside the sandbox runs.

use std::path::Path;

use super::{Grant, Layout, Trail};
use crate::os::Access;

/// Variables whose names end so list places from which code is loaded.
#[rustfmt::skip]
const PLACE_LISTS: [&str; 7] = ["PATH", "LIB", "LIBRARIES", "PRELOAD", "LD_AUDIT", "PYTHONHOME", "BASH_ENV"];
/// These can name code to load in ways of their own.
const LOADER_OPTIONS: [&str; 4] = ["NODE_OPTIONS", "RUBYOPT", "PERL5OPT", "JAVA_TOOL_OPTIONS"];

#[derive(Clone, Copy)]
pub struct Reach<'a> {
    pub layout: &'a Layout,
    pub grants: &'a [Grant],
}

impl Reach<'_> {
    /// Tells whether a job could have written what is at a path, or chosen where it leads.
    pub fn covers(self, path: &Path) -> bool {
        let trail = Trail::from(Path::new("/"), path);
        let directories = trail.links.iter().filter_map(|link| link.parent());
        let is_writable = |path: &Path| {
            let opens = |it: &Grant| matches!(it, Grant::Write(above) if path.starts_with(above));
            self.layout.base.access(path) == Access::Write || self.grants.iter().any(opens)
        };
        !path.is_absolute() || is_writable(&trail.real) || directories.into_iter().any(is_writable)
    }

    /// Gives a list such as `PATH`, less the places that jobs can write.
    pub fn places_beyond(self, list: &str) -> String {
        let places = std::env::split_paths(list).filter(|it| !self.covers(it));
        let list = std::env::join_paths(places).unwrap_or_default();
        list.to_string_lossy().into_owned()
    }

    /// direnv and its like point a person's variables into the workspace.
    pub fn variables_beyond(
        self,
        all: impl Iterator<Item = (String, String)>,
    ) -> Vec<(String, String)> {
        let keep = |(name, mut value): (String, String)| {
            if PLACE_LISTS.iter().any(|it| name.ends_with(it)) {
                value = Some(self.places_beyond(&value)).filter(|it| !it.is_empty())?;
            }
            (!LOADER_OPTIONS.contains(&name.as_str())).then_some((name, value))
        };
        all.filter_map(keep).collect()
    }
}
