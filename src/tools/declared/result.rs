//! A declared tool's reply: a text, the same facts as structured content, and those as JSON text.

use serde_json::{Value, json};

use crate::engine::{Error, Job, State, Stream, Streams};
use crate::tools::{JsonObject, Reply};

pub(super) fn schema() -> JsonObject {
    let of_type = |name: &str| json!({"type": name});
    let properties = json!({
        "exitCode": {"type": ["integer", "null"]},
        "stdout": of_type("string"),
        "stderr": of_type("string"),
        "timedOut": of_type("boolean"),
        "stdoutTruncated": of_type("boolean"),
        "stderrTruncated": of_type("boolean"),
    });
    let names = properties
        .as_object()
        .into_iter()
        .flat_map(JsonObject::keys);
    let required = names.cloned().collect();
    JsonObject::from_iter([
        ("type".to_owned(), json!("object")),
        ("properties".to_owned(), properties),
        ("required".to_owned(), required),
        ("additionalProperties".to_owned(), json!(false)),
    ])
}

/// Unlike with `cmd`, any end but exit 0 is a tool error.
pub(super) fn of_job(job: &Job<'_>, limit_bytes: u64) -> Result<Reply, Error> {
    let streams = job.streams(usize::try_from(limit_bytes).unwrap_or(usize::MAX))?;
    let whole = &job.status().whole;
    let (stdout, mut stderr) = (decoded(&streams.stdout), decoded(&streams.stderr));
    if whole.state == State::Lost {
        stderr.push_str("\noarlock: the job's supervisor died, so its result is unknown\n");
    }
    let is_error = streams.exit_code != Some(0);
    let text = if is_error {
        let (code, timed_out) = (json!(streams.exit_code), streams.timed_out);
        format!("exit_code={code}\ntimed_out={timed_out}\nstdout:\n{stdout}\nstderr:\n{stderr}")
    } else {
        stdout.clone()
    };
    let reply = Reply {
        text,
        is_error,
        result: Some(json!({
            "id": job.id(),
            "state": whole.state,
            "exit_code": whole.exit_code,
            "signal": whole.signal,
            "duration_ms": whole.duration_ms,
        "changes": job.status().changes,
        })),
        ..Reply::default()
    };
    Ok(with_structure(reply, &streams, &stdout, &stderr))
}

/// Clients check a reply against the output schema, so one that ran nothing has that shape too.
pub(super) fn of_error(reply: Reply) -> Reply {
    let nothing = Streams {
        exit_code: None,
        timed_out: false,
        stdout: Stream::default(),
        stderr: Stream::default(),
    };
    let message = reply.text.clone();
    with_structure(reply, &nothing, "", &message)
}

fn with_structure(reply: Reply, streams: &Streams, stdout: &str, stderr: &str) -> Reply {
    let structure: Value = json!({
        "exitCode": streams.exit_code,
        "stdout": stdout,
        "stderr": stderr,
        "timedOut": streams.timed_out,
        "stdoutTruncated": streams.stdout.is_truncated,
        "stderrTruncated": streams.stderr.is_truncated,
    });
    Reply {
        more_text: vec![structure.to_string()],
        structured: Some(structure),
        ..reply
    }
}

fn decoded(stream: &Stream) -> String {
    String::from_utf8_lossy(&stream.bytes).into_owned()
}
