//! PowerShell and cmd. We have no parser for them, so their text always asks. It is read as bash
//! only to find what a rule denies.

use std::borrow::Cow;

use super::call::KnownCall;
use super::{Dialect, Judge, built_in};
use crate::catalog::Names;
use crate::os::Family;

/// These change which code a program's name stands for, as `PATH` does.
#[rustfmt::skip]
const LOADERS: Names = &[
    "PATHEXT", "COMSPEC", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "PSMODULEPATH",
];

/// To these shells a backslash is part of a path, and a line may end in CR LF. No span moves.
pub fn for_parser(text: &str, dialect: Dialect) -> Cow<'_, str> {
    match dialect {
        Dialect::Windows => text.replace('\\', "/").replace('\r', " ").into(),
        _ => text.into(),
    }
}

impl Judge<'_> {
    pub(super) fn is_windows_loader(&self, name: &str) -> bool {
        self.policy.settings.family == Family::Windows && LOADERS.contains(&name)
    }

    /// The options of PowerShell and cmd have many spellings, so no call of either is vouched for.
    pub(super) fn look_for_windows_script(&mut self, named: &KnownCall<'_>) {
        let family = self.policy.settings.family;
        if family != Family::Windows || Dialect::of(named.name, family) != Dialect::Windows {
            return;
        }
        // Git Bash takes `//c` for `/c`.
        let starts_text = |word: &&str| {
            let option = word.trim_start_matches(['/', '-']).to_ascii_lowercase();
            option.len() < word.len() && matches!(&*option, "c" | "k" | "command")
        };
        let words = named.arguments.iter().map(|it| it.likely().unwrap_or(""));
        let words: Vec<&str> = words.collect();
        let start = words.iter().position(starts_text).map_or(0, |at| at + 1);
        match words[start..].join(" ").as_str() {
            "" => self.flag(&built_in::OTHER_DIALECT, named.part),
            text => self.inner_script(text, Dialect::Windows, false),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::policy::Decision::{self, Allow, Ask, Deny};
    use crate::policy::rules::PolicyFile;
    use crate::policy::{Action, Policy, Proposal, Settings, Verdict};

    const RULES: &str = "allow git **\nallow cmd **\nallow pwsh **\ndeny git push **\n";

    fn judge(family: Family, shell: &str, text: &str) -> Verdict {
        let file = PolicyFile::parse("test", RULES.as_bytes()).unwrap();
        let policy = Policy {
            rules: file.rules.into_iter().collect(),
            settings: Settings {
                family,
                ..Settings::default()
            },
        };
        let workspace = std::env::temp_dir().join("no-such-workspace");
        policy.judge(Proposal {
            manner: Default::default(),
            action: &Action::Script(text.into()),
            shell: Path::new(shell),
            cwd: workspace.clone(),
            workspace: &workspace,
            env: Vec::new(),
            kept: &[],
            input: None,
            has_live_input: false,
            variables: &(),
            sandbox: None,
            grants: &[],
            remembered: &[],
            history: &(),
        })
    }

    #[track_caller]
    fn expect(decision: Decision, shell: &str, texts: &[&str]) {
        for text in texts {
            let verdict = judge(Family::Windows, shell, text);
            assert_eq!(verdict.decision(), decision, "{shell}: {text}");
        }
    }

    #[test]
    fn no_rule_allows_text_for_powershell_or_cmd() {
        for shell in ["cmd.exe", "CMD.EXE", "powershell.exe", "pwsh"] {
            expect(Ask, shell, &["git status", "echo a", "$x = @{a=1}"]);
        }
        let calls = ["cmd //c git status", "pwsh -enc ZQBjAGgAbwA=", "cmd"];
        expect(Ask, "bash.exe", &calls);
    }

    #[test]
    fn a_deny_rule_holds_however_the_program_is_spelled() {
        let quoted = r#""C:\Program Files\Git\cmd\git.exe" push"#;
        let everywhere = ["git.exe push", "GIT push", "Git.Cmd push", quoted];
        for shell in ["bash.exe", "cmd.exe", "pwsh.exe"] {
            expect(Deny, shell, &everywhere);
        }
        expect(Deny, "cmd.exe", &[r"C:\tools\git push", "git push\r\n"]);
        let inner = [
            "cmd.exe //C git push",
            r"pwsh -NoLogo -Command '.\git push'",
        ];
        expect(Deny, "bash.exe", &inner);
    }

    #[test]
    fn git_bash_is_judged_as_bash_and_runs_the_text_itself() {
        expect(Allow, "BASH.EXE", &["git.exe status | cat", "cat a.txt"]);
        let doubtful = [
            "Path=. git status",
            "PATHEXT=.bat git status",
            "cat /etc/none",
        ];
        expect(Ask, "bash.exe", &doubtful);
        let verdict = judge(Family::Windows, "bash.exe", "git status");
        assert!(verdict.permit.argv().is_none());
    }

    #[test]
    fn macos_tells_no_letter_case_apart_in_a_program() {
        let decide = |text| judge(Family::MacOs, "bash", text).decision();
        for text in [
            "GIT push",
            "/usr/bin/Git push",
            "ENV gIt push",
            "BASH -c 'GIT push'",
            "RM -rf /",
            "cd / && CD /tmp && rm -rf *",
        ] {
            assert_eq!(decide(text), Deny, "{text}");
        }
        for text in ["GIT status", "git PUSH", "Path=. git status", "pwsh -c a"] {
            assert_eq!(decide(text), Allow, "{text}");
        }
        let verdict = judge(Family::MacOs, "bash", "Git status");
        assert_eq!(verdict.permit.argv().unwrap(), ["Git", "status"]);
    }

    #[test]
    fn unix_tells_the_spellings_apart() {
        assert_eq!(judge(Family::Unix, "bash", "GIT push").decision(), Ask);
        assert_eq!(judge(Family::Unix, "pwsh", "git log").decision(), Allow);
    }
}
