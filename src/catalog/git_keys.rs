//! What a key of git's configuration can make git do.

use super::Names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GitKey {
    /// The key changes neither what runs nor what a command acts on.
    Cosmetic,
    /// The key runs no code, but may change what a command acts on.
    Steering,
    /// The key names code, or another file that can.
    RunsCode,
    Unknown,
}

/// The first pattern that matches decides. A `*` stands for any text.
#[rustfmt::skip]
const KEYS: [(GitKey, Names); 3] = [
    (GitKey::Cosmetic, &[
        "user.name", "user.email", "user.useconfigonly", "user.signingkey", "color.*", "advice.*",
        "log.*", "column.*", "pull.rebase", "pull.ff", "init.defaultbranch", "commit.gpgsign",
        "core.quotepath", "core.autocrlf",
    ]),
    (GitKey::Steering, &[
        "author.*", "committer.*", "status.*", "push.*", "fetch.prune", "fetch.prunetags",
        "rebase.autostash", "rebase.autosquash", "rebase.updaterefs", "merge.ff",
        "merge.conflictstyle", "diff.algorithm", "diff.renames", "diff.colormoved", "rerere.*",
        "commit.verbose", "tag.gpgsign", "tag.sort", "gc.auto", "maintenance.auto", "core.eol",
        "core.safecrlf", "core.filemode", "core.ignorecase", "core.longpaths", "core.symlinks",
        "core.whitespace", "core.abbrev", "core.sparsecheckout", "core.sparsecheckoutcone",
        "branch.sort", "branch.autosetupmerge", "branch.autosetuprebase", "branch.*.remote",
        "branch.*.merge", "branch.*.rebase", "branch.*.pushremote", "branch.*.description",
        "remote.pushdefault", "remote.*.url", "remote.*.pushurl", "remote.*.fetch", "remote.*.push",
        "remote.*.prune", "submodule.recurse", "submodule.*.url", "submodule.*.active",
        "submodule.*.branch", "protocol.file.allow", "protocol.version", "http.postbuffer",
    ]),
    (GitKey::RunsCode, &[
        "alias.*", "include.*", "includeif.*", "pager.*", "filter.*", "hook.*", "credential.*",
        "protocol.*", "difftool.*", "mergetool.*", "browser.*", "man.*", "guitool.*", "sendemail.*",
        "instaweb.*", "url.ext::*", "*command", "*cmd", "*program", "*editor", "*pager",
        "*hookspath", "*fsmonitor", "*askpass", "*gitproxy", "*external", "*textconv", "*driver",
        "*uploadpack", "*receivepack", "*hook", "*helper", "*templatedir", "*difffilter", "*vcs",
        "*tool", "*browser", "*viewer", "*tunnel",
    ]),
];

impl GitKey {
    /// `value` may be only the start of the value, or empty if it is checked elsewhere.
    pub fn of(key: &str, value: &str) -> Self {
        let key = key.to_ascii_lowercase();
        if value.starts_with("ext::") || (key.ends_with(".update") && value.starts_with('!')) {
            return Self::RunsCode;
        }
        let matches = |pattern: &&str| match pattern.split_once('*') {
            Some((start, end)) => key
                .strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end)),
            None => *pattern == key,
        };
        let row = KEYS
            .iter()
            .find(|(_, patterns)| patterns.iter().any(matches));
        row.map_or(Self::Unknown, |&(effect, _)| effect)
    }

    pub fn runs_no_code(self) -> bool {
        matches!(self, Self::Cosmetic | Self::Steering)
    }
}
