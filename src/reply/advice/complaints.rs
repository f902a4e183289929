//! Picks out the lines in which a command complains, as against those that it only quotes.

use memchr::memmem;

use crate::catalog::{self, Output, Role};
use crate::store::{CommandFacts, StepStatus};
use crate::view::OutputKind;

pub const REFUSED: &str = "permission denied|operation not permitted|read-only file system|\
    resource busy|eacces|eperm|erofs|ebusy|could not write config file|could not lock config file|\
    access denied|accessdenied|insufficient permission|not writable|unable to create|\
    readonly database";
pub const MISSING: &str = "no such file|enoent|cannot connect|can't connect|could not connect|\
    connection refused|failed to connect|error connecting";
pub const OFFLINE: &str = "network is unreachable|could not resolve|couldn't resolve|enetunreach|\
    temporary failure in name resolution|name or service not known|eai_again|enotfound|\
    failed to lookup address|unable to resolve host|no such host|unknownhostexception|\
    nodename nor servname|temporary failure resolving";
pub const SSH: &str =
    "permission denied (publickey|host key verification failed|lfs needs an ssh login";
pub const LFS: &str = "git credentials for http";
pub const SSH_AGENT: &str = "connection to your authentication agent|error connecting to agent";
pub const GPG: &str = "gpg: signing failed|no secret key|no gpg-agent running";
pub const PRIVILEGES: &str = "no new privileges";
pub const KEYCHAIN: &str = "seckeychain|found in the keychain|keychain could not be found|\
    no keychain is available|failed to get: -|failed to store: -|failed to store: 1000";
pub const OWN_SANDBOX: &str = "sandbox_apply: |sandbox initialization failed";
/// WSL names these functions when it cannot reach Windows to start a program there.
pub const WSL_INTEROP: &str = "error: utilbindvsock|error: utilconnect";
pub const UNSET: &str = "not set|unset|not defined|undefined|must be set|is required|missing|\
    keyerror|environment variable|unbound variable|not found|is empty";
const OTHERS: &str = "couldn't connect|isn't writable";
#[rustfmt::skip]
const SIGNS: [&str; 13] = [
    LFS, REFUSED, MISSING, OFFLINE, SSH, SSH_AGENT, GPG, PRIVILEGES, KEYCHAIN, OWN_SANDBOX,
    WSL_INTEROP, UNSET, OTHERS,
];

/// A test runner sums up a good run with one of these.
const TESTS_PASSED: &str = "test result: ok| passed| passing|# fail 0|ℹ fail 0| 0 failures|\
    failures: 0|\nok\n|\nok  \t|\npass\n";
const SHELLS: [&str; 5] = ["bash", "sh", "dash", "zsh", "oarlock"];
const MOST_LINES: usize = 64;
const LONGEST_LINE: usize = 4096;

/// `lower` is in lower case, and `phrases` have `|` between them.
pub fn says(lower: &str, phrases: &str) -> bool {
    let holds = |phrase: &str| memmem::find(lower.as_bytes(), phrase.as_bytes()).is_some();
    phrases.split('|').any(holds)
}

/// Tells whether the output has any words of a complaint.
pub fn has_sign(output: &[u8]) -> bool {
    let lower = output.to_ascii_lowercase();
    let mut phrases = SIGNS.iter().flat_map(|it| it.split('|'));
    phrases.any(|phrase| memmem::find(&lower, phrase.as_bytes()).is_some())
}

/// Gives the name before a line's first colon, which by custom is the program that complains.
pub fn speaker(line: &str) -> Option<&str> {
    let (name, _) = line.split_once(": ")?;
    let is_word = !name.is_empty() && !name.contains([' ', '\t', ':']);
    name.rsplit('/').next().filter(|_| is_word)
}

/// A `Transcript` is the end of a step's output, with what is known of its command.
pub struct Transcript<'a> {
    pub output: &'a str,
    pub command: &'a CommandFacts,
    pub step: &'a StepStatus,
    pub has_failed: bool,
}

impl<'a> Transcript<'a> {
    /// Lists the lines that may report an obstacle, the last first.
    pub fn complaints(&self) -> Vec<&'a str> {
        let lower = self.output.to_ascii_lowercase();
        let phrases = SIGNS.iter().flat_map(|it| it.split('|'));
        let found = |phrase| memmem::rfind_iter(lower.as_bytes(), phrase).take(MOST_LINES);
        let mut places: Vec<usize> = phrases.flat_map(found).collect();
        places.sort_unstable();
        // A test that passes has met what it expected to.
        let is_expected = !self.has_failed && says(&lower, TESTS_PASSED);
        let (only_shows, command) = (self.only_shows(), self.command.text.to_ascii_lowercase());
        let is_sought = |line: &str| {
            let mut phrases = SIGNS.iter().flat_map(|it| it.split('|'));
            !self.has_failed && phrases.any(|it| line.contains(it) && command.contains(it))
        };
        let (mut lines, mut before) = (Vec::new(), usize::MAX);
        for at in places.into_iter().rev() {
            if at >= before || lines.len() == MOST_LINES {
                continue;
            }
            before = lower[..at].rfind('\n').map_or(0, |it| it + 1);
            let end = lower[at..].find('\n').map_or(lower.len(), |it| at + it);
            let (line, small) = (self.output[before..end].trim_end(), &lower[before..end]);
            let may_be_quoted = only_shows || is_sought(small) || is_expected;
            let counts =
                !may_be_quoted || self.is_own(line) || (is_expected && says(small, "warn"));
            if counts && line.len() <= LONGEST_LINE && !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
    }

    /// Tells whether the command does nothing but show text, as `grep` and `git log` do.
    pub fn only_shows(&self) -> bool {
        let rows = || self.command.programs.iter().map(|it| catalog::find(it));
        let passes_on = |role| matches!(role, Role::Git | Role::Launcher(_) | Role::Xargs);
        // A server's client prints data too, but one that fails prints why.
        let mut readers = rows().filter(|it| it.output == Output::Data && it.destroys.is_empty());
        let shows = readers.next().is_some() || rows().any(|it| it.role == Role::Git);
        self.step.kind == OutputKind::Data
            && rows().all(|it| it.output != Output::Log || passes_on(it.role))
            && (shows || !self.has_failed)
    }

    /// Tells whether the line starts with the name of the shell, or of one of the command's programs.
    pub fn is_own(&self, line: &str) -> bool {
        let runs = |name: &str| self.command.programs.iter().any(|it| it == name);
        let is_gits = |name| matches!(name, "fatal" | "error" | "warning") && runs("git");
        // A shell's message is about something that the command holds.
        let mut subjects = line.split(": ").skip(1).filter(|it| it.len() > 1);
        let name = line.split(':').next().and_then(|it| it.rsplit('/').next());
        let is_shells = name.is_some_and(|it| SHELLS.contains(&it))
            && subjects.any(|it| self.command.text.contains(it));
        is_shells || speaker(line).is_some_and(|it| runs(it) || is_gits(it))
    }

    pub fn last_lines(&self, count: usize) -> impl Iterator<Item = &'a str> {
        self.output.lines().rev().take(count)
    }
}
