//! `config.toml`, and where configuration and state are kept.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::harness::{Running, run};
use crate::support::Scratch;

const USE_SH: &str = "[shell]\ndefault = \"sh\"\n";
const NAME_THE_SHELL: [&str; 2] = ["-c", "basename $0"];

#[test]
fn no_file_is_needed_and_the_workspace_configures_nothing() {
    let scratch = Scratch::new();
    for name in ["config.toml", "oarlock.toml", "oarlock/config.toml"] {
        scratch.write(name, "broken");
    }
    let mut command = scratch.oarlock(&NAME_THE_SHELL);
    let ran = Running::new(command.env("XDG_CONFIG_HOME", ".")).finish();
    ran.exits(0).prints("bash\n");
}

#[test]
fn the_flag_replaces_the_users_file_and_must_name_one() {
    let scratch = Scratch::new();
    scratch.configure("broken");
    scratch.write("mine.toml", USE_SH);
    run(&scratch, &["--config", "mine.toml", "-c", "basename $0"]).prints("sh\n");
    let missing = run(&scratch, &["ps", "--config", "missing.toml"]);
    missing.exits(2).says("missing.toml");
}

#[test]
fn without_xdg_variables_both_directories_are_under_home() {
    let scratch = Scratch::new();
    scratch.configure(USE_SH);
    let mut command = scratch.oarlock(&NAME_THE_SHELL);
    command
        .env_remove("XDG_CONFIG_HOME")
        .env("XDG_STATE_HOME", "");
    Running::new(&mut command).finish().prints("sh\n");
    let mode = fs::metadata(scratch.state_dir())
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o700);
}

#[test]
fn xdg_variables_move_both_directories() {
    let scratch = Scratch::new();
    scratch.write("elsewhere/oarlock/config.toml", USE_SH);
    let mut command = scratch.oarlock(&NAME_THE_SHELL);
    command.env("XDG_CONFIG_HOME", scratch.path("elsewhere"));
    command.env("XDG_STATE_HOME", scratch.root().join("state"));
    Running::new(&mut command).finish().prints("sh\n");
    assert!(scratch.root().join("state/oarlock").is_dir());
    assert!(!scratch.state_dir().exists());
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    let scratch = Scratch::new();
    scratch.configure("\u{feff}version = 1\r\n\r\n[shell]\r\ndefault = \"sh\"\r\n");
    run(&scratch, &NAME_THE_SHELL).exits(0).prints("sh\n");
    scratch.configure("\u{feff}\r\n[jobs]\r\nwidht = 2\r\n");
    run(&scratch, &["ps"]).says("config.toml:3: unknown key `jobs.widht`");
}

