//! Links the unwinder into the release binary, so that a start has one library fewer to load: a
//! hook or `-c` pays for a start on every command.

use std::env;

const OPT_OUT: &str = "OARLOCK_PLAIN_LINK";

fn main() {
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    let value = |name: &str| env::var(name).unwrap_or_default();
    let uses_shared_glibc = value("TARGET").ends_with("-linux-gnu")
        && !value("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if value("PROFILE") == "release" && uses_shared_glibc && value(OPT_OUT).is_empty() {
        println!(
            "cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-lgcc_eh,--pop-state"
        );
    }
}
