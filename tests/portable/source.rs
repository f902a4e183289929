//! The rules of `docs/architecture.md`, checked on the source.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::ci_provides;

/// A module imports only from later rows.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["mcp", "hosts", "assistant"],
    &["tools"],
    &["reply"],
    &["engine"],
    &["approval"],
    &["supervisor"],
    &["history", "gateway"],
    &["config"],
    &["store"],
    &["policy", "view"],
    &["sandbox"],
    &["catalog"],
    &["syntax"],
    &["os"],
];

struct Line {
    module: String,
    place: String,
    is_test: bool,
    text: String,
}

/// Every line in a folder of `src/` that is not a comment.
fn code() -> Vec<Line> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut paths, mut lines) = (vec![root.clone()], Vec::new());
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|it| it.unwrap().path()));
        } else if path.extension() == Some("rs".as_ref()) && path.parent() != Some(&root) {
            let name = path.strip_prefix(&root).unwrap();
            let module = name.iter().next().unwrap().to_str().unwrap();
            let text = fs::read_to_string(&path).unwrap();
            let code = (text.lines().zip(1..)).filter(|it| !it.0.trim_start().starts_with("//"));
            lines.extend(code.map(|(text, number)| Line {
                module: module.to_owned(),
                place: format!("{}:{number}", name.display()),
                is_test: name.with_extension("").iter().any(|part| part == "tests"),
                text: text.to_owned(),
            }));
        }
    }
    lines
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

#[test]
fn imports_point_down() {
    let import = Regex::new(r"\bcrate::(\w*)").unwrap();
    let mut seen = 0;
    for line in code() {
        let (module, place) = (&line.module, &line.place);
        let own = layer(module).unwrap_or_else(|| panic!("{module} is in no layer"));
        for found in import.captures_iter(&line.text) {
            let other = &found[1];
            let is_below = layer(other).is_some_and(|layer| layer > own);
            assert!(other == module || is_below, "{place}: {}", line.text);
            seen += 1;
        }
    }
    assert!(seen > 0);
}

#[track_caller]
fn only_in(modules: &[&str], pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    let mut lines = code();
    lines.retain(|line| !line.is_test && pattern.is_match(&line.text));
    assert!(!lines.is_empty(), "nothing matches {pattern}");
    for line in lines {
        let is_allowed = modules.contains(&line.module.as_str());
        assert!(is_allowed, "{}: {}", line.place, line.text);
    }
}

#[test]
fn only_os_is_unsafe() {
    only_in(&["os"], r"\bunsafe(_code| \{| fn| impl| extern)");
}

#[test]
fn only_approval_approves() {
    only_in(&["approval"], r"impl\b.*\bApproval for");
}

#[test]
fn only_cli_prints_or_exits() {
    only_in(&["cli"], r"\b(e?print(ln)?|dbg)!|\bExitCode\b");
    // `os` hands the streams to the server, and ends the children that it starts for itself.
    only_in(
        &["cli", "os"],
        r"\b(stdout|stderr)\(\)|process::(exit|abort)",
    );
}

#[test]
fn ci_may_not_lack_what_it_installs() {
    for program in ["zsh", "rg", "node"] {
        assert!(ci_provides(program), "{program}");
    }
    // macOS has none.
    assert!(!ci_provides("setsid"));
}

/// `tests/sandbox/toolchain.rs` shows that this one row gives the cache, variables and launcher.
#[test]
fn a_toolchain_is_taught_in_one_file() {
    let mut lines = code();
    lines.retain(|line| line.text.to_lowercase().contains("composer"));
    // Finding the hosts that a package manager downloads from takes a reader for each.
    lines.retain(|line| {
        !line
            .place
            .replace('\\', "/")
            .starts_with("hosts/init/downloads/")
    });
    assert!(!lines.is_empty());
    for Line { place, text, .. } in lines {
        let is_its_file = place
            .replace('\\', "/")
            .starts_with("catalog/programs/languages.rs:");
        assert!(is_its_file, "{place}: {text}");
    }
}
