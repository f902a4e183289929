//! Commands that a program is handed in an option or a script of its own, as in `rg --pre`.

use super::call::KnownCall;
use super::options::Options;
use super::value::{UNKNOWN_WORD, Value};
use super::{Judge, built_in, sed};
use crate::catalog::{self, Inner, Names, Program, Role};

/// This holds shell text, or `None` where the text is known only at run time.
type Carried = Option<String>;

/// `parallel` puts an argument in the place of each of these.
const PLACEHOLDERS: Names = &["{}", "{.}", "{/}", "{//}", "{/.}", "{1}", "{2}", "{3}"];

impl Judge<'_> {
    pub(super) fn carried_commands(&mut self, named: &KnownCall<'_>) {
        if named.program.role != Role::Git {
            for inner in catalog::listed_inner(named.program, named.arguments) {
                if let Inner::Command(words) = inner {
                    self.runner(&words, named.part);
                }
            }
        }
        for command in carried(named) {
            match command {
                Some(text) => self.inner_script(&text, self.dialect, false),
                None if self.trusts_data() => {}
                None => self.unseen(&built_in::UNSEEN_SCRIPT, named.part),
            }
        }
    }
}

/// Returns the shell text that a call carries. Git's is judged more strictly, with the launchers.
pub fn carried(named: &KnownCall<'_>) -> Vec<Carried> {
    let program = named.program;
    match program.role {
        Role::Sed => in_sed_script(&Options::anywhere(named.arguments, program.valued)),
        Role::Tar => in_tar_options(named),
        Role::Git => Vec::new(),
        _ => listed_scripts(program, named.arguments),
    }
}

fn listed_scripts(program: &Program, arguments: &[Value]) -> Vec<Carried> {
    let joined = |words: &[Value]| {
        let texts: Option<Vec<&str>> = words.iter().map(Value::script).collect();
        Some(texts?.join(" "))
    };
    let all = catalog::listed_inner(program, arguments).into_iter();
    all.filter_map(|inner| match inner {
        Inner::Command(_) => None,
        Inner::Script(words) => Some(joined(&words)),
        Inner::Helper(words) => Some(joined(&words).map(with_arguments)),
    })
    .collect()
}

fn with_arguments(text: String) -> String {
    if PLACEHOLDERS.iter().any(|it| text.contains(it)) {
        PLACEHOLDERS
            .iter()
            .fold(text, |text, it| text.replace(it, UNKNOWN_WORD))
    } else if text.is_empty() {
        text
    } else {
        format!("{text} \"$@\"")
    }
}

fn in_tar_options(named: &KnownCall<'_>) -> Vec<Carried> {
    let program = named.program;
    let scripts = program.runs.iter().flat_map(|runs| runs.scripts);
    let valued: Vec<&str> = program.valued.iter().chain(scripts).copied().collect();
    // `--checkpoint` is an option of its own, and not short for `--checkpoint-action`.
    let mut rest = (named.arguments.iter()).filter(|it| it.text() != Some("--checkpoint"));
    let mut arguments = Vec::new();
    // In `tar cIf zstd a.tar`, the letters take the words after them in turn.
    let first = named.arguments.first().and_then(Value::text);
    if let Some(letters) = first.filter(|first| !first.starts_with('-')) {
        rest.next();
        for option in letters.chars().map(|letter| format!("-{letter}")) {
            if valued.contains(&option.as_str()) {
                arguments.push(Value::known(option));
                arguments.extend(rest.next().cloned());
            }
        }
    }
    arguments.extend(rest.cloned());
    let options = Options::anywhere(&arguments, &valued);
    let actions = options.values(&["--checkpoint-action"]);
    let actions = actions.filter_map(|action| match action.script() {
        Some(text) => text.strip_prefix("exec=").map(|text| Some(text.to_owned())),
        None => Some(None),
    });
    actions.chain(listed_scripts(program, &arguments)).collect()
}

fn in_sed_script(options: &Options<'_>) -> Vec<Carried> {
    let scripts: Vec<&Value> = match options.has(&["-e", "-f", "--expression", "--file"]) {
        true => options.values(&["-e", "--expression"]).collect(),
        false => options.operands.iter().copied().take(1).collect(),
    };
    let texts = scripts.iter().map(|it| it.likely().unwrap_or(it.start()));
    let is_known = scripts.iter().all(|script| script.text().is_some());
    let commands = sed::commands(&texts.collect::<Vec<_>>().join("\n"));
    let carried = |text: String| Some(text).filter(|text| is_known && !text.is_empty());
    commands.into_iter().map(carried).collect()
}
