//! Runs scripts that the rules cannot see into, so that only the sandbox stands in their way.

use std::process::Command;

use crate::support::{Kernel, Scratch};

pub struct Ran {
    pub code: Option<i32>,
    /// Both streams.
    pub text: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Self {
            code: output.status.code(),
            text,
        }
    }

    #[track_caller]
    pub fn succeeded(&self) -> &Self {
        assert_eq!(self.code, Some(0), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn has(&self, part: &str) -> &Self {
        assert!(self.text.contains(part), "no {part:?} in {}", self.text);
        self
    }

    #[track_caller]
    pub fn lacks(&self, part: &str) -> &Self {
        assert!(!self.text.contains(part), "{part:?} in {}", self.text);
        self
    }
}

/// Prepares things outside the sandbox.
#[track_caller]
pub fn set_up(scratch: &Scratch, script: &str) {
    Ran::of(scratch.command("sh").args(["-ec", script])).succeeded();
}

/// `oarlock FLAGS -c`, of a program that holds the script.
pub fn unseen(scratch: &Scratch, flags: &[&str], script: &str) -> Command {
    scratch.stand_in("task", script);
    scratch.oarlock(&[flags, &["-c", "task"]].concat())
}

pub fn run(scratch: &Scratch, script: &str) -> Ran {
    Ran::of(&mut unseen(scratch, &[], script))
}

/// A script that prints `wrote PATH` or `kept PATH` for each.
pub fn try_writing(paths: &str) -> String {
    format!(
        r#"for p in {paths}; do if (echo >>"$p") 2>/dev/null; then echo "wrote $p"; else echo "kept $p"; fi; done"#
    )
}

/// Gives `None`, and says that the test skips, where the kernel lacks one of the sandbox's layers.
pub fn sandboxed() -> Option<Scratch> {
    Kernel::EveryLayer.or_skips().then(Scratch::new)
}

/// The same without the sandbox, to show that nothing else stops it.
pub fn unconfined(scratch: &Scratch, script: &str) -> Ran {
    scratch.configure("[shell]\ndefault_action = 'allow'");
    let ran = Ran::of(&mut unseen(scratch, &["--sandbox", "off"], script));
    ran.lacks("nothing was run");
    ran
}

/// Applies what a run held back.
#[track_caller]
pub fn approve(scratch: &Scratch, text: &str) -> Ran {
    let (_, rest) = text
        .split_once("`oarlock approve ")
        .unwrap_or_else(|| panic!("nothing is held: {text}"));
    Ran::of(&mut scratch.oarlock(&["approve", rest.split('`').next().unwrap()]))
}

/// A workspace that is a repository, with a tracked `.mcp.json` that holds `1` and another branch where it holds `2`.
pub fn repository() -> Option<Scratch> {
    let scratch = sandboxed()?;
    set_up(
        &scratch,
        "rm -rf sub; git init -qb other; echo 2 >.mcp.json; git add .; git commit -qm two
        git checkout -qb main; echo 1 >.mcp.json; git commit -qam one",
    );
    Some(scratch)
}