#[test]
fn a_mistake_names_the_file_line_and_key_and_nothing_runs() {
    let scratch = Scratch::new();
    for (content, line, parts) in [
        (
            "[jobs]\n\nwait_secnds = 1",
            3,
            ["jobs.wait_secnds", "mean `wait_seconds`"],
        ),
        ("[jobs]\nwait = 1", 2, ["jobs.wait", "mean `wait_seconds`"]),
        ("# Mine\n[Jobs]\nwidth = 1", 2, ["`Jobs`", "mean `jobs`"]),
        (
            "[shell]\ndefualt = 'sh'",
            2,
            ["shell.defualt", "mean `default`"],
        ),
        (
            "[view]\ncolour = true",
            2,
            ["view.colour", "log_bytes, data_chars"],
        ),
        (
            "[jobs]\nwait_seconds = '30s'",
            2,
            ["jobs.wait_seconds", "number of seconds"],
        ),
        (
            "[jobs]\nwait_seconds = -1",
            2,
            ["jobs.wait_seconds", "from 0"],
        ),
        (
            "[jobs]\nwait_seconds = inf",
            2,
            ["jobs.wait_seconds", "ten years"],
        ),
        (
            "[sandbox]\nhosts = [\n'a.test',\n'https://b.test/x']",
            4,
            ["sandbox.hosts[1]", "no scheme"],
        ),
        (
            "[sandbox]\nhosts = ['a.test:0']",
            2,
            ["sandbox.hosts[0]", "1 to 65535"],
        ),
        (
            "[sandbox]\nhosts = 'a.test'",
            2,
            ["sandbox.hosts", "a list"],
        ),
        (
            "[sandbox]\n\ndenied_hosts = ['a*.test']",
            3,
            ["sandbox.denied_hosts[0]", "*.name"],
        ),
        (
            "[sandbox]\ndenied_host = []",
            2,
            ["sandbox.denied_host", "mean `denied_hosts`"],
        ),
        ("[jobs]\nwidth = 0", 2, ["jobs.width", "at least 1"]),
        (
            "[environment]\npass = [\n'A',\n2]",
            4,
            ["environment.pass[1]", "string"],
        ),
        ("shell = ['sh', '-l']", 1, ["`shell`", "a table"]),
        ("[[jobs]]\nwidth = 2", 1, ["`jobs`", "a table"]),
        ("shell = 'sh'", 1, ["`shell`", "a table"]),
        ("[shell]\ndefault = sh", 2, ["default = sh", "quoted"]),
        (
            "[jobs]\nwidth = 1\nwidth = 2",
            3,
            ["width = 2", "duplicate"],
        ),
        (
            "added_later = 1\nversion = 2",
            2,
            ["`version` is 2", "Upgrade"],
        ),
        ("version = 'one'", 1, ["`version`", "number 1"]),
    ] {
        scratch.configure(content);
        let ran = run(&scratch, &["-c", "touch ran"]);
        let place = format!("{}:{line}: ", scratch.config_file().display());
        ran.exits(2).says(&place).says(parts[0]).says(parts[1]);
    }
    assert!(!scratch.exists("ran"));
    run(&scratch, &["serve"]).exits(2).prints("");
}

#[test]
fn a_file_that_is_not_a_small_text_is_refused() {
    let scratch = Scratch::new();
    scratch.write("wide.toml", b"\xff\xfe[\0j\0");
    let wide = run(&scratch, &["ps", "--config", "wide.toml"]);
    wide.exits(2).says("wide.toml").says("UTF-8");
    let endless = run(&scratch, &["ps", "--config", "/dev/zero"]);
    endless.exits(2).says("too large");
}

#[test]
fn settings_take_effect() {
    let scratch = Scratch::new();
    scratch.configure("environment = {pass = ['MINE'], pass_named = false}\nview = {log_bytes = 500, data_chars = 500}");
    let mut command = scratch.oarlock(&["-c", "echo $MINE/$OTHER; seq 500"]);
    let ran = Running::new(command.env("MINE", "a").env("OTHER", "b")).finish();
    assert!(ran.shows("a/\n").stdout.len() <= 500, "{ran:#?}");

    scratch.configure("[jobs]\nmax_lifetime_seconds = 0.2");
    run(&scratch, &["-c", "sleep 600"]).exits(124);
}

#[test]
fn a_mistake_has_its_line_and_the_valid_values_however_late_it_is_found() {
    let scratch = Scratch::new();
    for (content, line, part) in [
        ("[sandbox]\nnetwork = true", 2, "`on`, `listed`, `loopback`"),
        ("[sandbox]\nmode = ['off']", 2, "`auto`, `required`, `off`"),
        ("[shell]\ndefault_action = 1", 2, "`allow`, `ask`, `deny`"),
        ("[jobs]\nwidth =\u{a0}2", 2, "no-break"),
        ("[sandbox]\nmode = “off”", 2, "curly quote"),
        ("[history]\nenabled = 'no'", 2, "true or false"),
        ("[sandbox]\nmode = 'off'\nnetwork = 'off'", 3, "the sandbox"),
        ("built_in_tools = [\n'cmd',\n'pss']", 3, "mean `ps`"),
        ("\n[declared.'a b']\nexec = ['ls']", 2, "a name is"),
        ("\n\n[declared.x]\nexec = ['ls', '{a']", 3, "a brace"),
    ] {
        scratch.configure(content);
        let place = format!("config.toml:{line}: ");
        run(&scratch, &["serve"]).exits(2).says(&place).says(part);
    }
    scratch.configure("[shell]\ndefault = 'no-such-shell'");
    run(&scratch, &["-c", "true"]).says("config.toml:2: the configured default shell");
}
