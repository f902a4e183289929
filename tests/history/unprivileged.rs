//! Modes bind an ordinary user, as they do not bind root.

use std::os::unix::process::CommandExt;

use crate::harness::{Ran, configure, fill, outside};
use crate::installation::Installation;
use crate::support::skip;
use crate::tree::Tree;

const NOBODY: u32 = 65534;

#[test]
fn read_only_files_and_directories_come_back() {
    let installation = Installation::new();
    let scratch = &installation.scratch;
    fill(scratch);
    configure(scratch, "");
    outside(
        scratch,
        "mkdir -p data/inner; echo work >data/inner/file; chmod -R a-w data",
    );
    let before = Tree::of(scratch);
    let is_root = rustix::process::geteuid().is_root();
    if is_root {
        let mut chown = scratch.command("chown");
        chown.args([
            "-R",
            &format!("{NOBODY}:{NOBODY}"),
            "../work",
            "../home",
            "../tmp",
        ]);
        if !skip::machine_has(chown.status().unwrap().success(), "a second user") {
            return;
        }
        outside(scratch, "chmod 755 ..");
    }
    let oarlock = |arguments: &[&str]| {
        let mut command = installation.oarlock(arguments);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        Ran::of(&mut command)
    };
    for command in [
        "chmod -R u+w data; rm -r data",
        "chmod u+w data; rm -f data/a.txt; echo >data/new; chmod u-w data",
        "mkdir -p made/inner; echo >made/inner/file; chmod -R a-w made",
        "git add -A; git commit -qm all; git gc -q",
        "chmod 0 src",
        "chmod 0 NOTES.md",
    ] {
        oarlock(&["-c", command]).exits(0);
        let ran = oarlock(&["undo"]);
        before.assert_is_back(scratch, &format!("{command}: {}", ran.text));
        ran.exits(0);
    }
    outside(scratch, "chmod -R u+w data");
}
