//! Code in a language → the shell text that runs it, which is judged like any other.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Each language's names, and the text before and after the heredoc that holds the code.
#[rustfmt::skip]
const LANGUAGES: [(&str, &str, &str); 10] = [
    ("javascript js node", "node -", ""),
    ("typescript ts", "node --input-type=module-typescript -", ""),
    ("python py python3", "python3 -", ""),
    ("ruby rb", "ruby -", ""),
    ("php", "php", ""),
    ("perl", "perl -", ""),
    ("r", "Rscript -", ""),
    ("elixir", "elixir /dev/stdin", ""),
    ("go", r#"tee "$dir/main.go" >/dev/null"#, r#" && go build -o "$dir/ctx-snippet" "$dir/main.go""#),
    ("rust rs", r#"rustc --edition 2021 -o "$dir/ctx-snippet" -"#, ""),
];
const SHELLS: &str = "shell sh bash";

pub(super) const NAMES: &str =
    "javascript, typescript, python, shell, ruby, go, rust, php, perl, r or elixir";

/// Gives nothing for a language that is not known.
pub(super) fn script(language: &str, code: &str) -> Option<String> {
    let is_among = |names: &str| (names.split(' ')).any(|it| it.eq_ignore_ascii_case(language));
    if is_among(SHELLS) {
        return Some(code.to_owned());
    }
    let (_, before, after) = LANGUAGES.iter().find(|(names, ..)| is_among(names))?;
    let end = delimiter(code)?;
    let line = format!("{before} <<'{end}'{after}");
    let line = match line.contains("$dir") {
        true => format!(
            r#"dir=$(mktemp -d) && trap 'rm -r -- "$dir"' EXIT && {line} && "$dir/ctx-snippet""#
        ),
        false => line,
    };
    Some(format!("{line}\n{code}\n{end}\n"))
}

/// A word that the code does not hold. It is the same each time, since an approval is bound to it.
fn delimiter(code: &str) -> Option<String> {
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(code);
    let words = ["END_OF_CODE".to_owned(), format!("END_{hash:016X}")];
    words.into_iter().find(|word| !code.contains(word))
}
