use serde_json::{Value, json};

use super::*;
use crate::store::{Notice, State};

/// The supervisor of a running job may be any release's, so these texts never change.
#[test]
fn the_orders_for_a_running_job_keep_their_form() {
    let watch = Order::Watch {
        output: true,
        steps: false,
    };
    for (order, text) in [
        (Order::Query, r#""query""#),
        (watch, r#"{"watch":{"output":true,"steps":false}}"#),
        (Order::Input(vec![3]), r#"{"input":[3]}"#),
        (Order::Typed(vec![3]), r#"{"typed":[3]}"#),
        (Order::Signal(15), r#"{"signal":15}"#),
        (Order::Leave, r#""leave""#),
        (Order::Return, r#""return""#),
    ] {
        assert_eq!(serde_json::to_string(&order).unwrap(), text);
        let read: Order = serde_json::from_str(text).unwrap();
        assert_eq!(format!("{read:?}"), format!("{order:?}"));
    }
}

#[test]
fn a_report_of_version_1_is_read_with_its_notes() {
    let line = br#"{"queries":2,"status":{"whole":{"id":"cmd_1","state":"exited","exit_code":3},"notes":["secrets are shown as [masked]"],"is_over":true},"is_reusable":false}"#;
    let report = Report::read(line).unwrap().unwrap();
    let whole = &report.status.whole;
    assert_eq!((whole.state, whole.exit_code), (State::Exited, Some(3)));
    assert_eq!(
        report.status.worded_notices,
        ["secrets are shown as [masked]"]
    );
    assert_eq!(report.queries, 2);
}

#[test]
fn only_a_caller_of_version_1_is_told_that_it_misses_notices() {
    let mut status = Status::default();
    let sent = |status: &Status| serde_json::to_vec(&Report::new(0, status, false)).unwrap();
    let notes =
        |line: &[u8]| serde_json::from_slice::<Value>(line).unwrap()["status"]["notes"].take();
    assert_eq!(notes(&sent(&status)), Value::Null);
    status.note(Notice::SecretsMasked);
    let line = sent(&status);
    assert_eq!(notes(&line), json!([FOR_VERSION_1]));
    let read = Report::read(&line).unwrap().unwrap().status;
    assert_eq!(read.notices, [Notice::SecretsMasked]);
    assert!(read.worded_notices.is_empty());
}

#[test]
fn a_newer_report_is_refused_whether_or_not_it_would_parse() {
    let alike = br#"{"version":9,"queries":0,"status":{},"is_reusable":false}"#;
    for line in [&alike[..], br#"{"version":9,"job":[]}"#] {
        assert_eq!(Report::read(line).unwrap().unwrap_err(), NewerReport(9));
    }
    assert!(Report::read(b"").is_none());
}

#[cfg(unix)]
#[test]
fn both_ends_agree_on_whether_a_late_plan_starts() {
    let pair = || {
        let (caller, supervisor) = crate::os::Stream::pair().unwrap();
        (
            Channel::new(caller).unwrap(),
            Channel::new(supervisor).unwrap(),
        )
    };
    let long_ago = std::time::SystemTime::UNIX_EPOCH;

    let (mut caller, mut supervisor) = pair();
    supervisor.acknowledge();
    assert!(caller.await_acknowledgement(long_ago).is_ok());
    assert!(supervisor.await_confirmation().is_ok());

    let (mut caller, mut supervisor) = pair();
    assert!(caller.await_acknowledgement(long_ago).is_err());
    supervisor.acknowledge();
    drop(caller);
    assert!(supervisor.await_confirmation().is_err());
}
