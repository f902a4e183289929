//! Which built-in rule a call meets, whatever the spelling of its flags.

use super::Judge;
use super::built_in::{self, BuiltIn};
use super::call::KnownCall;
use super::options::Options;
use super::value::Value;
use crate::catalog::{Hazard, Names, Role};
use crate::policy::paths;
use crate::sandbox::ForcedPush;

/// These subcommands of ours run nothing and change no permission.
#[rustfmt::skip]
const OWN_READ_ONLY: Names = &[
    "ps", "logs", "kill", "expand", "check", "policy", "audit", "stats", "doctor", "compress",
    "completions", "help", "changes",
];

pub fn find(judge: &Judge<'_>, named: &KnownCall<'_>) -> Option<&'static BuiltIn> {
    let is_help = |value: &Value| matches!(value.text(), Some("--help" | "--version"));
    if matches!(named.arguments, [only] if is_help(only)) {
        return None;
    }
    let by_role = match named.program.role {
        Role::Remove => judge.removal(named.arguments),
        Role::Find => judge.removal_by_find(named.arguments),
        Role::Dd => dd(judge, named.arguments),
        Role::Overwrite => overwrite(judge, named),
        Role::Git => git(judge, named),
        Role::Subcommands => subcommand(named),
        Role::Interpreter => python_upload(named.arguments),
        Role::Oarlock => oarlock(named),
        _ => named.program.hazard.map(|hazard| match hazard {
            Hazard::ChangesUser => &built_in::SUDO,
            Hazard::FormatsDisk => &built_in::FORMAT_DISK,
            Hazard::ShutsDown => &built_in::SHUTDOWN,
        }),
    };
    by_role.or_else(|| judge.irreversible(named))
}

fn dd(judge: &Judge<'_>, arguments: &[Value]) -> Option<&'static BuiltIn> {
    let is_device = |output: &str| {
        let is_in_dev = |path: &std::path::PathBuf| {
            path.starts_with("/dev")
                && !path.starts_with("/dev/shm")
                && !paths::is_standard_device(&path.to_string_lossy())
        };
        !paths::is_standard_device(output)
            && judge
                .directories
                .resolve(output)
                .known
                .iter()
                .any(is_in_dev)
    };
    let mut outputs = arguments.iter().filter_map(|argument| {
        argument
            .likely()
            .unwrap_or(argument.start())
            .strip_prefix("of=")
    });
    outputs.any(is_device).then_some(&built_in::WRITE_DEVICE)
}

fn overwrite(judge: &Judge<'_>, named: &KnownCall<'_>) -> Option<&'static BuiltIn> {
    let operands = Options::anywhere(named.arguments, &[]).operands;
    let sources = if named.name == "cp" {
        operands.len().saturating_sub(1)
    } else {
        0
    };
    let mut places = operands[sources..]
        .iter()
        .flat_map(|target| judge.destinations(target).known);
    places
        .any(|path| paths::is_storage_device(&path))
        .then_some(&built_in::WRITE_DEVICE)
}

/// Returns the arguments, with each variable's likely words in its place.
fn likely_words(arguments: &[Value]) -> Vec<Value> {
    let words = |value: &Value| match value.likely() {
        Some(_) => value.likely_words().into_iter().map(Value::known).collect(),
        None => vec![value.clone()],
    };
    arguments.iter().flat_map(words).collect()
}

fn git(judge: &Judge<'_>, named: &KnownCall<'_>) -> Option<&'static BuiltIn> {
    let arguments = || likely_words(named.after_subcommand());
    match named.subcommand() {
        "push" => is_forced_push(&arguments()).then_some(&built_in::FORCE_PUSH),
        "reset" | "clean" | "restore" | "checkout" | "switch" => {
            (judge.discards_work(named, &arguments())).then_some(&built_in::DISCARD_CHANGES)
        }
        _ => None,
    }
}

fn is_forced_push(arguments: &[Value]) -> bool {
    let options = Options::anywhere(arguments, &["-o", "--push-option", "--repo"]);
    let is_forced = options.has(&[
        "-f",
        "-d",
        "--force",
        "--force-with-lease",
        "--mirror",
        "--delete",
        "--prune",
    ]) || (options.operands.iter())
        .any(|refspec| refspec.start().starts_with(['+', ':']));
    is_forced && !options.has(&["-n", "--dry-run"])
}

