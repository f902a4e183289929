//! What a path's name alone says about whether it may be protected.

use std::path::Path;

use crate::sandbox::tables;

/// Branches can have any name, so nothing in these directories of a repository is a setting.
const REFS: [&str; 2] = ["refs", "logs"];

/// Gives each directory whose repository or host's settings `path` is a part of.
pub fn projects_of(path: &Path) -> impl Iterator<Item = &Path> {
    let is_known = |above: &&Path| {
        above.file_name().is_some_and(|name| {
            let mut settings = tables::HOST_SETTINGS.iter();
            name == ".git" || settings.any(|it| it.split('/').next().is_some_and(|it| name == it))
        })
    };
    path.ancestors().filter(is_known).filter_map(Path::parent)
}

/// Gives the git directories, such as a submodule's, of which `path` may be a setting or a hook.
pub fn git_dirs_of(path: &Path) -> impl Iterator<Item = &Path> {
    let names = ["config", "config.worktree", "commondir", "hooks"];
    let settings = path
        .ancestors()
        .filter(move |it| names.iter().any(|name| it.ends_with(name)));
    settings
        .filter_map(Path::parent)
        .filter(|it| is_usual_git_dir(it))
}

/// Tells whether git would put a repository here by itself. Changes in any other go unnoticed.
pub fn is_usual_git_dir(path: &Path) -> bool {
    let Some(top) = path.ancestors().find(|it| it.ends_with(".git")) else {
        return false;
    };
    let mut below = path.strip_prefix(top).unwrap_or(path).iter();
    below
        .next()
        .is_none_or(|first| first == "modules" || first == "worktrees")
        && !below.any(|name| REFS.iter().any(|it| name == *it))
}
