//! Which built-in rule a call meets, whatever the spelling of its flags.

use super::Judge;
use super::built_in::{self, BuiltIn};
use super::call::KnownCall;
use super::options::Options;
use super::value::{MOST_WORDS, Value};
use crate::catalog::{Hazard, Names, Role};
use crate::policy::paths;

/// These subcommands of ours run nothing and change no permission.
#[rustfmt::skip]
const OWN_READ_ONLY: Names = &[
    "ps", "logs", "kill", "expand", "check", "policy", "audit", "stats", "doctor", "compress",
    "completions", "help",
];

pub fn find(judge: &Judge<'_>, named: &KnownCall<'_>) -> Option<&'static BuiltIn> {
    let is_help = |value: &Value| matches!(value.text(), Some("--help" | "--version"));
    if matches!(named.arguments, [only] if is_help(only)) {
        return None;
    }
    match named.program.role {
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
    }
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
        Some(text) if value.splits() => text
            .split_whitespace()
            .take(MOST_WORDS)
            .map(Value::known)
            .collect(),
        Some(text) => vec![Value::known(text)],
        None => vec![value.clone()],
    };
    arguments.iter().flat_map(words).collect()
}

fn git(judge: &Judge<'_>, named: &KnownCall<'_>) -> Option<&'static BuiltIn> {
    if !matches!(
        named.subcommand(),
        "push" | "reset" | "clean" | "restore" | "checkout" | "switch"
    ) {
        return None;
    }
    let arguments = likely_words(named.after_subcommand());
    let options = |valued| Options::anywhere(&arguments, valued);
    let names_everything = |options: &Options<'_>| {
        let is_everything = |path: &str| {
            [".", "*", "./*", ":", ":/", ":/*", ":/.", "..", "../.."]
                .contains(&path.strip_suffix('/').unwrap_or(path))
                || (path.contains('/')
                    && judge
                        .directories
                        .resolve(path)
                        .known
                        .iter()
                        .any(|real| real == judge.proposal.workspace))
        };
        options
            .operands
            .iter()
            .filter_map(|operand| operand.likely())
            .any(is_everything)
    };
    let discards = match named.subcommand() {
        "push" => {
            let options = options(&["-o", "--push-option", "--repo"]);
            let is_forced = options.has(&[
                "-f",
                "-d",
                "--force",
                "--force-with-lease",
                "--mirror",
                "--delete",
                "--prune",
            ]) || options
                .operands
                .iter()
                .any(|refspec| refspec.start().starts_with(['+', ':']));
            return (is_forced && !options.has(&["-n", "--dry-run"]))
                .then_some(&built_in::FORCE_PUSH);
        }
        "reset" => options(&[]).has(&["--hard"]),
        "clean" => Some(options(&["-e", "--exclude"])).is_some_and(|options| {
            options.has(&["-f", "--force"]) && !options.has(&["-n", "--dry-run"])
        }),
        "restore" => {
            let options = options(&["-s", "--source"]);
            names_everything(&options)
                && (options.has(&["-W", "--worktree"]) || !options.has(&["-S", "--staged"]))
        }
        "checkout" => Some(options(&["-b", "-B"]))
            .is_some_and(|options| names_everything(&options) || options.has(&["-f", "--force"])),
        "switch" => options(&["-c", "-C"]).has(&["-f", "--force", "--discard-changes"]),
        _ => false,
    };
    discards.then_some(&built_in::DISCARD_CHANGES)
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
        name.text()
            .is_none_or(|name| matches!(name, "allow" | "approve" | "init" | "hook"))
    });
    (loosens || may_approve).then_some(&built_in::SELF_APPROVAL)
}
