//! What a git command can run, and which configuration file it must write.

use std::path::PathBuf;

use super::add_new;
use crate::catalog::{GitKey, Names};
use crate::os::RealPath;
use crate::policy::judge::call::KnownCall;
use crate::policy::judge::directories::Directories;
use crate::policy::judge::options::Options;
use crate::policy::judge::value::Value;
use crate::policy::judge::{Judge, hazards};

/// These subcommands run no given program and write no given file, but by the options below.
#[rustfmt::skip]
const BOUNDED: Names = &[
    "add", "am", "blame", "branch", "checkout", "cherry-pick", "clean", "clone", "commit", "config",
    "describe", "diff", "fetch", "for-each-ref", "gc", "init", "log", "ls-files", "ls-remote",
    "ls-tree", "merge", "merge-base", "mv", "pull", "push", "rebase", "reflog", "remote", "reset",
    "restore", "rev-list", "rev-parse", "revert", "rm", "shortlog", "show", "show-ref",
    "sparse-checkout", "stash", "status", "submodule", "switch", "symbolic-ref", "tag", "version",
    "worktree",
];
#[rustfmt::skip]
const UNBOUNDED_OPTIONS: Names = &[
    "--output", "--template", "--config", "--upload-pack", "--receive-pack", "--exec",
    "--separate-git-dir", "--directory", "--unsafe-paths",
];
#[rustfmt::skip]
const PLAIN_GLOBAL_OPTIONS: Names = &[
    "--no-pager", "-P", "--no-optional-locks", "--literal-pathspecs",
];

/// A `ConfigChange` is what a `git config` command changes.
pub struct ConfigChange<'a> {
    pub options: Options<'a>,
    pub is_plain: bool,
    pub runs_code: bool,
}

impl Judge<'_> {
    /// Returns true if the call cannot set a key that runs code, nor write a file of its choice.
    pub(super) fn survey_git(&mut self, named: &KnownCall<'_>) -> bool {
        let (subcommand, arguments) = (named.subcommand(), named.after_subcommand());
        let places = self.git_directories(named);
        let options = Options::anywhere(arguments, &["-m", "--message"]);
        let verb = options.operands.first().map_or("", |verb| verb.start());
        let creates = matches!(subcommand, "init" | "clone" | "submodule")
            || (subcommand == "worktree" && verb == "add");
        let is_in_git_directory = |operand: &&Value| {
            let paths = places.resolve(operand.start()).known;
            (paths.iter()).any(|path| path.iter().any(|name| name == ".git"))
        };
        let has_unbounded_option = options.has(UNBOUNDED_OPTIONS)
            || match subcommand {
                "clone" => options.has(&["-c", "-u"]),
                "rebase" => options.has(&["-x"]),
                "submodule" => verb == "foreach",
                "config" => config_change(arguments).is_some_and(|change| !change.is_plain),
                _ => false,
            }
            || ((creates || matches!(subcommand, "mv" | "worktree"))
                && options.operands.iter().any(is_in_git_directory));
        let is_plain = !has_unbounded_option && has_plain_global_options(named);

        self.survey.needs.runs_git = true;
        self.survey.needs.forced.extend(hazards::forced_by(named));
        add_new(&mut self.survey.needs.directories, places.known);
        is_plain && BOUNDED.contains(&subcommand) && are_literal(subcommand, arguments)
    }

    /// Returns where the call works, after any `-C`.
    pub(in crate::policy::judge) fn git_directories(&self, named: &KnownCall<'_>) -> Directories {
        let global = Options::leading(named.arguments, named.program.valued);
        let changes = global.values(&["-C"]).take(8).filter_map(Value::likely);
        changes.fold(self.directories.clone(), |from, to| from.resolve(to))
    }
}

/// Tells whether the call would fail, or do half of its work, if the configuration were read-only.
pub fn surely_writes_config(named: &KnownCall<'_>) -> bool {
    let options = Options::anywhere(named.after_subcommand(), &[]);
    let verb = options.operands.first().map_or("", |verb| verb.start());
    match named.subcommand() {
        "config" => config_change(named.after_subcommand()).is_some(),
        "remote" => matches!(
            verb,
            "add" | "rename" | "remove" | "rm" | "set-url" | "set-branches"
        ),
        "push" => options.has(&["-u", "--set-upstream"]),
        "fetch" | "pull" => options.has(&["--set-upstream"]),
        "branch" => options.has(&[
            "-m",
            "-M",
            "-u",
            "-t",
            "--move",
            "--track",
            "--set-upstream-to",
            "--unset-upstream",
        ]),
        "checkout" | "switch" => options.has(&["-t", "--track"]),
        "submodule" => {
            matches!(verb, "add" | "init" | "deinit" | "sync") || options.has(&["--init"])
        }
        _ => false,
    }
}

