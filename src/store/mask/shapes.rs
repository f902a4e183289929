//! Tokens that their issuers made recognisable.

use super::{Found, has_both_cases};

/// Placeholders such as `ghp_xxxx…` have fewer distinct bytes than this.
const FEWEST_DISTINCT_BYTES: u32 = 8;

/// A shape has prefixes, the least and greatest length of what follows, and the symbols that may
/// stand there besides letters and digits.
const SHAPES: [(&[&str], usize, usize, &[u8]); 10] = [
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], 36, 255, b""),
    (&["github_pat_"], 80, 255, b"_"),
    (&["glpat-"], 20, 255, b"_-"),
    (&["xoxb-", "xoxp-", "xoxa-", "xapp-"], 40, 255, b"-"),
    (&["npm_"], 36, 36, b""),
    (&["pypi-AgE"], 50, 1024, b"_-"),
    (&["sk-ant-"], 80, 255, b"_-"),
    (&["sk-proj-", "sk-svcacct-", "sk-admin-"], 48, 255, b"_-"),
    (&["sk_live_", "rk_live_"], 24, 255, b""),
    (&AWS, 16, 16, b""),
];
const AWS: [&str; 2] = ["AKIA", "ASIA"];

pub fn prefixes<'a>() -> impl Iterator<Item = &'a str> {
    SHAPES.iter().flat_map(|shape| shape.0.iter().copied())
}

/// Gives the greatest length of a token that starts as `text` does, or 0.
pub fn longest_at_start(text: &[u8]) -> usize {
    let lengths = SHAPES.iter().filter_map(|&(prefixes, _, most, _)| {
        let prefix = prefixes.iter().find(|it| text.starts_with(it.as_bytes()))?;
        Some(prefix.len() + most)
    });
    lengths.max().unwrap_or(0)
}

pub fn at_start(text: &[u8], is_last: bool) -> Found {
    for &(prefixes, least, most, symbols) in &SHAPES {
        for prefix in prefixes {
            let public = prefix.len();
            if text.first() != prefix.as_bytes().first() {
                continue;
            }
            let Some(rest) = text.strip_prefix(prefix.as_bytes()) else {
                if !is_last && prefix.as_bytes().starts_with(text) {
                    return Found::Undecided { harmless: public };
                }
                continue;
            };
            let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || symbols.contains(byte);
            let body = &rest[..rest.iter().take(most + 1).take_while(belongs).count()];
            if body.len() == rest.len() && body.len() <= most && !is_last {
                return Found::Undecided {
                    harmless: public + least / 4,
                };
            }
            if (least..=most).contains(&body.len()) && is_random(prefix, body) {
                return Found::Secret {
                    public,
                    length: public + body.len(),
                };
            }
        }
    }
    Found::Nothing
}

fn is_random(prefix: &str, body: &[u8]) -> bool {
    let seen = body
        .iter()
        .fold(0u128, |seen, byte| seen | 1 << (byte & 127));
    let has_digit = body.iter().any(u8::is_ascii_digit);
    let fits = if AWS.contains(&prefix) {
        !body.iter().any(u8::is_ascii_lowercase)
            && !body.ends_with(b"EXAMPLE")
            // Words in capitals can start with ASIA.
            && (prefix == "AKIA" || has_digit)
    } else if prefix.starts_with('x') {
        body.first().is_some_and(u8::is_ascii_digit)
    } else {
        has_both_cases(body)
    };
    fits && seen.count_ones() >= FEWEST_DISTINCT_BYTES
}
