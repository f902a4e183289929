//! Turns a table of captured runs into two tests for each tool family.

use std::path::Path;

/// A file in `captures/` without its `.txt`, the command, its exit status, and what its view keeps.
pub type Run = (&'static str, &'static str, i32, &'static [&'static str]);

/// `families! { name: [run, ...], ... }`
macro_rules! families {
    ($($family:ident: $runs:expr),* $(,)?) => {$(
        mod $family {
            const RUNS: &[crate::table::Run] = &$runs;

            #[test]
            fn views_are_as_recorded() {
                insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                    insta::assert_snapshot!(stringify!($family), crate::table::views(RUNS));
                });
            }

            #[test]
            fn failures_and_results_survive() {
                crate::table::assert_facts_survive(RUNS);
            }
        }
    )*};
}
pub(crate) use families;

pub fn capture(name: &str) -> Vec<u8> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/views/captures");
    std::fs::read(directory.join(format!("{name}.txt"))).expect(name)
}

pub fn views(runs: &[Run]) -> String {
    let section = |&(name, command, exit_code, _): &Run| {
        let view = crate::view(command, exit_code, capture(name));
        format!("##### {name}: {command} (exit {exit_code})\n{view}\n")
    };
    runs.iter().map(section).collect()
}

/// Also under a script, where only the output tells which tool ran.
pub fn assert_facts_survive(runs: &[Run]) {
    for &(name, command, exit_code, facts) in runs {
        let output = capture(name);
        assert!(!facts.is_empty(), "{name} has no facts");
        for command in [command, "./check.sh"] {
            let view = crate::view(command, exit_code, &output);
            for fact in facts {
                assert!(
                    view.contains(fact),
                    "{name} as `{command}` lost {fact:?}:\n{view}"
                );
            }
            assert!(view.len() <= output.len().min(8000), "{name} is too long");
        }
    }
}
