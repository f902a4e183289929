//! The variables that a job will have, as judging sees them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ffi::OsStr;

use crate::engine::Engine;
use crate::engine::keeping::Kept;
use crate::policy::{Sharing, Variables};
use crate::sandbox::Layout;

/// The sandbox never sets these, so a verdict that reads only them needs no layout.
const LEFT_ALONE: [&str; 3] = ["HOME", "PATH", "USER"];

/// These are oarlock's own variables, and over them those that the sandbox sets.
pub struct JobVariables<'a> {
    engine: &'a Engine,
    kept: &'a Kept,
    of_sandbox: OnceCell<Vec<(String, String)>>,
}

impl<'a> JobVariables<'a> {
    pub fn of(engine: &'a Engine, kept: &'a Kept) -> Self {
        Self {
            engine,
            kept,
            of_sandbox: OnceCell::new(),
        }
    }
}

impl Variables for JobVariables<'_> {
    fn get(&self, name: &str) -> Option<(&str, Sharing)> {
        let engine = self.engine;
        if self.kept.unset.contains(name) {
            return None;
        } else if let ("PATH", Some(path)) = (name, &self.kept.search_path) {
            return Some((path, Sharing::Passed));
        }
        if engine.has_sandbox() && !LEFT_ALONE.contains(&name) {
            let set = (self.of_sandbox).get_or_init(|| set_by(engine.layout(), engine));
            if let Some((_, value)) = set.iter().find(|(other, _)| other == name) {
                return Some((value, Sharing::Passed));
            }
        }
        engine.environment().get(name)
    }

    fn exact_search_path(&self) -> Cow<'_, OsStr> {
        match &self.kept.search_path {
            Some(path) => self.engine.environment().exact_values.restore("PATH", path),
            None => self.engine.environment().exact_search_path(),
        }
    }
}

/// Lists the sandbox's variables that the user's allowlist lets through.
pub fn set_by(layout: &Layout, engine: &Engine) -> Vec<(String, String)> {
    let allowlist = engine.config.environment.allowlist.as_ref();
    let mut variables = layout.variables();
    variables.retain(|(name, _)| allowlist.is_none_or(|it| it.contains(name)));
    variables
}
