//! What a command does to the workspace's files, as far as its text shows.

use super::Judge;
use super::call::{Insight, KnownCall};
use super::directories::Directories;
use super::options::Options;
use super::value::Value;
use crate::catalog::{Names, Role, Writes};

/// These builtins change only the shell itself.
#[rustfmt::skip]
const HARMLESS_BUILTINS: Names = &["set", "pushd", "popd", "break", "continue", "wait", "read"];
/// These run a command, and write no file of their own as `flock` and `nohup` do.
#[rustfmt::skip]
const TRACELESS_LAUNCHERS: Names = &[
    "bash", "sh", "dash", "env", "xargs", "timeout", "nice", "time", "command", "exec",
];
const MOST_NAMED: usize = 1024;

impl Judge<'_> {
    /// `program` is the call's first word.
    pub(super) fn note_effects(&mut self, program: &Value, named: &KnownCall<'_>, seen: &Insight) {
        self.effects.only_reads = self.effects.only_reads
            && !self.is_tampered
            && program.text() == Some(named.name)
            && (self.reader(program, named).is_some()
                || HARMLESS_BUILTINS.contains(&named.name)
                || (seen.is_transparent
                    && TRACELESS_LAUNCHERS.contains(&named.name)
                    && named.arguments.iter().all(|it| it.text().is_some())))
            && !self.is_shadowed_in_workspace(named.name);
        if !self.effects.only_reads {
            self.note_removals(named);
        }
    }

    /// Tells whether `PATH` finds a program of this name in the workspace.
    fn is_shadowed_in_workspace(&self, name: &str) -> bool {
        let proposal = self.proposal;
        std::env::split_paths(&proposal.variables.exact_search_path())
            .filter(|place| place.is_relative() || place.starts_with(proposal.workspace))
            .any(|place| proposal.cwd.join(place).join(name).is_file())
    }

    fn note_removals(&mut self, named: &KnownCall<'_>) {
        let is_git = named.program.role == Role::Git;
        let (arguments, valued, moves) = match (named.program.writer, named.subcommand()) {
            (Some(writer), _) if matches!(writer.writes, Writes::Removed) || named.name == "mv" => {
                (named.arguments, writer.valued, named.name == "mv")
            }
            (_, verb @ ("rm" | "mv")) if is_git => {
                (named.after_subcommand(), &[][..], verb == "mv")
            }
            (_, "worktree") if is_git => match named.after_subcommand() {
                [verb, rest @ ..] if verb.text() == Some("remove") => (rest, &[][..], false),
                _ => return,
            },
            _ => return,
        };
        let from = match is_git {
            true => self.git_directories(named),
            false => self.directories.clone(),
        };
        let options = Options::anywhere(arguments, valued);
        let has_destination = moves && !options.has(&["-t", "--target-directory"]);
        for (at, operand) in options.operands.iter().enumerate().take(MOST_NAMED) {
            let mut paths = literal_entries(&from, operand);
            // A move replaces a file at its destination, but only adds to a directory.
            if has_destination && at + 1 == options.operands.len() {
                paths.retain(|path| !path.is_dir());
            }
            let room = MOST_NAMED - self.effects.named.len();
            self.effects.named.extend(paths.into_iter().take(room));
        }
    }
}

fn literal_entries(from: &Directories, operand: &Value) -> Vec<std::path::PathBuf> {
    let text = operand.text().filter(|text| !text.is_empty());
    text.map_or_else(Vec::new, |text| from.entries(text))
}

#[cfg(all(test, unix))]
mod tests {
    use std::path::Path;

    use crate::policy::rules::testing::proposal;
    use crate::policy::{Action, Effects, Policy};

    const WORKSPACE: &str = "/no-such-workspace";

    fn effects(text: &str) -> Effects {
        let action = Action::Script(text.into());
        let proposal = proposal(&action, Path::new(WORKSPACE));
        Policy::default().judge(proposal).effects
    }

    #[test]
    fn only_a_command_that_certainly_changes_no_file_only_reads() {
        let readers = "uname\nuname | cat\nls\ncat f\ngit status\ngit diff\ngit log\ngrep -r x .\n\
            cd src && ls *.rs 2>/dev/null; echo $(pwd) >&2; sleep 1; exit\ncat /etc/passwd\n\
            timeout 5 sh -c 'sed -n 1,5p f'\nfind . -name x | xargs cat\ngit -C sub status";
        for text in readers.lines() {
            assert!(effects(text).only_reads, "{text}");
        }
        let others = "ls > f\n> f\ncat <> f\nls >& f\nls > $x\n./ls\nPATH=. ls\nls $(rm f)\n$x\n\
            ls; make\nls (\nsort -o f g\nsed -i 1p f\nuniq a b\nfind . -delete\ngit stash\n\
            git diff --output=f\ngit branch -D x\ngit -c core.pager=x log\nflock f ls\nsh f\n\
            cat f | sh\ntime -o f ls\nls() { rm f; }; ls\ncat <(rm f)\nGIT_TRACE=/f git log\n\
            for i in 1 2; do ls; PATH=.; done\nPAGER=x git log\neval \"$x\"\nxargs rm\n. f";
        for text in others.lines() {
            assert!(!effects(text).only_reads, "{text}");
        }
    }

    #[test]
    fn literal_operands_of_a_removal_are_named() {
        for (text, expected) in [
            ("rm -rf a b/ *.o $x", &["a", "b"][..]),
            ("cd d && unlink a && rmdir ../b", &["d/a", "b"]),
            ("mv -t d a; mv b c", &["a", "b", "c"]),
            ("git -C d rm -r a; git mv b c", &["d/a", "b", "c"]),
            ("git worktree remove -f w; git worktree add v", &["w"]),
            ("cat a; find b -delete", &[]),
        ] {
            let expected = Vec::from_iter(expected.iter().map(|it| Path::new(WORKSPACE).join(it)));
            assert_eq!(effects(text).named, expected, "{text}");
        }
    }
}
