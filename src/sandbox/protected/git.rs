//! The part of a survey that follows git from a work tree to all that it would read and run.

use std::path::{Path, PathBuf};

use super::repository::pointed_at;
use super::{Protection, Survey, git_config, is_directory};
use crate::sandbox::tables;
use crate::sandbox::trail::Trail;

/// One configuration may bring in this many files, since includes can form a loop.
const MOST_INCLUDES: usize = 32;
/// A submodule's name is a path, so its git directory may lie this far below `modules`.
const MODULE_DEPTH: usize = 5;

/// What a repository's configuration says about other places.
#[derive(Default)]
struct Pointers {
    hooks: Vec<String>,
    work_tree: Option<String>,
    files_read: usize,
}

impl Survey<'_> {
    /// Surveys the work tree whose top is `root`, and returns false if there is none.
    pub(super) fn work_tree(&mut self, root: &Path) -> bool {
        if self.found.work_trees.contains_key(root) {
            return true;
        }
        let dot_git = root.join(".git");
        self.consulted.push(dot_git.clone());
        let Ok(entry) = dot_git.symlink_metadata() else {
            return false;
        };
        let git_dir = if entry.is_dir() {
            dot_git
        } else {
            let target = self.add_links(Trail::from(root, ".git"), Protection::GitPointer);
            match pointed_at(root, ".git") {
                Some(trail) => {
                    self.note(target, Protection::GitPointer, false);
                    self.add_links(trail, Protection::GitPointer)
                }
                None => target,
            }
        };
        self.found
            .work_trees
            .insert(root.to_owned(), git_dir.clone());
        let mut hooks = self.git_dir(&git_dir);
        hooks.extend(self.shared_hooks());
        for path in hooks {
            let trail = self.configured_path(root, &path);
            // Husky's hooks, in `.husky/_`, only hand over to the scripts beside that directory.
            let scripts = trail
                .real
                .parent()
                .filter(|_| trail.real.ends_with(".husky/_"));
            if let Some(scripts) = scripts {
                self.add(Trail::from(scripts, ""), Protection::Hook);
            }
            self.add(trail, Protection::Hook);
        }
        true
    }

    /// Gives every `core.hooksPath` that is set for it.
    pub(super) fn git_dir(&mut self, git_dir: &Path) -> Vec<String> {
        if let Some(hooks) = self.hooks_paths.get(git_dir) {
            return hooks.clone();
        }
        if !self.found.git_dirs.insert(git_dir.to_owned()) {
            return Vec::new();
        }
        let mut pointers = Pointers::default();
        // One listing is cheaper than asking for each name, most of which are absent.
        let names: Vec<_> = self
            .list(git_dir)
            .take(super::MOST_ENTRIES)
            .map(|entry| entry.file_name())
            .collect();
        let is_whole = (1..super::MOST_ENTRIES).contains(&names.len());
        let has = |wanted: &str| !is_whole || names.iter().any(|name| name == wanted);
        for name in ["config", "config.worktree"]
            .into_iter()
            .filter(|name| has(name))
        {
            self.config(Trail::from(git_dir, name), &mut pointers);
        }
        if has("hooks") {
            self.add(Trail::from(git_dir, "hooks"), Protection::Hook);
        }
        if has("commondir") {
            self.add(Trail::from(git_dir, "commondir"), Protection::GitPointer);
            if let Some(trail) = pointed_at(git_dir, "commondir") {
                let common = self.add_links(trail, Protection::GitPointer);
                pointers.hooks.extend(self.git_dir(&common));
            }
        }
        self.hooks_paths
            .insert(git_dir.to_owned(), pointers.hooks.clone());
        if let Some(root) = &pointers.work_tree {
            self.work_tree(&Trail::from(git_dir, root).real);
        }
        let descends = !(self.is_shallow && super::names::is_usual_git_dir(git_dir));
        if descends && has("worktrees") {
            for linked in self.subdirectories(&git_dir.join("worktrees")) {
                self.git_dir(&linked);
                self.consulted.push(linked.join("gitdir"));
                let dot_git = pointed_at(&linked, "gitdir").map(|trail| trail.real);
                let root = dot_git.as_deref().and_then(Path::parent);
                if let Some(root) = root.filter(|root| self.is_writable(root)) {
                    self.work_tree(root);
                }
            }
        }
        if descends && has("modules") {
            self.modules(&git_dir.join("modules"), MODULE_DEPTH);
        }
        pointers.hooks
    }

    fn modules(&mut self, directory: &Path, depth: usize) {
        for below in self.subdirectories(directory) {
            if below.join("HEAD").exists() {
                self.git_dir(&below);
            } else if depth > 1 {
                self.modules(&below, depth - 1);
            }
        }
    }

    fn shared_hooks(&mut self) -> Vec<String> {
        if self.shared_hooks.is_none() {
            let (layout, mut pointers) = (self.layout, Pointers::default());
            for path in layout.places.spelled(tables::GIT_CONFIGS) {
                if path.exists() {
                    self.config(layout.places.trail(&path), &mut pointers);
                }
                self.consulted.push(path);
            }
            self.shared_hooks = Some(pointers.hooks);
        }
        self.shared_hooks.clone().unwrap_or_default()
    }

    /// Conditional includes all count, since a job can change the branch that they depend on.
    fn config(&mut self, trail: Trail, pointers: &mut Pointers) {
        if pointers.files_read == MOST_INCLUDES {
            return;
        }
        pointers.files_read += 1;
        // An include is relative to the file as it was named, which may be a link.
        let named = trail
            .links
            .last()
            .filter(|link| !link.is_dir())
            .unwrap_or(&trail.real);
        let directory = named.parent().unwrap_or(named).to_owned();
        let path = self.add_links(trail, Protection::GitConfig);
        let entries = git_config::read(&path);
        for entry in &entries {
            match entry.key.as_str() {
                "core.hookspath" if pointers.hooks.len() < MOST_INCLUDES => {
                    pointers.hooks.push(entry.value.clone())
                }
                "core.worktree" => pointers.work_tree = Some(entry.value.clone()),
                _ if entry.is_include() && pointers.files_read < MOST_INCLUDES => {
                    self.config(self.configured_path(&directory, &entry.value), pointers);
                }
                _ => {}
            }
        }
        if !path.is_dir() {
            self.note(path, Protection::GitConfig, false);
        }
    }

    fn configured_path(&self, base: &Path, value: &str) -> Trail {
        match (value.strip_prefix("~/"), &self.layout.places.home) {
            (Some(rest), Some(home)) => Trail::from(home, rest),
            _ => Trail::from(base, value),
        }
    }

    fn subdirectories(&mut self, directory: &Path) -> Vec<PathBuf> {
        self.list(directory)
            .filter(is_directory)
            .map(|entry| entry.path())
            .collect()
    }
}
