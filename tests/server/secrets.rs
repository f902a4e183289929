//! Secrets reach no reply and no stored file, and what only looks like one is left alone.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{Client, Scratch};

const VALUE: &str = "m4de-up-Value-81723";

fn serve(scratch: &Scratch, more: &str) -> Client {
    scratch.configure(&format!("[environment]\npass = ['DEMO_API_TOKEN']\n{more}"));
    scratch.serve_with_env(&[
        ("DEMO_API_TOKEN", VALUE),
        ("TOKENIZERS_PARALLELISM", "false"),
    ])
}

fn assert_not_stored(path: &Path) {
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        let content = fs::read(entry.path()).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&content).contains(VALUE),
            "{entry:?}"
        );
        assert_not_stored(&entry.path());
    }
}

/// https://github.com/anthropics/claude-code/issues/80153
#[test]
fn an_environment_dump_shows_no_token() {
    let scratch = Scratch::new();
    let mut client = scratch.serve_with_env(&[("DEMO_API_TOKEN", VALUE)]);
    client.run("env | grep DEMO_").lacks("DEMO_API_TOKEN");
    scratch.write("notes", VALUE);
    client.run("cat notes").lacks(VALUE).has("[masked]");
    // History would keep the file as it is.
    std::fs::remove_file(scratch.path("notes")).unwrap();
    let reply = serve(&scratch, "").run("env | grep DEMO_");
    reply
        .has_line("DEMO_API_TOKEN=[masked]")
        .has_status("masked");
    assert_not_stored(&scratch.state_dir());
}

/// https://github.com/yvgude/lean-ctx/issues/827
#[test]
fn code_that_looks_secret_is_unchanged() {
    let scratch = Scratch::new();
    let text = "fee_per_token: 0.002\nif token == \"\" {\nfalse\n";
    scratch.write("code", text);
    serve(&scratch, "").run("cat code").is_only(text.trim_end());
}

#[test]
fn files_and_pipes_get_the_real_value() {
    let scratch = Scratch::new();
    serve(&scratch, "")
        .run("printenv DEMO_API_TOKEN | tee copy")
        .lacks(VALUE);
    assert_eq!(scratch.read("copy").trim(), VALUE);
}

#[test]
fn a_calls_own_values_and_url_passwords_are_masked() {
    let scratch = Scratch::new();
    let env = json!({"MY_SECRET": VALUE, "INDEX": "https://me:pa55-word@index.invalid"});
    let command = format!("printenv MY_SECRET INDEX # {VALUE}");
    let reply = scratch.serve().cmd(json!({"command": command, "env": env}));
    reply
        .has_line("[masked]")
        .has_line("https://me:[masked]@index.invalid");
    assert_not_stored(&scratch.state_dir());
}

#[test]
fn a_prompt_that_could_start_a_secret_is_seen_and_the_rest_is_masked() {
    let scratch = Scratch::new();
    let mut client = serve(&scratch, "");
    let command = "printf 'ready m4'; until [ -e go ]; do sleep 0.02; done; echo de-up-Value-81723";
    let reply = client.cmd(json!({"command": command, "wait_for": "ready m4"}));
    reply.is_in("running").has("ready m4");
    scratch.write("go", "");
    client.finish(&reply.id()).has_line("[masked]");
    client.run("printf m4de-u").is_only("m4de-u");
}

#[test]
fn summaries_refusals_and_pending_approvals_are_masked() {
    let scratch = Scratch::new();
    let mut client = serve(&scratch, "");
    client.run(&format!("true {VALUE}"));
    client.ps(json!({})).lacks(VALUE);
    let mut asking = serve(&scratch, "[shell]\ndefault_action = 'ask'\n");
    asking
        .run(&format!("./deploy {VALUE}"))
        .has("oarlock approve")
        .lacks(VALUE);
    assert_not_stored(&scratch.state_dir());
}

