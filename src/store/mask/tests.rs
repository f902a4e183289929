use super::{Masker, Secrets, secret_parts};

const VALUE: &str = "v4lue-0f-a-Credential";

fn secrets() -> Secrets {
    Secrets::new([VALUE, "v4lue-0f", "ababab12", "cdcd\r\nefef"].map(String::from))
}

/// Masks `text` in chunks of every length, which must all give one result.
#[track_caller]
fn masked_in_chunks(secrets: &Secrets, text: &str) -> String {
    let whole = secrets.mask(text);
    for length in 1..text.len() {
        let (mut masker, mut out) = (Masker::default(), Vec::new());
        for chunk in text.as_bytes().chunks(length) {
            masker.feed(secrets, chunk, &mut |bytes| out.extend(bytes));
        }
        masker.finish(secrets, &mut |bytes| out.extend(bytes));
        assert_eq!(
            String::from_utf8_lossy(&out),
            whole,
            "in chunks of {length}"
        );
    }
    whole
}

/// Tokens are made here, so that no scanner takes this file for a leak.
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
    assert_eq!(
        secret_parts(&key("\n"), true),
        [random(22) + "==", random(64)]
    );
}

#[test]
fn chunks_change_nothing_and_lines_are_kept() {
    let (token, key, secrets) = (format!("ghp_{}", random(36)), key("\n"), secrets());
    let pieces = [
        VALUE,
        "ababab12",
        "ab",
        &token,
        &key,
        "\n",
        " ",
        "\\",
        "-----",
        "AKIA",
        "é",
        "\x1b[01;31m",
        "\x1b(B",
        "cdcd\r\nefef",
        "v4lue-0f-a-\x1b[KCredential",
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

#[test]
fn a_value_of_several_lines_is_masked_however_it_is_printed() {
    let secrets = Secrets::new(secret_parts("hunter2\nswordfish\n", true));
    for (text, expected) in [
        ("a hunter2\nswordfish b", "a [masked]\n[masked] b"),
        ("hunter2\r\nswordfish\r\n", "[masked]\r\n[masked]\r\n"),
        ("hunter2 swordfish", "[masked]"),
        ("\"hunter2\\nswordfish\"", "\"[masked]\""),
        ("hun\x1b[1mter2\r\nswordfish", "[masked]\x1b[1m\r\n[masked]"),
        ("a swordfish\n", "a swordfish\n"),
    ] {
        assert_eq!(masked_in_chunks(&secrets, text), expected);
    }
}

#[test]
fn a_line_of_a_value_is_masked_alone_unless_it_is_a_setting() {
    let value = "first-Half-91\r\n  \"type\": \"service_account\",\r\nsecond-Half-27";
    let secrets = Secrets::new(secret_parts(value, true));
    assert_eq!(
        secrets.mask("2:second-Half-27\n1:first-Half-91\n\"type\": \"service_account\",\n"),
        "2:[masked]\n1:[masked]\n\"type\": \"service_account\",\n"
    );
}

#[test]
fn a_colour_code_anywhere_in_a_secret_does_not_hide_it() {
    let token = format!("ghp_{}", random(36));
    for code in ["\x1b[01;31m\x1b[K", "\x1b(B\x1b[m", "\x1b[38:5:196m"] {
        for (secret, expected) in [(VALUE, "[masked]\r\n"), (&token, "ghp_[masked]\r\n")] {
            for at in 0..=secret.len() {
                let text = format!("{}{code}{}\r\n", &secret[..at], &secret[at..]);
                let masked = masked_in_chunks(&secrets(), &text);
                assert!(masked.contains(code), "{masked:?}");
                assert_eq!(masked.replace(code, ""), expected);
            }
        }
    }
    let key = key("\r\n").replace("K", "\x1b[1mK");
    let masked = masked_in_chunks(&secrets(), &key);
    assert_eq!(masked.matches("[masked]").count(), 3, "{masked:?}");
}

#[test]
fn a_token_that_touches_an_escape_sequence_is_masked() {
    for (before, after) in [
        ("\x1b[1m", "\x1b[0mnext"),
        ("\x1b]8;;x?", "\x07"),
        ("\x1b[", ""),
    ] {
        let text = format!("{before}npm_{}{after}", random(36));
        let expected = format!("{before}npm_[masked]{after}");
        assert_eq!(masked_in_chunks(&secrets(), &text), expected);
    }
}

#[test]
fn escape_sequences_without_a_secret_stay_as_they_are() {
    let long = format!("\x1b[{}m", "1;".repeat(50));
    let text = format!("gh\x1b[1mp_\x1b[mx\x1b\x1b[2Av4\x1b(0\x1b[?25l{long}v4l\x1b[Ku\x1b[3");
    assert_eq!(masked_in_chunks(&secrets(), &text), text);
}

#[test]
fn endless_codes_are_not_held_back() {
    let (mut masker, mut emitted) = (Masker::default(), 0);
    let text = format!("ghp_{}", "\x1b[K".repeat(100_000));
    masker.feed(&secrets(), text.as_bytes(), &mut |it| emitted += it.len());
    assert_eq!(emitted, 300_000);
}
