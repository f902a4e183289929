//! A machine whose only bash is 3.2, as a Mac is. The stand-in only reports that version.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Client, Scratch};

const APOSTROPHE: &str = "echo \"$(cat <<'EOF'\nDon't stop\nEOF\n)\"";
const BACKTICKS: &str = "echo \"$(cat <<'EOF'\n1) run `touch ran`\nEOF\n)\"";

struct Mac {
    scratch: Scratch,
    search_path: String,
}

impl Mac {
    fn new() -> Self {
        let scratch = Scratch::new();
        let programs = scratch.root().join("mac");
        let find = |name: &str| {
            let path = scratch.search_path();
            std::env::split_paths(&path)
                .map(|it| it.join(name))
                .find(|it| it.exists())
        };
        let bash = find("bash").unwrap();
        let script = format!(
            "# GNU bash, version 3.2.57(1)-release\nexec {} \"$@\"",
            bash.display()
        );
        scratch.program(&programs.join("bash"), &script);
        for name in "zsh sh cat ls mkdir touch tail seq rm env".split(' ') {
            if let Some(real) = find(name) {
                symlink(real, programs.join(name)).unwrap();
            }
        }
        let search_path = programs.display().to_string();
        Self {
            scratch,
            search_path,
        }
    }

    fn with_zsh() -> Option<Self> {
        Some(Self::new()).filter(|it| it.scratch.has_or_skips("zsh"))
    }

    fn serve(&self) -> Client {
        self.scratch.serve_with_env(&[("PATH", &self.search_path)])
    }

