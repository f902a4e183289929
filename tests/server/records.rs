//! What a job's record and the debug log hold.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Scratch, eventually, eventually_some};

const SECRET: &str = "s3cr3t-Value-0123456789";

fn ended_record(scratch: &Scratch, id: &str) -> String {
    let path = scratch.state_dir().join(format!("jobs/{id}/record.jsonl"));
    eventually_some("the job's end is stored", || {
        fs::read_to_string(&path)
            .ok()
            .filter(|it| it.contains("\"is_over\":true"))
    })
}

#[test]
fn a_record_has_the_whole_masked_command_its_programs_and_its_directory() {
    let scratch = Scratch::new();
    let mut client = scratch.serve_with_env(&[("API_TOKEN", SECRET)]);
    let command = format!(
        "echo {} {SECRET} | nice wc -c; echo {SECRET}",
        "x".repeat(200)
    );
    let id = client.cmd(json!({"command": command, "cwd": "sub"})).id();

    let record = ended_record(&scratch, &id);
    let lines = Vec::from_iter(record.lines().map(|it| it.parse::<Value>().unwrap()));
    let facts = json!([{
        "text": command.replace(SECRET, "[masked]"),
        "programs": ["echo", "nice", "wc"],
        "directory": scratch.path("sub"),
        "variables": [],
    }]);
    assert_eq!(lines[2]["commands"], facts);
    assert_eq!(
        lines.last().unwrap()["job"]["notices"],
        json!([{"kind": "secrets_masked"}])
    );
    assert!(!record.contains(SECRET));
}

#[test]
fn a_notice_of_an_unknown_kind_is_named_and_hides_nothing_else() {
    let scratch = Scratch::new();
    let id = scratch.serve().run("exit 3").id();
    let notices = r#""notices":[{"kind":"weather","degrees":3},{"kind":"secrets_masked"}]"#;
    let record = ended_record(&scratch, &id).replace(r#""notices":[]"#, notices);
    eventually("the supervisor has signed off", || {
        !scratch.state_dir().join("live").join(&id).exists()
    });
    fs::write(
        scratch.state_dir().join(format!("jobs/{id}/record.jsonl")),
        record,
    )
    .unwrap();

    let reply = scratch.serve().ps(json!({"id": id}));
    reply
        .exited(3)
        .has("a newer oarlock noted `weather`")
        .has("secrets are shown as");
}

#[test]
fn the_server_and_its_supervisors_write_a_debug_log_only_when_asked() {
    let scratch = Scratch::new();
    let log = scratch.state_dir().join("debug.log");
    ended_record(&scratch, &scratch.serve().run("true").id());
    assert!(!log.exists());

    let mut client = scratch.serve_with_env(&[("OARLOCK_LOG", "debug"), ("API_TOKEN", SECRET)]);
    let id = client.run(&format!("echo {SECRET}")).id();
    let text = fs::read_to_string(log).unwrap();
    let server = format!("[{}] handing {id} to a supervisor", client.process().id());
    assert!(
        text.contains(&server) && text.contains(&format!("supervisor: {id} is over")),
        "{text}"
    );
    assert!(!text.contains(SECRET));
}

#[test]
fn a_binary_will_not_supervise_for_another_release() {
    let scratch = Scratch::new();
    for argument in ["--supervise-v1", "--supervise-v99"] {
        let output = scratch.oarlock(&[argument]).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(2), &[][..]));
    }
}