/// Lists what the text of a `git push` forces. A ref that it does not spell out could be any.
pub fn forced_by(named: &KnownCall<'_>) -> Vec<ForcedPush> {
    let arguments = likely_words(named.after_subcommand());
    if named.subcommand() != "push" || !is_forced_push(&arguments) {
        return Vec::new();
    }
    let options = Options::anywhere(&arguments, &["-o", "--push-option", "--repo"]);
    let is_forced = options.has(&["-f", "--force", "--force-with-lease", "--mirror"]);
    let mut refspecs = Vec::from_iter(options.operands.iter().skip(1).map(|it| match it.text() {
        Some(text) => text.to_owned(),
        None => format!("{}*", it.start()),
    }));
    if options.has(&["--tags"]) {
        refspecs.push("refs/tags/*".into());
    } else if refspecs.is_empty() {
        refspecs.push(
            if options.has(&["--mirror"]) {
                "*"
            } else {
                "HEAD"
            }
            .into(),
        );
    }
    let mut forced = Vec::new();
    for refspec in &refspecs {
        let name = match refspec.trim_start_matches('+').rsplit(':').next() {
            Some("HEAD" | "@") | None => "refs/heads/*",
            Some(name) => name,
        };
        let only_deletes = refspec.starts_with(':') || options.has(&["-d", "--delete"]);
        let deletes = only_deletes || options.has(&["--mirror", "--prune"]);
        let rewrites = !only_deletes && (is_forced || refspec.starts_with('+'));
        for (applies, deletes) in [(deletes, true), (rewrites, false)] {
            forced.extend(applies.then(|| ForcedPush {
                deletes,
                name: name.into(),
            }));
        }
    }
    forced
}

fn subcommand(named: &KnownCall<'_>) -> Option<&'static BuiltIn> {
    if matches!(named.name, "systemctl" | "loginctl" | "init" | "telinit") {
        let is_target = |unit: &Value| {
            matches!(
                unit.start(),
                "poweroff.target" | "reboot.target" | "halt.target"
            )
        };
        let starts_target =
            matches!(named.subcommand(), "start" | "isolate") && named.plain.iter().any(is_target);
        return (starts_target
            || matches!(
                named.subcommand(),
                "poweroff" | "reboot" | "halt" | "kexec" | "0" | "6"
            ))
        .then_some(&built_in::SHUTDOWN);
    }
    let publishes = |word: &str| named.program.publishes.contains(&word);
    // These take several goals, or a second word: `mvn clean deploy`, `yarn npm publish`.
    let takes_more = matches!(named.name, "mvn" | "mvnw" | "gradle" | "gradlew")
        || matches!(named.subcommand(), "npm" | "image");
    let is_publishing = publishes(named.subcommand())
        || (publishes("push") && named.plain.iter().any(|word| word.text() == Some("--push")))
        || (takes_more && named.plain.iter().filter_map(Value::text).any(publishes));
    let is_dry_run = || {
        named.arguments.iter().any(|argument| {
            argument.text() == Some("--dry-run")
                || (named.name == "cargo" && argument.text() == Some("-n"))
        })
    };
    (is_publishing && !is_dry_run()).then_some(&built_in::PUBLISH)
}

fn python_upload(arguments: &[Value]) -> Option<&'static BuiltIn> {
    let mut words = arguments
        .iter()
        .filter_map(Value::text)
        .skip_while(|word| word.starts_with('-'));
    (words
        .next()
        .is_some_and(|first| matches!(first, "twine" | "setup.py" | "poetry" | "flit" | "hatch"))
        && words.any(|word| matches!(word, "upload" | "publish")))
    .then_some(&built_in::PUBLISH)
}

fn oarlock(named: &KnownCall<'_>) -> Option<&'static BuiltIn> {
    if named
        .plain
        .first()
        .and_then(Value::text)
        .is_some_and(|name| OWN_READ_ONLY.contains(&name))
    {
        return Some(&built_in::OWN_JOBS);
    }
    let options = Options::anywhere(named.arguments, named.program.valued);
    let loosens = options.has(&[
        "--config",
        "--profile",
        "--policy-dir",
        "--policies",
        "--hidden",
        "--workspace",
        "--project",
        "--token",
        "--approval",
    ]) || named
        .arguments
        .iter()
        .any(|argument| argument.text() == Some("--tool"))
        || options
            .values(&["--sandbox"])
            .any(|mode| mode.text() != Some("required"))
        || options
            .values(&["--network"])
            .any(|mode| mode.text() != Some("off"));
    let may_approve = named.plain.first().is_some_and(|name| {
        name.text().is_none_or(|name| {
            matches!(
                name,
                "allow" | "approve" | "attach" | "deny" | "hook" | "init" | "top"
            )
        })
    });
    let undoes = named.subcommand() == "undo";
    // A word that is known only at run time could be the option.
    let may_be_option = |it: &Value| {
        it.text().is_none() && (it.splits() || !it.start().starts_with(|first| first != '-'))
    };
    let forces =
        undoes && (options.has(&["-f", "--force"]) || named.plain.iter().any(may_be_option));
    match loosens || may_approve || forces {
        true => Some(&built_in::SELF_APPROVAL),
        false => undoes.then_some(&built_in::OWN_JOBS),
    }
}