    fn check(&self, options: &[&str], text: &str) -> String {
        let mut check = self
            .scratch
            .oarlock(&[&["check"], options, &[text]].concat());
        let output = check.env("PATH", &self.search_path).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    #[track_caller]
    fn expect_misread(&self, options: &[&str], is_misread: bool, texts: &[&str]) {
        let is_wrong =
            |text: &&&str| self.check(options, text).contains("reads differently") != is_misread;
        assert_eq!(Vec::from_iter(texts.iter().filter(is_wrong)), [&""; 0]);
    }
}

#[test]
fn a_commit_message_stays_text_and_a_failed_script_fails() {
    let Some(mac) = Mac::with_zsh() else { return };
    let mut client = mac.serve();
    client.run("echo ${ZSH_VERSION:+zsh}").is_only("zsh");
    client.run(APOSTROPHE).is_only("Don't stop");
    client.run(BACKTICKS).is_only("1) run `touch ran`");
    assert!(!mac.scratch.exists("ran"));
    client
        .run("set -e; . ./missing.sh; make | tail")
        .exited(127);
}

#[test]
fn everyday_commands_give_what_bash_gives() {
    let Some(mac) = Mac::with_zsh() else { return };
    mac.scratch.write("a.txt", "");
    mac.scratch.write("sub/env.sh", "here=${BASH_SOURCE[0]}");
    std::fs::write(mac.scratch.home().join(".zshenv"), "echo start-up").unwrap();
    let mut client = mac.serve();
    for text in [
        r#"x="a  b"; printf '<%s>' $x "$x" $x[1] $x:h; export y=$x; echo "$y""#,
        r#"echo *.none x[1] =ls HEAD^ @{u} {a,b}{1..2} [ 'a\nb'; g='*.txt'; echo $g"#,
        r#"a=(p q); a+=(r); echo ${a[0]} $a ${#a[@]} "${a[@]:1}" $# $((010 + (1 << 1 + 1)))"#,
        "for path in a.txt; do ls $path; done; status=3; USERNAME=ann; echo $status $USERNAME",
        "[[ ab =~ ^(a)(b)$ ]] && echo ${BASH_REMATCH[1]}; [ a == a ] && echo same",
        "echo a >one >two; cat one two; >three; cat three; echo b 2>&1 >/dev/null | cat",
        "set -Eeuo pipefail; f() { local v; local v; echo in; }; f | cat; echo out",
        "f() { trap 'echo last' EXIT; }; f; echo first",
        "path=a.txt; trap 'echo $path' EXIT",
        "(exit 3) | cat >/dev/null; echo ${PIPESTATUS[0]}",
        "v=HOME; i=1; echo ${!v} ${v:i:1}; read -ra w <<<'p q'; echo ${w[1]}",
        "echo a} }",
        "echo -",
        r#"[[ axb =~ "a.b" ]] || echo no"#,
        "a=(1 2 3); unset 'a[1]'; echo ${#a[@]}",
        "seq 3 | while read n; do exit 2; done; echo after",
        "shopt -s nullglob; echo *.none end",
        "set -e; v=$(ls none 2>/dev/null; echo on); echo $v",
        "echo a | exec cat; echo after",
        "for i in 1 2; do seq 2 | while read n; do break 2; done; echo $i; done",
        "echo ${HOST:-h} ${VENDOR:-v} ${HOSTNAME:+named}; ARGC=3; echo $ARGC",
        "cat </dev/null & trap 'echo $(jobs -p) >/dev/null' EXIT; echo ${BASH_VERSION:+bash}",
        ". sub/env.sh; echo $here",
        "cat <<E | cat\nopen\nE",
    ] {
        let bare = mac
            .scratch
            .command("bash")
            .args(["-c", text])
            .output()
            .unwrap();
        let bare = String::from_utf8(bare.stdout).unwrap();
        client.run(text).exited(0).shows(bare.trim_end());
    }
}

#[test]
fn pipelines_filters_and_keep_work_under_zsh() {
    let Some(mac) = Mac::with_zsh() else { return };
    let mut client = mac.serve();
    client
        .run("(exit 3) | cat; echo $?")
        .has("3 | 0")
        .shows("0");
    client.run("true | (exit 4)").exited(4);
    let id = client.run("(seq 50; exit 2) | tail -1").has("2 | 0").id();
    client
        .expand(json!({"id": format!("{id}.unfiltered")}))
        .has("49");
    let command = "mkdir sub; cd sub; (cd /; exit); export KEPT='a b'";
    client
        .cmd(json!({"command": command, "keep": true}))
        .exited(0);
    client.run("echo ${PWD##*/} $KEPT").shows("sub a b");
}

#[test]
fn the_judge_reads_text_as_that_zsh_will() {
    let Some(mac) = Mac::with_zsh() else { return };
    mac.expect_misread(
        &[],
        false,
        &[APOSTROPHE, BACKTICKS, "echo =ls", "set -euo pipefail"],
    );
    let own_ways = [
        "setopt extendedglob",
        "set -o equals",
        "echo ${(e)x}",
        "$=x",
        "echo >! f",
    ];
    mac.expect_misread(&[], true, &own_ways);
    let is_forced = |text| mac.check(&[], text).contains("force-push");
    assert!(is_forced("c='git push --force'; $c"));
    assert!(is_forced("c=(git push --force); \"${c[@]}\""));
    assert!(mac.check(&[], "c='ls -l'; $c").starts_with("allow"));
    assert!(mac.check(&[], "c='ls|rm'; $c").starts_with("ask"));
    mac.expect_misread(&["--shell", "zsh"], true, &["echo =ls"]);
    let named = json!({"command": "x='a b'; printf '<%s>' $x", "shell": "zsh"});
    mac.serve().cmd(named).is_only("<a b>");
}

#[test]
fn a_named_old_bash_asks_about_what_it_misreads_and_has_no_trap() {
    let mac = Mac::new();
    let misread = [
        APOSTROPHE,
        BACKTICKS,
        "x=$(case a in a) echo b;; esac)",
        "echo \"$(echo a # ) `date`\n)\"",
        "cat <(cat <<'E'\n)\nE\n)",
        "cat <<A\n$(cat <<'E'\n1) `date`\nE\n)\nA",
        "echo ${x:-$(case a in a) echo b;; esac)}",
        "exec {fd}>file",
        "declare -A map",
        "echo {01..10}",
        r"echo $'\u41'",
    ];
    mac.expect_misread(&["--shell", "bash"], true, &misread);
    let plain = [
        "echo \"$(cat <<'EOF'\nFix it (at last), in \"parse\"\nEOF\n)\"",
        "echo \"$(echo ')' \"(\" $(date))\" $((1 + (2))) \"\\$( $x\" {1..10}",
        "cat <<'E'\nDon't $( 1)\nE",
        "x=$(case a in (a) echo b;; esac)",
    ];
    mac.expect_misread(&["--shell", "bash"], false, &plain);
    mac.expect_misread(&[], true, &["bash -c 'x=$(case a in a) echo b;; esac)'"]);
    let mut client = mac.serve();
    let command = "true | true; echo \"[$(trap -p)]\"";
    client
        .cmd(json!({"command": command, "shell": "bash"}))
        .is_only("[]");
    client
        .cmd(json!({"command": "cd .", "shell": "bash", "keep": true}))
        .has("bash 3");
}

#[test]
fn a_newer_bash_anywhere_on_the_path_is_the_default() {
    let mut mac = Mac::new();
    let newer = mac.scratch.root().join("newer");
    mac.scratch.program(&newer.join("bash"), "echo newer");
    mac.search_path += &format!(":{}", newer.display());
    mac.serve().run("echo $0").is_only("newer");
}

#[test]
fn a_script_too_long_for_an_argument_runs_in_each_shell() {
    let Some(mac) = Mac::with_zsh() else { return };
    let command = format!("x={}; echo ${{#x}} | cat", "a".repeat(130_000));
    let mut client = mac.serve();
    client.run(&command).is_only("130000");
    for shell in ["zsh", "sh", "bash"] {
        client
            .cmd(json!({"command": command, "shell": shell}))
            .is_only("130000");
    }
}
