//! What a command inherits, and what it does not.

use serde_json::json;

use crate::support::Scratch;

const MADE_UP_TOKEN: &str = "made-up-4f9c2e71";

#[test]
fn credentials_and_unknown_variables_are_withheld() {
    let scratch = Scratch::new();
    let names = [
        "DEMO_API_TOKEN",
        "DEMO_COLOUR",
        "GITHUB_TOKEN",
        "AWS_SECRET_ACCESS_KEY",
        "CARGO_REGISTRY_TOKEN",
        "NPM_CONFIG__AUTHTOKEN",
        "UV_PUBLISH_PASSWORD",
    ];
    let mut client = scratch.serve_with_env(&names.map(|name| (name, MADE_UP_TOKEN)));
    client.run("env | grep DEMO_").exited(1);
    let reply = client.run("env");
    for name in names {
        reply.exited(0).lacks(name);
    }
}

#[test]
fn python_prints_at_once_unless_the_user_says_otherwise() {
    let scratch = Scratch::new();
    let mut buffering = scratch.serve_with_env(&[("PYTHONUNBUFFERED", "")]);
    buffering.run("env").has_line("PYTHONUNBUFFERED=");
    if scratch.has_or_skips("python3") {
        let command = r#"python3 -c 'import time; print("ready"); time.sleep(60)'"#;
        let mut client = scratch.serve();
        let reply = client.cmd(json!({"command": command, "wait_for": "ready"}));
        reply.is_in("running").has_line("ready");
        client.ps(json!({"kill": reply.id()}));
    }
}

#[test]
fn toolchain_proxy_and_locale_variables_pass() {
    let scratch = Scratch::new();
    let variables = [
        ("CARGO_HOME", "/opt/cargo"),
        ("GOPATH", "/opt/go"),
        ("JAVA_HOME", "/opt/java"),
        ("VIRTUAL_ENV", "/opt/venv"),
        ("HTTPS_PROXY", "http://proxy.invalid:3128"),
        ("no_proxy", "localhost"),
        ("LANG", "C"),
        ("LC_COLLATE", "C"),
        ("TZ", "UTC"),
    ];
    let reply = scratch.serve_with_env(&variables).run("env");
    for (name, value) in variables {
        reply.has_line(&format!("{name}={value}"));
    }
    reply.has_line(&format!("HOME={}", scratch.home().display()));
}

#[test]
fn a_setting_lets_more_variables_pass() {
    let scratch = Scratch::new();
    scratch.configure("[environment]\npass = [\"DEMO_COLOUR\"]\n");
    let mut client = scratch.serve_with_env(&[("DEMO_COLOUR", "teal"), ("DEMO_SIZE", "9")]);
    client.run("env | grep DEMO_").is_only("DEMO_COLOUR=teal");
}

#[test]
fn the_users_path_order_is_kept() {
    let scratch = Scratch::new();
    scratch.stand_in("uname", "echo the first on the path");
    let mut client = scratch.serve();
    client.run("printenv PATH").is_only(&scratch.search_path());
    client.run("uname").is_only("the first on the path");
    client.run("uname | cat").is_only("the first on the path");
}

#[test]
fn a_program_installed_earlier_on_the_path_is_found_by_the_next_call() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    client.run("uname").exited(0);
    scratch.stand_in("uname", "echo newly installed");
    client.run("uname").is_only("newly installed");
}

#[test]
fn no_start_up_file_or_alias_is_read() {
    let scratch = Scratch::new();
    let start_up = "echo start-up; shopt -s expand_aliases; alias cat='echo alias'\n";
    for name in [".bashrc", ".bash_profile", ".profile", "extra"] {
        std::fs::write(scratch.home().join(name), start_up).unwrap();
    }
    let extra = scratch.home().join("extra");
    let extra = extra.to_str().unwrap();
    let mut client = scratch.serve_with_env(&[
        ("BASH_ENV", extra),
        ("ENV", extra),
        ("SSH_CLIENT", "192.0.2.1 1 22"),
        ("BASH_FUNC_cat%%", "() { echo function; }"),
    ]);
    for pty in [false, true] {
        let reply = client.cmd(json!({"command": "true; cat n.txt", "pty": pty}));
        reply.is_only("1\n2\n3");
    }
}

#[test]
fn env_values_expand_braced_names_and_nothing_else() {
    let scratch = Scratch::new();
    let env = json!({"A": "${HOME}/x", "B": "$HOME $(touch mark) `date`"});
    let arguments = json!({"command": "printenv A; printenv B", "env": env});
    let home = scratch.home();
    let expected = format!("{}/x\n$HOME $(touch mark) `date`", home.display());
    scratch.serve().cmd(arguments).is_only(&expected);
    assert!(!scratch.exists("mark"));
}

#[test]
fn env_expansion_does_not_reach_a_withheld_credential() {
    let scratch = Scratch::new();
    let mut client = scratch.serve_with_env(&[("DEMO_API_TOKEN", MADE_UP_TOKEN)]);
    let arguments = json!({"command": "printenv A", "env": {"A": "${DEMO_API_TOKEN}"}});
    client.cmd(arguments).lacks(MADE_UP_TOKEN);
}

