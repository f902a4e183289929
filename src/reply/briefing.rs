//! What a model is told of the sandbox before its first call.

use super::FrontDoor;
use crate::engine::Engine;
use crate::os::{self, Network};
use crate::sandbox::Mode;

impl Engine {
    /// Says what an agent should know of the sandbox. It starts no job.
    pub(crate) fn sandbox_briefing(&self, door: &FrontDoor) -> String {
        let (settings, support) = (&self.config().sandbox, os::support());
        if !os::FAMILY.has_sandbox() {
            return format!(
                "There is no sandbox on Windows: commands run unconfined. The shell is {}.",
                self.usual_shell().display()
            );
        }
        if settings.mode == Mode::Off {
            return "The sandbox is off: commands run unconfined.".into();
        }
        if !support.is_working() {
            let cause = if cfg!(target_os = "macos") {
                "sandbox-exec fails"
            } else if support.confines_files {
                "seccomp is missing"
            } else {
                "Landlock is missing"
            };
            return format!(
                "The sandbox is not working ({cause}); `oarlock doctor` says how to fix it."
            );
        }
        let makes_exceptions = settings.makes_exceptions();
        let network = match settings.network {
            Network::On => "",
            Network::Listed => {
                ", reach only listed hosts and localhost (the user is asked about others)"
            }
            Network::Loopback if cfg!(target_os = "macos") => ", reach only this machine's servers",
            Network::Loopback if makes_exceptions => ", reach no network but each other's servers",
            Network::Loopback | Network::Off => ", have no network",
        };
        let mut text = format!(
            "Commands run in a sandbox: they write only to the workspace, temporary directories \
             and caches{network}, and cannot read credential stores. They can read `.env` files and the \
             settings of npm, Maven and Gradle, whose secrets are masked in output."
        );
        if self.usual_shell().ends_with("zsh") {
            text += " The shell is zsh.";
        }
        if door.grant.is_some() {
            text += " If a reply names a `grant`, repeat the call with it.";
        }
        let gaps = [
            (!makes_exceptions, "namespaces"),
            (!support.scopes_signals, "signal scoping"),
            (!support.confines_sockets, "full Unix socket rules"),
        ];
        let missing: Vec<_> = gaps.iter().filter(|gap| gap.0).map(|gap| gap.1).collect();
        if !missing.is_empty() {
            text += &format!(
                " Missing here: {} (see `oarlock doctor`).",
                missing.join(", ")
            );
        }
        text
    }
}
