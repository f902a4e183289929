//! Users' own tool files.

use std::fs;

use crate::run_compress;
use crate::support::Scratch;

const TOOL: &str = "version = 1\n\n[[tool]]\nname = 'loom'\ncommands = ['loom']\n\
    signs = ['Loom 3 starts']\nfailure = ['thread \\d+ woven as red']\n";
const NEEDLE: &str = "thread 1500 woven as red";

fn log() -> String {
    let line = |n| match n {
        1500 => format!("{NEEDLE}\n"),
        _ => format!("thread {n} woven as planned\n"),
    };
    (0..3000).map(line).collect()
}

fn user_with(name: &str, content: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    let directory = scratch.config_file().with_file_name("views");
    fs::create_dir_all(&directory).unwrap();
    fs::write(directory.join(name), content).unwrap();
    scratch
}

#[track_caller]
fn shown(scratch: &Scratch, command: &str, log: &str) -> String {
    let done = run_compress(scratch, &["--command", command, "--exit-code=1"], log);
    assert!(done.status.success(), "{done:?}");
    String::from_utf8(done.stdout).unwrap()
}

#[test]
fn a_tool_applies_by_its_command_or_its_sign_and_not_otherwise() {
    let scratch = user_with("loom.toml", TOOL.replace("failure", "noise"));
    let log = log().replace(NEEDLE, &format!("{NEEDLE}: error"));
    assert!(shown(&scratch, "./other", &log).contains(NEEDLE));
    assert!(!shown(&scratch, "cd x && ./loom all", &log).contains(NEEDLE));
    assert!(!shown(&scratch, "./other", &format!("Loom 3 starts\n{log}")).contains(NEEDLE));
}

#[test]
fn a_failure_pattern_reaches_the_servers_replies() {
    let reply = |scratch: Scratch| {
        scratch.write("log", log().replace("as red", "as planned"));
        scratch.stand_in("loom", "cat log; exit 1");
        scratch.serve().run("loom")
    };
    let tool = TOOL.replace(r"\d+ woven as red", "1500 ");
    reply(user_with("loom.toml", tool)).has("\nthread 1500 ");
    reply(Scratch::new()).exited(1).lacks("\nthread 1500 ");
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    let tool = TOOL.replace("failure", "noise");
    let log = log().replace(NEEDLE, &format!("{NEEDLE}: error"));
    let view = |scratch| shown(&scratch, "loom", &log);
    let saved = format!("\u{feff}{}", tool.replace('\n', "\r\n"));
    let clean = view(user_with("loom.toml", tool));
    assert_eq!(view(user_with("Loom.TOML", saved)), clean);
    assert_ne!(view(Scratch::new()), clean);
}

#[test]
fn backups_and_other_files_are_not_read() {
    for name in [".loom.toml", "loom.toml~", "loom.toml.bak", "README"] {
        assert_eq!(shown(&user_with(name, "[["), "loom", "hi\n"), "hi\n");
    }
}

#[test]
fn a_mistake_names_the_file_line_and_cause_and_nothing_runs() {
    let with = |from, to| TOOL.replace(from, to).into_bytes();
    let cases = [
        (with("= 1", "= 2\nnew = 1"), ":1: `version` is 2"),
        (with("failure", "failures"), "Did you mean `failure`?"),
        (with("['loom']", "'loom'"), ":5: `tool[0]"),
        (with("['loom']", "['loom all']"), "not one word"),
        (with("red", "(red"), "(red` is not a valid regex: unclosed"),
        (with("Loom 3 starts", ""), ":3: tool \"loom\": an empty"),
        (with("red'", "(?<a>x)', '(?<a>y)'"), "duplicate capture"),
        (b"[[tool]]\nname = 'x'".to_vec(), "when it applies"),
        (b"[[tool]\n".to_vec(), ":1: "),
        (b"\xff\xfev\0".to_vec(), "UTF-8"),
        (vec![b'#'; 2 << 20], "too large"),
    ];
    for (content, cause) in cases {
        let scratch = user_with("loom.toml", content);
        let done = scratch.oarlock(&["-c", "touch ran"]).output().unwrap();
        let said = String::from_utf8_lossy(&done.stderr);
        assert_eq!(done.status.code(), Some(2), "{cause}: {said}");
        assert!(said.contains("views/loom.toml"), "{said}");
        assert!(said.contains(cause), "no {cause:?} in {said}");
        assert!(!scratch.exists("ran"));
    }
}

/// Bundled files are not checked when they load, so a bad pattern would go unseen.
#[test]
fn the_bundled_files_pass_the_checks_of_a_users_file() {
    for content in [
        include_str!("../../src/view/tools/bundled.toml"),
        include_str!("../../src/view/tools/js_jvm.toml"),
    ] {
        let scratch = user_with("copy.toml", content);
        assert_eq!(shown(&scratch, "./other", "fine\n"), "fine\n");
    }
}

#[test]
fn a_tool_applies_however_late_in_the_command_it_runs() {
    let tool = TOOL.replace(r"\d+ woven as red", "1500 ");
    let scratch = user_with("loom.toml", tool);
    scratch.write("log", log().replace("as red", "as planned"));
    for name in ["loom", "other"] {
        scratch.stand_in(name, "cat log; exit 1");
    }
    let mut client = scratch.serve();
    let start = "export PADDING=abcdefghijklmnopqrstuvwxyz\n".repeat(20);
    for end in ["loom", "true && env A=1 lo'om' all", "sh -c 'cd .\nloom'"] {
        client.run(&format!("{start}{end}")).has("\nthread 1500 ");
    }
    let only_mentions = format!("{start}# loom\n: <<E\nloom\nE\nother");
    client.run(&only_mentions).exited(1).lacks("\nthread 1500 ");
}