#[test]
fn a_path_given_in_env_is_used_to_find_the_program() {
    let scratch = Scratch::new();
    scratch.program(&scratch.path("tools/uname"), "echo local");
    let path = format!("{}:${{PATH}}", scratch.path("tools").display());
    let arguments = json!({"command": "uname", "env": {"PATH": path}});
    scratch.serve().cmd(arguments).is_only("local");
}

#[test]
fn env_lasts_for_one_call() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let arguments = json!({"command": "printenv SHADE", "env": {"SHADE": "teal"}});
    client.cmd(arguments).is_only("teal");
    client.run("printenv SHADE").exited(1);
}

/// As nvm does it: the profile reads an rc file, which prints, and adds to `PATH`.
fn install_version_manager(scratch: &Scratch) {
    let home = scratch.home();
    scratch.program(&home.join("nvm/bin/nvm-node"), "echo v22");
    let rc = "echo welcome\necho read >>~/reads\nexport PATH=\"$HOME/nvm/bin:$PATH\"\n\
              export DEMO_API_TOKEN=made-up\n";
    std::fs::write(home.join(".bashrc"), rc).unwrap();
    std::fs::write(home.join(".bash_profile"), ". ~/.bashrc\n").unwrap();
}

#[test]
fn a_setting_captures_the_login_environment_once() {
    let scratch = Scratch::new();
    install_version_manager(&scratch);
    let login_shell = [("SHELL", "/bin/bash")];
    let mut plain = scratch.serve_with_env(&login_shell);
    plain.run("command -v nvm-node").exited(1);

    scratch.configure("[environment]\nlogin = true\nlogin_timeout_seconds = 50\n");
    let mut client = scratch.serve_with_env(&login_shell);
    client.run("command -v nvm-node").exited(0).has("nvm/bin");
    client.run("nvm-node").is_only("v22");
    client.run("printenv DEMO_API_TOKEN").exited(1);
    let reads = std::fs::read_to_string(scratch.home().join("reads")).unwrap();
    assert_eq!(reads, "read\n");
}

#[test]
fn a_login_shell_that_hangs_does_not_hang_commands() {
    let scratch = Scratch::new();
    let profile = scratch.gate("profile").to_string();
    std::fs::write(scratch.home().join(".bash_profile"), profile).unwrap();
    scratch.configure("[environment]\nlogin = true\nlogin_timeout_seconds = 0.3\n");
    let mut client = scratch.serve_with_env(&[("SHELL", "/bin/bash")]);
    client.run("cat n.txt").exited(0).has("1\n2\n3");
}

#[test]
fn a_command_inherits_no_descriptors_but_the_standard_three() {
    let scratch = Scratch::new();
    let probe = "for n in 3 4 5 6 7 8 9; do (: >&$n) 2>/dev/null && echo open $n; done; echo done";
    scratch.stand_in("probe", probe);
    scratch.serve().run("probe").is_only("done");
}

#[test]
fn a_command_starts_with_no_signal_ignored_or_blocked() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    for signal in ["HUP", "INT", "PIPE", "TERM"] {
        let reply = client.run(&format!("kill -{signal} $$; echo survived"));
        reply.lacks("survived");
    }
}

// macOS takes no file name that is not UTF-8.
#[cfg(target_os = "linux")]
#[test]
fn values_that_are_not_utf8_arrive_as_they_are() {
    use std::ffi::{OsStr, OsString};
    use std::os::unix::ffi::OsStrExt;

    use crate::support::{Client, Era};

    let scratch = Scratch::new();
    scratch.configure("[shell]\ndefault_action = 'allow'");
    let odd = OsStr::from_bytes(b"caf\xe9");
    scratch.program(&scratch.root().join(odd).join("in-odd"), "echo odd");
    scratch.stand_in("in-plain", "echo plain");
    let mut path = OsString::from(scratch.root().join(odd));
    path.push(format!(":{}", scratch.search_path()));
    let mut server = scratch.oarlock(&["serve"]);
    server
        .env("PATH", &path)
        .env("CFLAGS", odd)
        .env("DEMO_NAMED", odd);
    let mut client = Client::start(server, Era::LEGACY);

    client.run("in-odd").is_only("odd");
    client.run("in-plain; in-odd").is_only("plain\nodd");
    let longer = json!({"command": "in-odd", "env": {"PATH": "/nowhere:${PATH}"}});
    client.cmd(longer).is_only("odd");
    client
        .run(r#"{ printenv PATH; printenv CFLAGS; echo "$DEMO_NAMED"; } >seen"#)
        .exited(0);
    let expected = [path.as_bytes(), b"\ncaf\xe9\ncaf\xe9\n"].concat();
    assert_eq!(std::fs::read(scratch.path("seen")).unwrap(), expected);
}
