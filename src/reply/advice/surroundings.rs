//! What a command missed in its environment: a variable that was withheld, or a directory on `PATH`.

use std::fs;
use std::path::{Path, PathBuf};

use super::complaints::{Transcript, UNSET, says};
use crate::engine::Engine;
use crate::os;
use crate::policy::{Sharing, Variables};
use crate::reply::FrontDoor;
use crate::syntax::shell_line;

const LAST_LINES: usize = 10;
const MOST_VARIABLES: usize = 3;
/// A shell sets these itself.
const NEVER_MISSED: [&str; 4] = ["PWD", "OLDPWD", "SHLVL", "_"];
const IN_PROJECT: [&str; 4] = [".venv/bin", "venv/bin", "node_modules/.bin", "vendor/bin"];
/// Installers put programs in these, and add them to `PATH` in a start-up file.
#[rustfmt::skip]
const IN_HOME: [&str; 11] = [
    ".local/bin", "bin", ".cargo/bin", "go/bin", ".bun/bin", ".deno/bin", ".volta/bin",
    ".pyenv/shims", ".rbenv/shims", ".asdf/shims", ".local/share/mise/shims",
];
#[rustfmt::skip]
const START_UP: [&str; 7] = [
    ".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc",
    ".config/fish/config.fish",
];

/// A clause for the withheld variables that the output names.
pub fn withheld_variables(
    engine: &Engine,
    transcript: &Transcript<'_>,
    complaints: &[&str],
    door: &FrontDoor,
) -> Option<String> {
    let (environment, given) = (engine.environment(), transcript.command.variables.as_ref()?);
    let sharing = |name: &str| environment.get(name).map(|(_, sharing)| sharing);
    let is_withheld = |name: &str| {
        environment.value(name).is_some()
            && sharing(name) != Some(Sharing::Passed)
            && !NEVER_MISSED.contains(&name)
            && !given.iter().any(|it| it == name)
            && !transcript.command.text.contains(&format!("{name}="))
    };
    let is_about_unset = |line: &&str| says(&line.to_ascii_lowercase(), UNSET);
    let plain = complaints.iter().copied().filter(is_about_unset);
    // Without such words, only a name that can be no ordinary word counts.
    let ending = transcript.last_lines(LAST_LINES);
    let ending = ending.filter(|_| transcript.has_failed && !transcript.only_shows());
    let others = ending.flat_map(names_in).filter(|it| it.contains('_'));
    let mut names: Vec<&str> = Vec::new();
    for name in plain.flat_map(names_in).chain(others) {
        if names.len() < MOST_VARIABLES && !names.contains(&name) && is_withheld(name) {
            names.push(name);
        }
    }
    let passes_named = engine.config().judging.passes_named_variables;
    let can_be_named = |name: &&str| match sharing(name) {
        Some(Sharing::Withheld) => passes_named,
        sharing => sharing.is_some(),
    };
    let it = if names.len() == 1 { "it" } else { "them" };
    let lasting = door.for_user(&format!(
        "add {it} to `environment.pass` in oarlock's config.toml"
    ));
    let how = match names.iter().all(can_be_named) {
        true => format!(
            "start the command with `export {};`, or {lasting}",
            names.join(" ")
        ),
        false => lasting,
    };
    (!names.is_empty())
        .then(|| format!("oarlock withheld {}; to pass {it}, {how}", names.join(", ")))
}

fn names_in(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    words.filter(|it| it.len() > 2 && !it.starts_with(|first: char| first.is_ascii_digit()))
}

/// A clause that says where a program that was not found may be.
pub fn missing_program(
    engine: &Engine,
    transcript: &Transcript<'_>,
    complaints: &[&str],
    door: &FrontDoor,
) -> Option<String> {
    transcript.command.variables.as_ref()?;
    let (environment, start) = (engine.environment(), &transcript.command.directory);
    let never_started = transcript.command.programs.first();
    let never_started = never_started.filter(|_| transcript.step.never_started);
    let named = complaints.iter().filter_map(|line| unfound_in(line));
    let name = (never_started.map(String::as_str).into_iter().chain(named))
        .find(|name| os::find_program(name, environment.search_path(), start).is_none())?;
    let holds_it = |directory: &PathBuf| os::is_executable(&directory.join(name));
    let advice = |directory: PathBuf| {
        let directory = shell_line(&[directory.to_string_lossy()]);
        format!(
            "{name} is in {directory}, which is not on PATH; start the command with \
             `export PATH={directory}:\"$PATH\";`"
        )
    };

    let visited = transcript.step.confined.iter();
    let visited = visited.flat_map(|it| it.directories.iter().rev());
    let is_inside = |it: &&Path| it.starts_with(&engine.config().workspace);
    let projects = (visited.chain([start])).flat_map(|it| it.ancestors().take_while(is_inside));
    let mut own = projects.flat_map(|project| IN_PROJECT.map(|it| project.join(it)));
    if let Some(directory) = own.find(holds_it) {
        return Some(advice(directory));
    }
    let home = Path::new(environment.value("HOME")?);
    let login = (!engine.config().environment.login).then(|| {
        door.for_user("set `environment.login = true` in oarlock's config.toml")
            + " for the login shell's PATH"
    });
    let sets_path = |file: &&str| {
        let path = home.join(file);
        let text = path.is_file().then(|| fs::read(path).ok()).flatten();
        let lower = String::from_utf8_lossy(&text.unwrap_or_default()).to_ascii_lowercase();
        says(&lower, "path|eval |source |. \"")
    };
    match (IN_HOME.iter().map(|it| home.join(it)).find(holds_it), login) {
        (Some(directory), Some(login)) => Some(format!("{}, or {login}", advice(directory))),
        (Some(directory), None) => Some(advice(directory)),
        (None, login) => login
            .filter(|_| START_UP.iter().any(sets_path))
            .map(|login| format!("if {name} works in a terminal, {login}")),
    }
}

/// Gives the program that a shell, `env` or make could not find.
fn unfound_in(line: &str) -> Option<&str> {
    let by_launcher = || {
        let rest = line.strip_suffix(": No such file or directory")?;
        let launcher = line.split([':', '[']).next()?.rsplit('/').next()?;
        matches!(launcher, "env" | "make" | "xargs" | "timeout" | "nohup").then_some(rest)
    };
    let name = match line.split_once("command not found: ") {
        Some((_, name)) => name,
        None => (line.strip_suffix(": command not found"))
            .or_else(|| line.strip_suffix(": not found"))
            .or_else(by_launcher)?,
    };
    let name = name.rsplit(' ').next()?.trim_matches(['\'', '‘', '’']);
    let is_name = |it: char| it.is_alphanumeric() || "._-+".contains(it);
    (!name.is_empty() && name.chars().all(is_name)).then_some(name)
}
