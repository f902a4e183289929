//! Finds the commands that a program is given to run.

use std::borrow::Cow;

use super::row::{Operands, Runs};
use super::{CommandWord, Options, Program, Role, subcommand_positions};

/// A command inside another's arguments.
pub enum Inner<'a, W: Clone> {
    /// These words are a program and its arguments.
    Command(Cow<'a, [W]>),
    /// These words, joined, are shell text.
    Script(Vec<W>),
    /// These words, joined, are shell text that gets more arguments.
    Helper(Vec<W>),
}

/// The arguments of a program that only runs the command at their end, as `timeout` does.
pub struct Launch<'a, W> {
    pub options: Options<'a, W>,
    /// These operands are the launcher's own.
    pub operands: &'a [W],
    /// The command may start with assignments.
    pub command: &'a [W],
}

impl<'a, W: CommandWord> Launch<'a, W> {
    pub fn read(program: &Program, arguments: &'a [W]) -> Self {
        let options = Options::leading(arguments, program.valued);
        let own = match program.role {
            Role::Launcher(operands) => operands,
            Role::Env => usize::from(options.rest.first().and_then(W::text) == Some("-")),
            _ => 0,
        };
        let (operands, mut command) = options.rest.split_at(own.min(options.rest.len()));
        if program.names.contains(&"command") && options.has(&["-v", "-V"]) {
            command = &[];
        }
        Self {
            options,
            operands,
            command,
        }
    }

    /// Returns the shell text of a launch such as `flock FILE -c TEXT`.
    pub fn script(&self) -> Option<&'a W> {
        match self.command {
            [flag, script] if matches!(flag.text(), Some("-c" | "--command")) => Some(script),
            _ => None,
        }
    }
}

/// Returns every command that the arguments plainly hold. The judge calls the parts of this one by
/// one, because it must also weigh what is uncertain in each.
pub fn all_inner<'a, W: CommandWord>(program: &Program, arguments: &'a [W]) -> Vec<Inner<'a, W>> {
    let command = |words: &'a [W]| Inner::Command(words.into());
    let script = |word: &W| Inner::Script(vec![word.clone()]);
    let leading = || Options::leading(arguments, program.valued);
    let mut all = match program.role {
        Role::Launcher(_) | Role::Env | Role::Xargs => {
            let launch = Launch::read(program, arguments);
            vec![
                launch
                    .script()
                    .map_or_else(|| command(after_assignments(launch.command)), script),
            ]
        }
        Role::Find => find_commands(arguments)
            .into_iter()
            .map(|(words, _)| command(words))
            .collect(),
        Role::Fd => fd_commands(arguments).map(command).collect(),
        Role::Shell if leading().has(&["-c"]) => Vec::from_iter(leading().rest.first().map(script)),
        Role::Eval => vec![Inner::Script(leading().rest.to_vec())],
        Role::CommandOption => {
            let options = Options::anywhere(arguments, program.valued);
            options.values(&["-c", "--command"]).map(script).collect()
        }
        _ => Vec::new(),
    };
    all.extend(listed_inner(program, arguments));
    all.retain(|inner| !matches!(inner, Inner::Command(words) if words.is_empty()));
    all
}

/// Returns the command of each `-exec` and its like, and whether `+` ends it.
pub fn find_commands<W: CommandWord>(mut rest: &[W]) -> Vec<(&[W], bool)> {
    let is_action =
        |word: &W| matches!(word.likely(), Some("-exec" | "-execdir" | "-ok" | "-okdir"));
    let mut commands = Vec::new();
    while let Some(start) = rest.iter().position(is_action) {
        rest = &rest[start + 1..];
        let is_plus =
            |at: usize| at > 0 && rest[at].text() == Some("+") && rest[at - 1].text() == Some("{}");
        let end = (0..rest.len()).find(|&at| rest[at].likely() == Some(";") || is_plus(at));
        let (command, later) = rest.split_at(end.unwrap_or(rest.len()));
        commands.push((command, end.is_some_and(is_plus)));
        rest = later;
    }
    commands
}

pub fn fd_commands<W: CommandWord>(arguments: &[W]) -> impl Iterator<Item = &[W]> {
    let starts_command = |word: &W| {
        let valued = &["-c", "-d", "-e", "-E", "-j", "-S", "-t"];
        Options::leading(std::slice::from_ref(word), valued).has(&[
            "-x",
            "-X",
            "--exec",
            "--exec-batch",
        ])
    };
    let groups = arguments.split(|word| word.text() == Some(";"));
    groups.filter_map(move |words| Some(&words[words.iter().position(starts_command)? + 1..]))
}

