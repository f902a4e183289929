//! These rows describe shells and their builtins.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["bash", "rbash", "sh", "dash", "ash", "ksh", "mksh", "zsh", "fish", "csh", "tcsh"],
        role: Role::Shell,
        valued: &["-o", "-O", "--rcfile", "--init-file"],
        ..PLAIN
    },
    Program { names: &["eval"], role: Role::Eval, ..PLAIN },
    Program { names: &["trap"], role: Role::Trap, output: Output::Nothing, ..PLAIN },
    Program { names: &["alias"], role: Role::Alias, ..PLAIN },
    Program { names: &["source", "."], role: Role::Source, output: Output::Nothing, ..PLAIN },
    Program {
        names: &["cd"],
        role: Role::ChangeDirectory,
        readers: &[Reader { reads: Reads::Nothing, ..Reader::FILES }],
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["pushd", "popd"],
        role: Role::ChangeDirectory,
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["declare", "local", "export"],
        role: Role::Declare,
        output: Output::Nothing,
        ..PLAIN
    },
    Program { names: &["typeset", "readonly"], role: Role::Declare, ..PLAIN },
    Program {
        names: &["read"],
        role: Role::NamesVariables,
        valued: &["-a", "-d", "-i", "-n", "-N", "-p", "-t", "-u"],
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["mapfile", "readarray"],
        role: Role::NamesVariables,
        valued: &["-C", "-c", "-d", "-n", "-O", "-s", "-u"],
        ..PLAIN
    },
    Program {
        names: &["printf"],
        role: Role::NamesVariables,
        valued: &["-v"],
        readers: &[Reader { reads: Reads::Nothing, unsafe_options: &["-v"], ..Reader::FILES }],
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["wait"],
        role: Role::NamesVariables,
        valued: &["-p"],
        output: Output::Nothing,
        ..PLAIN
    },
    Program { names: &["hash"], role: Role::NamesVariables, valued: &["-p"], ..PLAIN },
    Program {
        names: &["compgen", "complete"],
        role: Role::NamesVariables,
        valued: &["-C", "-W", "-F", "-A", "-G", "-P", "-S", "-X", "-o"],
        ..PLAIN
    },
    Program {
        names: &["let", "getopts", "fc", "zstyle", "print"],
        role: Role::NamesVariables,
        ..PLAIN
    },
    Program {
        names: &["unset", "set"],
        role: Role::NamesVariables,
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["test", "["],
        role: Role::NamesVariables,
        readers: &[Reader { reads: Reads::Nothing, ..Reader::FILES }],
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["command"],
        role: Role::Launcher(0),
        readers: &[Reader { reads: Reads::ByVerb(&["-v", "-V"]), ..Reader::FILES }],
        ..PLAIN
    },
    Program { names: &["builtin", "noglob", "nocorrect", "-"], role: Role::Launcher(0), ..PLAIN },
    Program { names: &["exec"], role: Role::Launcher(0), valued: &["-a"], ..PLAIN },
    Program { names: &["repeat"], role: Role::Launcher(1), ..PLAIN },
    Program {
        names: &["emulate"],
        role: Role::CommandOption,
        valued: &["-c", "--command"],
        ..PLAIN
    },
    Program {
        names: &["jobs"],
        role: Role::Runner,
        valued: &["-t", "--target", "--library-path"],
        runs: &[Runs { operands: Operands::CommandAfter(&["-x"]), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["echo", "true", "false", ":", "exit"],
        readers: &[Reader { reads: Reads::Nothing, ..Reader::FILES }],
        output: Output::Nothing,
        ..PLAIN
    },
    Program { names: &["umask", "break", "continue"], output: Output::Nothing, ..PLAIN },
    Program {
        names: &["pwd", "type"],
        readers: &[Reader { reads: Reads::Nothing, ..Reader::FILES }],
        output: Output::Data,
        ..PLAIN
    },
    Program { names: &["help"], output: Output::Data, ..PLAIN },
];
