//! Reads remotes and submodules from git's files. git is not run, since a repository can make it run code.

use std::path::Path;

use super::{Downloads, Origin, address};
use crate::hosts::init::places;
use crate::os::RealPath;
use crate::sandbox::protected::git_config::{self, Entry};
use crate::sandbox::protected::repository::pointed_at;

const MOST_REPOSITORIES: usize = 500;
const MOST_INCLUDES: usize = 16;

impl Downloads {
    pub(super) fn read_remotes(&mut self) {
        let config = places::directory("XDG_CONFIG_HOME").unwrap_or(self.home.join(".config"));
        let files = [config.join("git/config"), self.home.join(".gitconfig")];
        let users = Vec::from_iter(files.iter().flat_map(|it| self.git_settings(it)));
        let root = self
            .workspace
            .ancestors()
            .find(|it| it.join(".git").exists());
        let mut waiting = vec![root.unwrap_or(&self.workspace).to_owned()];
        for _ in 0..MOST_REPOSITORIES {
            let Some(tree) = waiting.pop() else { return };
            let git_dir = pointed_at(&tree, ".git").map_or(tree.join(".git"), |it| it.real);
            let common = pointed_at(&git_dir, "commondir").map_or(git_dir, |it| it.real);
            let own = self.git_settings(&common.join("config"));
            let modules = git_config::read(&tree.join(".gitmodules"));
            let settings = || users.iter().chain(&own);
            let [fetching, pushing] =
                [".insteadof", ".pushinsteadof"].map(|it| rewrites(settings(), it));
            for Entry { key, value } in own.iter().chain(&modules) {
                let parts = key.split_once('.');
                let parts = parts.and_then(|(kind, rest)| Some((kind, rest.rsplit_once('.')?)));
                match parts {
                    Some(("submodule", (_, "path"))) => {
                        let inner = tree.join(value).real_path().ok();
                        waiting.extend(inner.filter(|it| it.starts_with(&tree) && *it != tree));
                    }
                    Some((kind @ ("remote" | "submodule"), (name, "url" | "pushurl"))) => {
                        // git lets a URL be a remote's name.
                        let name = if name.contains([':', '@']) { "" } else { name };
                        let origin = Origin {
                            name: format!("git {kind} {name}").trim_end().to_owned(),
                            is_workspace: true,
                        };
                        let fetched = rewritten(value, &fetching).unwrap_or_else(|| value.clone());
                        let urls = [fetched].into_iter().chain(rewritten(value, &pushing));
                        for address in urls.filter_map(|it| address::of_remote(&it)) {
                            self.add(address, &origin);
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    fn git_settings(&self, path: &Path) -> Vec<Entry> {
        let read = |path: &Path| {
            path.real_path()
                .map_or(Vec::new(), |it| git_config::read(&it))
        };
        let mut entries = read(path);
        let includes = entries.iter().filter(|it| it.key == "include.path");
        let includes = includes.map(|it| match it.value.strip_prefix("~/") {
            Some(below) => self.home.join(below),
            None => path.with_file_name("").join(&it.value),
        });
        let included = Vec::from_iter(includes.take(MOST_INCLUDES).flat_map(|it| read(&it)));
        entries.extend(included);
        entries
    }
}

/// Lists the starts of URLs that git replaces, each with its replacement.
fn rewrites<'a>(settings: impl Iterator<Item = &'a Entry>, kind: &str) -> Vec<(&'a str, &'a str)> {
    let rewrite =
        |it: &'a Entry| Some((&*it.value, it.key.strip_prefix("url.")?.strip_suffix(kind)?));
    settings
        .filter_map(rewrite)
        .take(MOST_REPOSITORIES)
        .collect()
}

fn rewritten(url: &str, rewrites: &[(&str, &str)]) -> Option<String> {
    let fitting = rewrites.iter().filter(|(old, _)| url.starts_with(old));
    let (old, new) = fitting.max_by_key(|(old, _)| old.len())?;
    Some(format!("{new}{}", &url[old.len()..]))
}