/// Returns the commands that the `runs` of the program's row describe.
pub fn listed_inner<'a, W: CommandWord>(
    program: &Program,
    arguments: &'a [W],
) -> Vec<Inner<'a, W>> {
    let Some(deepest) = program.runs.iter().map(|runs| runs.under.len()).max() else {
        return Vec::new();
    };
    let positions = subcommand_positions(program, arguments, deepest);
    let mut found = Vec::new();
    for runs in program.runs {
        let is_spelled = |(&at, spellings): (&usize, &&[&str])| {
            arguments[at]
                .likely()
                .is_some_and(|word| spellings.contains(&word))
        };
        if let Some(words) = positions.get(..runs.under.len())
            && words.iter().zip(runs.under).all(is_spelled)
        {
            let start = words.last().map_or(0, |last| last + 1);
            let mut valued = [runs.valued, runs.scripts, runs.helpers, program.valued].concat();
            valued.extend((!runs.settings.is_empty()).then_some("-o"));
            let taken = in_operands(runs.operands, &arguments[start..], &valued, &mut found);
            // The options among an inner command's words are that command's own.
            let own = Options::anywhere(&arguments[..arguments.len() - taken], &valued);
            in_options(runs, &own, &mut found);
        }
    }
    found
}

fn in_options<W: CommandWord>(
    runs: &Runs,
    options: &Options<'_, W>,
    found: &mut Vec<Inner<'_, W>>,
) {
    let scripts = options.values(runs.scripts).cloned();
    let settings = options.values(&["-o"]).filter_map(|setting| {
        let (key, _) = setting.start().split_once(['=', ' '])?;
        let is_listed = runs.settings.iter().any(|it| it.eq_ignore_ascii_case(key));
        is_listed.then(|| setting.after(key.len() + 1))
    });
    found.extend(
        scripts
            .chain(settings)
            .map(|text| Inner::Script(vec![text])),
    );
    found.extend(
        options
            .values(runs.helpers)
            .map(|text| Inner::Helper(vec![text.clone()])),
    );
}

/// Returns how many words at the end belong to the command that was found.
fn in_operands<'a, W: CommandWord>(
    operands: Operands,
    words: &'a [W],
    valued: &[&str],
    found: &mut Vec<Inner<'a, W>>,
) -> usize {
    let rest = Options::leading(words, valued).rest;
    let after = |count: usize| match count {
        0 => rest,
        _ => Options::leading(rest.get(count..).unwrap_or_default(), &[]).rest,
    };
    let each_script = |word: &W| Inner::Script(vec![word.clone()]);
    let command = match operands {
        Operands::Data => return 0,
        Operands::Scripts => {
            found.extend(
                Options::anywhere(words, valued)
                    .operands
                    .into_iter()
                    .map(each_script),
            );
            return 0;
        }
        Operands::Command(count) | Operands::Script(count) => after(count),
        Operands::CommandAfterOptionalOperand => after(usize::from(rest.len() == words.len())),
        Operands::CommandAfterAssignments => after_assignments(rest),
        Operands::CommandAfter(markers) => {
            let is_marker = |word: &W| word.text().is_some_and(|text| markers.contains(&text));
            let later = words.iter().position(is_marker).map(|at| &words[at + 1..]);
            Options::leading(later.unwrap_or_default(), &[]).rest
        }
        Operands::CommandOrScript | Operands::Package | Operands::Template => rest,
    };
    let is_separator = |word: &W| word.start().starts_with(":::");
    match (operands, command) {
        (_, []) => {}
        (Operands::Script(_), _) => found.push(Inner::Script(command.to_vec())),
        (Operands::CommandOrScript, [only])
            if only.start().contains([' ', ';', '|', '&', '\n']) =>
        {
            found.push(each_script(only))
        }
        (Operands::Package, _) => found.push(Inner::Command(without_version(command))),
        (Operands::Template, [first, ..]) if is_separator(first) => {
            found.extend(
                command
                    .iter()
                    .filter(|word| !is_separator(word))
                    .map(each_script),
            );
        }
        (Operands::Template, _) => {
            let text = command.iter().take_while(|word| !is_separator(word));
            found.push(Inner::Helper(text.cloned().collect()));
        }
        _ => found.push(Inner::Command(command.into())),
    }
    command.len()
}

fn after_assignments<W: CommandWord>(words: &[W]) -> &[W] {
    &words[words
        .iter()
        .take_while(|word| word.start().contains('='))
        .count()..]
}

fn without_version<W: CommandWord>(command: &[W]) -> Cow<'_, [W]> {
    let mut command = Cow::Borrowed(command);
    let package = command
        .first()
        .and_then(|first| first.start().rsplit('/').next());
    if let Some((name, _)) = package.and_then(|it| it.split_once(['@', '=', '[', '<', '>']))
        && !name.is_empty()
    {
        let name = W::known(name);
        command.to_mut()[0] = name;
    }
    command
}
