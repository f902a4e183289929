//! `shell.allowed_programs`: the list vouches for a program, never for code that the call hands it.

use super::Judge;
use super::call::KnownCall;
use super::carried::carried;
use super::options::Options;
use super::redirects::{Stdin, is_stream};
use super::value::Value;
use crate::catalog::{self, Interpreter};

impl Judge<'_> {
    pub(super) fn is_listed(&self, named: &KnownCall<'_>) -> bool {
        let listed = &self.policy.settings.allowed_programs;
        let family = self.policy.settings.family;
        let is_named =
            |name: &String| !name.contains('/') && family.program_name(name) == named.name;
        listed.iter().any(is_named)
    }

    pub(super) fn is_given_code(&self, named: &KnownCall<'_>) -> bool {
        let (name, arguments) = (named.name, named.arguments);
        let family = name.split('.').next().unwrap_or(name);
        if let Some(interpreter) = catalog::find(family).interpreter {
            return self.interprets_code(named, interpreter);
        }
        let has = |options| Options::anywhere(arguments, &[]).has(options);
        let reads_input = || arguments.iter().any(names_input);
        has(named.program.code_options)
            || !carried(named).is_empty()
            || match name {
                "awk" | "gawk" | "mawk" => arguments.iter().any(awk_runs_commands),
                "deno" => matches!(named.subcommand(), "eval" | "repl") || reads_input(),
                "bun" | "rustc" => reads_input(),
                "npm" => matches!(named.subcommand(), "exec" | "x") && has(&["-c", "--call"]),
                _ => false,
            }
    }

    fn interprets_code(&self, named: &KnownCall<'_>, interpreter: &Interpreter) -> bool {
        let (code, valued) = (interpreter.code_options, interpreter.valued);
        // What follows `-m` belongs to the module.
        let is_module =
            |it: &Value| named.name.starts_with("python") && it.start().starts_with("-m");
        let module = named.arguments.iter().position(is_module);
        let own = &named.arguments[..module.unwrap_or(named.arguments.len())];
        // After an option, a word may be its value and not yet the script.
        let options = match own.first() {
            Some(first) if first.start().starts_with('-') => Options::anywhere(own, valued),
            _ => Options::leading(own, valued),
        };
        let script = (options.operands.first().copied()).or(options.rest.first());
        let has_input = !matches!(self.stdin, Stdin::Nothing);
        let ignores_input = module.is_some()
            || options.has(&["-V", "--version", "--help"])
            || match named.name {
                "node" => options.has(&["-v", "--test", "--run"]),
                "php" => options.has(&["-v", "-i", "-m", "-S"]),
                name => matches!(name, "ruby" | "perl" | "elixir") && options.has(&["-v"]),
            };
        // A path whose last part is written out is a file, whatever leads up to it.
        let may_be_option = |it: &Value| match it.likely() {
            Some(text) => text.starts_with('-'),
            None => it.start().is_empty() && it.program().is_none(),
        };
        options.has(code)
            || options.is_uncertain
            || match script {
                Some(script) => names_input(script) || may_be_option(script),
                None => has_input && !ignores_input,
            }
    }
}

fn names_input(argument: &Value) -> bool {
    argument.text() == Some("-") || is_stream(argument)
}

fn awk_runs_commands(argument: &Value) -> bool {
    let text = argument.likely().unwrap_or(argument.start());
    let text: String = text.split_whitespace().collect();
    text.contains("system(")
        || text.contains("|getline")
        || (text.contains("print") && text.replace("\"|\"", "").contains("|\""))
}