#[test]
fn a_setting_turns_masking_off() {
    let scratch = Scratch::new();
    let mut client = serve(&scratch, "[security]\nmask_secrets = false\n");
    client.run("printenv DEMO_API_TOKEN").is_only(VALUE);
}

#[test]
fn a_secret_of_two_lines_is_masked_with_and_without_a_terminal() {
    let scratch = Scratch::new();
    let value = "hunter2\nswordfish";
    scratch.write("notes", format!("{value}\n"));
    let mut client = scratch.serve_with_env(&[("DEMO_PASSWORD", value)]);
    for pty in [false, true] {
        let reply = client.cmd(json!({"command": "cat notes", "pty": pty}));
        reply.has("[masked]").lacks("hunter2").lacks("swordfish");
    }
}

#[test]
fn a_secret_that_grep_highlights_is_masked() {
    let scratch = Scratch::new();
    let body = "aB3dE6gH9jK2mN5pQ8".repeat(2);
    scratch.write("notes", format!("a ghp_{body}\nb {VALUE}\n"));
    let mut client = serve(&scratch, "");
    let codes = regex::Regex::new("\x1b\\[[0-9;]*[mK]|\r").unwrap();
    for pty in [false, true] {
        let command = "grep --color=always -e ghp_ -e H9 -e up notes";
        let reply = client.cmd(json!({"command": command, "pty": pty}));
        let shown = codes.replace_all(reply.text(), "");
        assert!(
            shown.starts_with("a ghp_[masked]\nb [masked]\n"),
            "{shown:?}"
        );
    }
}

#[test]
fn the_secrets_in_dotenv_files_and_tools_settings_are_masked_and_the_rest_is_not() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    client.run("true").exited(0);
    scratch.write(
        ".env",
        format!("\u{feff}API_KEY=\"{VALUE}\"\r\nREGION=Eu-west-1a\r\n"),
    );
    scratch.write(
        "apps/web/.env.production",
        "DB_URL=postgres://app:An0ther-one@db/app\n",
    );
    scratch.write(".env.local", "API_KEY=Your-key-goes-here\n");
    scratch.write(".env.example", "API_KEY=Your-key-goes-here\n");
    scratch.write("node_modules/x/prod.env", "TOKEN=Y3t-another-one\n");
    fs::write(
        scratch.home().join(".npmrc"),
        "//r.example/:_authToken=A-f0urth-one\n",
    )
    .unwrap();
    let reply = client.run("cat .env* ~/.npmrc node_modules/x/prod.env; grep -rh DB_URL apps");
    reply
        .lacks(VALUE)
        .lacks("An0ther")
        .lacks("Y3t")
        .lacks("f0urth");
    reply
        .has("REGION=Eu-west-1a")
        .has("Your-key-goes-here")
        .has("postgres://app:[masked]@db/app");
    client.run(&format!("echo {VALUE}")).has_line("[masked]");
    assert_not_stored(&scratch.state_dir());
}

#[test]
fn a_hidden_path_can_be_relative_and_more_stores_are_hidden() {
    let scratch = Scratch::new();
    if !crate::support::Kernel::Sandbox.or_skips() {
        return;
    }
    scratch.configure("[sandbox]\nhidden = ['conf/live.yml']\n");
    scratch.write("conf/live.yml", "unseen");
    let stores = ".my.cnf .config/glab-cli/config.yml .config/composer/auth.json .config/pypoetry/auth.toml \
        .local/share/gem/credentials .config/rclone/rclone.conf .config/github-copilot/apps.json \
        .config/containers/auth.json .config/BraveSoftware/Cookies .huggingface/token";
    let mut script = "cat conf/live.yml n.txt".to_owned();
    for store in stores.split(' ') {
        let path = scratch.home().join(store);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "unseen").unwrap();
        script += &format!(" ~/{store}");
    }
    scratch.write("read.sh", script);
    scratch
        .serve()
        .run("sh read.sh")
        .exited(1)
        .has_line("3")
        .lacks("unseen");
}
