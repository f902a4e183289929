//! What macOS and WSL let no confined program do, so that only `unconfined` helps.

use super::complaints::{KEYCHAIN, OWN_SANDBOX, REFUSED, WSL_INTEROP, says};
use crate::os::Family;

pub const NOT_PERMITTED: &str = "operation not permitted";
const HOMEBREW: &str = "directories are not writable by your user|/cellar is not writable";
#[rustfmt::skip]
const SETUID: [&str; 8] = ["ps", "top", "sudo", "su", "login", "crontab", "at", "traceroute"];

/// Gives a phrase for what the sandbox does, if a line of these `programs` complains of that.
pub fn needs_unconfined(family: Family, line: &str, programs: &[String]) -> Option<&'static str> {
    let lower = line.to_lowercase();
    let says = |phrases| says(&lower, phrases);
    let runs = |name| programs.iter().any(|it| it == name);
    if family != Family::MacOs {
        return says(WSL_INTEROP)
            .then_some("lets no Windows program start, as that would run outside it");
    }
    let is_brews = says(OWN_SANDBOX) || (says(REFUSED) && says("error:|homebrew|/usr/local/"));
    if says(HOMEBREW) || (runs("brew") && is_brews) {
        Some("keeps Homebrew from changing anything, so leave its files' owner and modes alone")
    } else if says(OWN_SANDBOX) && runs("swift") {
        Some("cannot hold SwiftPM's own, which `--disable-sandbox` turns off")
    } else if says(OWN_SANDBOX) {
        Some("cannot hold a program that starts a sandbox of its own")
    } else if says(KEYCHAIN) {
        Some("hides the keychain")
    } else if says(NOT_PERMITTED) && lower.split(": ").any(is_setuid) {
        Some("runs no setuid program, such as `ps`, `top` or `sudo`")
    } else {
        None
    }
}

fn is_setuid(field: &str) -> bool {
    let word = field.rsplit(' ').next().unwrap_or(field);
    let word = word.trim_matches(['\'', '"', '`']);
    let (directory, name) = word.rsplit_once('/').unwrap_or(("", word));
    matches!(directory, "" | "/bin" | "/usr/bin" | "/usr/sbin") && SETUID.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::super::complaints::has_sign;
    use super::*;

    #[test]
    fn what_macos_refuses_is_told_from_its_words() {
        let nested = "sandbox-exec: sandbox_apply: Operation not permitted";
        #[rustfmt::skip]
        let cases = [
            ("ps", "bash: line 1: /bin/ps: Operation not permitted", "setuid"),
            ("ps", "zsh:1: operation not permitted: ps", "setuid"),
            ("pytest", "PermissionError: [Errno 1] Operation not permitted: 'ps'", "setuid"),
            ("go", "fork/exec /usr/bin/top: operation not permitted", "setuid"),
            ("swift", nested, "--disable-sandbox"),
            ("make", nested, "of its own"),
            ("brew", nested, "Homebrew"),
            ("brew", "Error: Operation not permitted @ rb_sysopen - /opt/homebrew/var/x.lock", "Homebrew"),
            ("make", "Error: The following directories are not writable by your user:", "Homebrew"),
            ("git", "fatal: failed to get: -50", "keychain"),
            ("security", "security: SecKeychainSearchCopyNext: The specified item could not be found in the keychain.", "keychain"),
        ];
        for (program, line, expected) in cases {
            let found = |family| needs_unconfined(family, line, &[program.into()]);
            assert!(has_sign(line.as_bytes()), "{line}");
            assert!(
                found(Family::MacOs).is_some_and(|it| it.contains(expected)),
                "{line}"
            );
            assert_eq!(found(Family::Unix), None, "{line}");
        }
    }

    #[test]
    fn a_narrower_grant_is_left_to_serve() {
        for line in [
            "touch: /Users/ann/notes/ps: Operation not permitted",
            "[Errno 1] Operation not permitted: '/opt/homebrew/lib/python3.13/site-packages/x'",
            "bash: ./ps: Permission denied",
            "test_keychain.py: No such file or directory",
        ] {
            assert_eq!(needs_unconfined(Family::MacOs, line, &[]), None, "{line}");
        }
        let beside = "touch: /Users/ann/notes/x: Operation not permitted";
        assert_eq!(
            needs_unconfined(Family::MacOs, beside, &["brew".into()]),
            None
        );
    }
}
