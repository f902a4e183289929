use super::{Masker, Secrets, secret_parts};

const VALUE: &str = "v4lue-0f-a-Credential";

fn secrets() -> Secrets {
    Secrets::new([VALUE, "v4lue-0f", "ababab12"].map(String::from))
}

/// Made here, so that no scanner takes this file for a leak.
fn random(length: usize) -> String {
    "aB3dE6gH9jK2mN5pQ8".chars().cycle().take(length).collect()
}

fn key(line_end: &str) -> String {
    let edge = |word| format!("-----{word} RSA PRIVATE KEY-----");
    [
        edge("BEGIN"),
        random(64),
        random(64),
        random(22) + "==",
        edge("END"),
    ]
    .join(line_end)
}

#[test]
fn tokens_keep_only_their_prefix() {
    let shapes = [
        ("ghp_", 36),
        ("github_pat_", 82),
        ("glpat-", 20),
        ("npm_", 36),
        ("pypi-AgE", 150),
        ("sk-ant-", 100),
        ("sk-proj-", 120),
        ("sk_live_", 24),
    ];
    for (prefix, length) in shapes {
        let masked = secrets().mask(&format!("a={prefix}{}.", random(length)));
        assert_eq!(masked, format!("a={prefix}[masked]."));
    }
    assert_eq!(
        secrets().mask(&format!("xoxb-12-{}", random(40))),
        "xoxb-[masked]"
    );
    assert_eq!(
        secrets().mask(&format!("AKIA{}", random(16).to_uppercase())),
        "AKIA[masked]"
    );
}

#[test]
fn a_key_loses_its_body_and_keeps_its_lines() {
    for line_end in ["\n", "\r\n", "\\n", "\n    12\t"] {
        let masked = secrets().mask(&key(line_end));
        let lines: Vec<_> = masked.split(line_end).collect();
        assert_eq!(
            lines[1..],
            [
                "[masked]",
                "[masked]",
                "[masked]",
                "-----END RSA PRIVATE KEY-----"
            ]
        );
    }
}

#[test]
fn what_only_looks_secret_stays() {
    let mention = format!(
        "if line == \"-----BEGIN PRIVATE KEY-----\" {{\n  parse_privateKeyFromTheFile(\"{}\")",
        "0f".repeat(32)
    );
    let placeholder = format!("ghp_{}", "x".repeat(36));
    for text in [
        "AKIAIOSFODNN7EXAMPLE",
        "npm_config_registry",
        "password = hunter2",
        &mention,
        &placeholder,
    ] {
        assert_eq!(secrets().mask(text), text);
    }
}

#[test]
fn settings_and_paths_are_no_secrets() {
    for value in [
        "false",
        "disabled",
        "128000000",
        "/tmp/ssh-Ab3dE6gH9/agent.41",
        "https://example.invalid/login",
        "",
    ] {
        assert!(secret_parts(value, true).is_empty(), "{value}");
    }
    assert_eq!(
        secret_parts("http://me:pa55-word@proxy.invalid:80/", false),
        ["pa55-word"]
    );
    assert_eq!(secret_parts(&format!("/{}", random(39)), true).len(), 1);
    assert_eq!(secret_parts(&key("\n"), true).len(), 3);
}

#[test]
fn chunks_change_nothing_and_lines_are_kept() {
    let (token, key, secrets) = (format!("ghp_{}", random(36)), key("\n"), secrets());
    let pieces = [
        VALUE, "ababab12", "ab", &token, &key, "\n", " ", "\\", "-----", "AKIA", "é",
    ];
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..2000 {
        let mut text = Vec::new();
        for _ in 0..rng.usize(..8) {
            let piece = pieces[rng.usize(..pieces.len())].as_bytes();
            text.extend(if rng.bool() {
                piece
            } else {
                &piece[..rng.usize(..piece.len())]
            });
        }
        let mut masked = |longest: usize, releases: bool| {
            let (mut masker, mut out, mut rest) = (Masker::default(), Vec::new(), &text[..]);
            while !rest.is_empty() {
                let (chunk, later) = rest.split_at(rng.usize(1..=longest).min(rest.len()));
                masker.feed(&secrets, chunk, &mut |bytes| out.extend(bytes));
                if releases {
                    masker.release(&mut |bytes| out.extend(bytes));
                }
                rest = later;
            }
            masker.finish(&secrets, &mut |bytes| out.extend(bytes));
            String::from_utf8_lossy(&out).into_owned()
        };
        let whole = masked(usize::MAX, false);
        assert_eq!(masked(1, false), whole);
        assert_eq!(masked(40, false), whole);
        for shown in [masked(3, true), whole] {
            assert!(
                !shown.contains(VALUE) && !shown.contains("ababab12"),
                "{shown}"
            );
            assert_eq!(
                shown.matches('\n').count(),
                memchr::memchr_iter(b'\n', &text).count()
            );
        }
    }
}