/// Returns `None` if the `git config` command only reads.
pub fn config_change(arguments: &[Value]) -> Option<ConfigChange<'_>> {
    let options = Options::anywhere(
        arguments,
        &["-f", "--file", "--type", "--default", "--blob", "--comment"],
    );
    let words: Vec<&str> = options.operands.iter().map(|it| it.start()).collect();
    let is_whole = options.has(&["-e", "--edit", "--rename-section", "--remove-section"]);
    let key = match words[..] {
        _ if options.has(&[
            "-l",
            "--list",
            "--get-all",
            "--get-regexp",
            "--get-urlmatch",
            "--get-color",
        ]) =>
        {
            None?
        }
        _ if is_whole => "",
        ["get" | "list", ..] => None?,
        ["edit" | "rename-section" | "remove-section", ..] => "",
        ["set" | "unset", key, ..] | [key, _, ..] => key,
        [key] if options.has(&["--unset-all"]) => key,
        _ => None?,
    };
    let is_plain = is_plain_key(key) && !options.has(&["-f", "--file", "--global", "--system"]);
    let value = words.last().filter(|_| words.len() > 1).unwrap_or(&"");
    let is_unset = words.first() == Some(&"unset") || options.has(&["--unset", "--unset-all"]);
    let runs_code = !is_unset && GitKey::of(key, value) == GitKey::RunsCode;
    Some(ConfigChange {
        options,
        is_plain,
        runs_code,
    })
}

/// Returns the configuration file of the repository that holds `directory`.
pub fn config_file(directory: &std::path::Path) -> Option<PathBuf> {
    let mut entries = directory.ancestors().map(|above| above.join(".git"));
    let entry = entries.find(|entry| entry.exists())?;
    let pointed_to = |file: &std::path::Path, prefix| {
        let is_small = file
            .metadata()
            .is_ok_and(|it| it.is_file() && it.len() < 4096);
        let text = is_small.then(|| std::fs::read_to_string(file).ok())??;
        Some(file.parent()?.join(text.strip_prefix(prefix)?.trim()))
    };
    let own = pointed_to(&entry, "gitdir:").unwrap_or(entry);
    let common = pointed_to(&own.join("commondir"), "").unwrap_or(own);
    common.join("config").real_path().ok()
}

fn is_plain_key(key: &str) -> bool {
    GitKey::of(key, "").runs_no_code()
}

pub fn has_plain_global_options(named: &KnownCall<'_>) -> bool {
    let global = &named.arguments[..named.arguments.len() - named.plain.len()];
    let mut words = global.iter().map(Value::text);
    while let Some(word) = words.next() {
        let is_plain = match word {
            Some("-C") => words.next().flatten().is_some(),
            Some("-c") => words.next().flatten().is_some_and(|setting| {
                is_plain_key(setting.split('=').next().unwrap_or_default()) && !is_helper(setting)
            }),
            word => word.is_some_and(|word| PLAIN_GLOBAL_OPTIONS.contains(&word)),
        };
        if !is_plain {
            return false;
        }
    }
    true
}

/// Only a message, or what is to be added, may be unknown.
fn are_literal(subcommand: &str, arguments: &[Value]) -> bool {
    let message_options: Names = match subcommand {
        "add" => return true,
        "commit" => &["-m", "-am", "-qm", "-sm", "-qam", "--message"],
        "tag" | "merge" | "stash" => &["-m", "-am", "--message"],
        "gh" => &["--title", "--body"],
        _ => &[],
    };
    let mut is_message = false;
    arguments.iter().all(|argument| {
        if std::mem::take(&mut is_message) {
            return argument.is_one_word;
        }
        is_message = (argument.text()).is_some_and(|text| message_options.contains(&text));
        argument.text().is_some_and(|text| !is_helper(text))
    })
}

/// Recognises a URL such as `ext::COMMAND`, which names a program.
fn is_helper(text: &str) -> bool {
    text.split_once("::")
        .is_some_and(|(start, _)| !start.contains('['))
}
