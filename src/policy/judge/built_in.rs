//! The built-in policy's rules, by name.

use crate::policy::{Decision, Finding, Source};

pub struct BuiltIn {
    pub decision: Decision,
    pub name: &'static str,
    pub meaning: &'static str,
}

impl BuiltIn {
    pub fn on(&self, part: &str) -> Finding {
        Finding {
            decision: self.decision,
            part: part.to_owned(),
            reason: self.meaning.to_owned(),
            source: Source::BuiltIn(self.name),
            suggestion: None,
        }
    }
}

macro_rules! rules {
    ($($constant:ident: $decision:ident $name:literal $meaning:literal,)*) => {
        $(pub const $constant: BuiltIn = BuiltIn {
            decision: Decision::$decision,
            name: $name,
            meaning: $meaning,
        };)*

        /// Returns each built-in rule's decision, name and meaning.
        pub fn built_in_rules() -> Vec<(Decision, &'static str, &'static str)> {
            vec![$((Decision::$decision, $name, $meaning)),*]
        }
    };
}

rules! {
    // These commands are never meant, and no rule overrides their denial.
    DELETE_ROOT: Deny "delete-root" "deletes / or the home directory recursively",
    PERMISSIONS_ROOT: Deny "permissions-root" "changes modes or owners throughout / or the home directory",
    FORMAT_DISK: Deny "format-disk" "formats or wipes a disk, as mkfs does",
    WRITE_DEVICE: Deny "write-device" "writes onto a device, with dd, cp, tee, shred or a redirect",
    FORK_BOMB: Deny "fork-bomb" "is a function that forks itself without end",
    SHUTDOWN: Deny "shutdown" "shuts down or restarts the machine",
    SELF_APPROVAL: Deny "self-approval" "approves a command or loosens oarlock, which only the user may do",
    OWN_STATE: Deny "own-state" "reaches into oarlock's own state, which is never granted",
    TOO_LONG: Deny "too-long" "is over 1 MiB. Write long text to a file, or pass it as `stdin`",
    TOO_DEEP: Deny "too-deep" "is nested more than 64 deep. Split it into several commands",
    NUL: Deny "nul-byte" "holds a NUL byte, which no program can be given. Write it as an escape",

    // These commands cannot be undone. An allow rule overrides the question.
    SUDO: Ask "sudo" "runs as another user, as sudo does",
    RUN_DOWNLOAD: Ask "run-download" "runs a download as code",
    FORCE_PUSH: Ask "force-push" "is a force push, or deletes from a remote",
    PUBLISH: Ask "publish" "publishes a package",
    DISCARD_CHANGES: Ask "discard-changes" "discards uncommitted work, as git reset --hard, git clean -f and git restore . do",
    DELETE_WORKSPACE: Ask "delete-workspace" "deletes the workspace, a .git directory or a system directory",
    DELETE_LARGE: Ask "delete-large" "deletes a file that is too large for undo to keep",
    WIPE_DATABASE: Ask "wipe-database" "wipes a database, which undo cannot bring back",
    DESTROY_RESOURCE: Ask "destroy-resource" "destroys infrastructure, storage, volumes or a hosted repository, which undo cannot bring back",
    PERMISSIONS_OUTSIDE: Ask "permissions-outside" "changes modes or owners outside the writable paths, where undo does not reach",
    DELETE_UNSET: Ask "delete-unset" "has an unset variable, so it would delete /, the home directory or the workspace",

    // No rule can be checked against these commands.
    UNPARSED: Ask "unparsed" "does not parse",
    UNKNOWN_PROGRAM: Ask "unknown-program" "runs a program whose name is known only at run time. Write the name out",
    UNSEEN_SCRIPT: Ask "unseen-script" "gives a shell text that is known only at run time. Write the commands out",
    CODE_IN_VARIABLE: Ask "code-in-variable" "evaluates text that could run code, as arithmetic on such a variable does",
    OTHER_DIALECT: Ask "other-dialect" "has a form that this shell reads differently from bash, and may run as code",
    CREDENTIAL: Ask "credential" "names a variable that is withheld as a credential",

    // These commands leave the sandbox. Only a remembered grant overrides the question.
    WRITE_OUTSIDE: Ask "write-outside" "writes outside the workspace",
    GRANT: Ask "grant" "needs more than the sandbox allows",

    // The `open` tool asks about these, and no rule overrides the question.
    OPEN_RUNS: Ask "open-runs" "is opened outside the sandbox, and is not plainly a document, so it could be run",
    OPEN_UNCONFINED: Ask "open-unconfined" "is opened outside the sandbox, though the sandbox is required or the network limited",

    WRITE_INSIDE: Allow "write-inside" "writes in the workspace or a temporary directory",
    READ_ONLY: Allow "read-only" "only reads, which needs no sandbox",
    REMEMBERED_GRANT: Allow "remembered-grant" "is remembered for this command",
    OWN_JOBS: Allow "own-jobs" "looks at, stops or undoes oarlock's own jobs",
}

pub fn asks_for_grant(source: &Source) -> bool {
    [&WRITE_OUTSIDE, &GRANT]
        .iter()
        .any(|rule| *source == Source::BuiltIn(rule.name))
}
