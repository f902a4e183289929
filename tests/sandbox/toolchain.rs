//! One row of the catalog reaches the sandbox, the environment and the judge.

use crate::machine::Machine;

on_every_machine!(a_row_gives_a_cache_variables_and_a_launcher);

fn a_row_gives_a_cache_variables_and_a_launcher(machine: &Machine) {
    machine.shell("mkdir -p ~/moved ~/other");
    let cache = machine.scratch.home().join("moved");
    machine.export("COMPOSER_CACHE_DIR", cache.display().to_string());
    machine.export("COMPOSER_AUTH", "made-up".into());
    let mut client = machine.serve();

    client
        .run("env")
        .has("COMPOSER_CACHE_DIR=")
        .lacks("COMPOSER_AUTH");
    machine.unseen(&mut client, "touch ~/moved/package ~/other/package");
    assert!(cache.join("package").exists());
    assert!(!machine.scratch.home().join("other/package").exists());

    let check = ["check", "composer exec -- git push --force"];
    let verdict = machine.scratch.oarlock(&check).output().unwrap();
    assert!(
        String::from_utf8_lossy(&verdict.stdout).contains("force-push"),
        "{verdict:?}"
    );
}
