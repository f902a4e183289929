//! The sandbox, tried for real: as root, as an unprivileged user, and without namespaces.

#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

/// Makes three tests of each function that takes a `&Machine`.
macro_rules! on_every_machine {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::machine::{Kind, Machine};

            #[test]
            fn as_root() {
                Machine::new(Kind::Root).inspect(super::$test);
            }

            #[test]
            fn unprivileged() {
                Machine::new(Kind::Unprivileged).inspect(super::$test);
            }

            #[test]
            fn without_namespaces() {
                Machine::new(Kind::WithoutNamespaces).inspect(super::$test);
            }
        }
    )*};
}

mod caches;
mod doctor;
mod field_reports;
mod files;
mod git;
mod machine;
mod neighbours;
mod network;
mod probe;
mod processes;
mod terminals;
mod toolchain;
