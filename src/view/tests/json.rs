//! The shape of large JSON.

use super::{options, shown, view};
use crate::view::json::Outline;
use crate::view::{MOST_SELECTABLE_BYTES, Options, OutputKind};

fn describe(text: &str) -> Option<String> {
    let mut outline = Outline::default();
    text.as_bytes()
        .chunks(1)
        .for_each(|byte| outline.feed(byte));
    outline.describe()
}

fn numbers(count: usize) -> String {
    format!("{:?}", (0..count).collect::<Vec<_>>())
}

#[test]
fn a_shape_comes_with_a_path_to_its_longest_array() {
    for (json, shape, path) in [
        (r#"[{"a":1,"b":"]"},{"c":2}]"#, "[2 × {a, b}]", "0"),
        (
            r#"{"no":[],"few":[1],"x":{"all":[1,2]}}"#,
            "{no: [0 items], few: [1 item], x: {all: [2 items]}}",
            "x.all.0",
        ),
        (
            "\u{feff}{\r\n\"a\": [[1]]\r\n}\r\n",
            "{a: [1 × [1 item]]}",
            "a.0",
        ),
        (
            r#"{"a.b":{"\"":[1]}}"#,
            r#"{a.b: {\": [1 item]}}"#,
            r#""a.b"."\"".0"#,
        ),
        (r#"{"a":{"b":1},"c":[]}"#, "{a: {b}, c: [0 items]}", "a"),
        ("{}", "{}", "$"),
    ] {
        let expected = format!("JSON of shape {shape} · select with expand json_path={path}");
        assert_eq!(describe(json), Some(expected));
    }
}

#[test]
fn what_is_not_one_value_has_no_shape() {
    let deep = "[".repeat(9000) + &"]".repeat(9000);
    for text in [
        "", "12", "{}\n{}", "[1/9] cc", "[INFO] x", "[1}", "{\"a\":", "[1] done", &deep,
    ] {
        assert_eq!(describe(text), None, "{text}");
    }
}

#[test]
fn json_is_data_whatever_printed_it() {
    let json = numbers(3000).replace(' ', "\n");
    assert_eq!(shown(OutputKind::Log, &json), json);
    assert!(
        shown(OutputKind::Log, numbers(30_000))
            .starts_with("[oarlock: JSON of shape [30,000 items]")
    );
}

#[test]
fn no_path_is_offered_where_expand_would_refuse_it() {
    let later = Options {
        first_line: 2,
        ..options(OutputKind::Data)
    };
    assert!(
        view(later, numbers(9000).as_bytes())
            .bytes
            .starts_with(b"[0, 1, ")
    );
    let mut outline = Outline::default();
    outline.feed(b"[1]");
    outline.feed(&vec![b' '; MOST_SELECTABLE_BYTES as usize]);
    assert!(outline.describe().unwrap().ends_with("expand search"));
}
