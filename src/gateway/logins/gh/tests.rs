use super::arguments::{Call, Unfit};
use super::repository::Repository;
use super::table::Effect;

fn parse(line: &str) -> Result<Call, Unfit> {
    Call::parse(&shlex::split(line).unwrap())
}

fn assert_effect(effect: Effect, lines: &[&str]) {
    let read = |path: &str| {
        Some(
            if path == "change" {
                "mutation{a}"
            } else {
                "{a}"
            }
            .to_owned(),
        )
    };
    for line in lines {
        assert_eq!(parse(line).unwrap().effect(read), effect, "{line}");
    }
}

#[test]
fn calls_are_sorted_by_what_they_change() {
    assert_effect(
        Effect::Reads,
        &[
            "pr ls -L5",
            "-R a/b issue view 1 -c",
            "run view 1 --log",
            "api user",
            "api -X get search/code -f q=a",
            "api graphql -f query={a} -F owner={owner}",
            "api graphql -F query=@look",
            "search prs -- -label:a",
        ],
    );
    assert_effect(
        Effect::Opens,
        &[
            "pr create -df",
            "issue new -t a -b --web",
            "pr comment '#1' -F -",
            "pr review -cb a",
            "issue comment https://github.com/a/b/issues/1#c -b a",
        ],
    );
    assert_effect(
        Effect::Writes,
        &[
            "pr merge 1",
            "pr review -a",
            "issue comment 1 --delete-last",
            "issue comment a/b#1 -b a",
            "api a -f b=c",
            "api a -XGET --method=DELETE",
            "api a -XGET --input b",
            "api graphql --input look",
            "api graphql -f query={a} -f query=mutation{a}",
            "api graphql -F query=@change",
            "api graphql -f query[=mutation{a}",
            "api graphql -f [query=mutation{a}",
            "api graphql -F query={branch}",
            "api /graphql -f query={a}",
        ],
    );
}

#[test]
fn what_the_table_lacks_is_refused() {
    for line in [
        "auth token",
        "auth status --show-token",
        "auth status -at",
        "auth git-credential get",
        "config get oauth_token",
        "extension exec a",
        "alias set a b",
        "my-alias",
        "'pr list'",
        "pr",
        "pr view -w",
        "pr create --editor",
        "pr create -T file",
        "issue create --recover file",
        "api user --verbose",
        "api a -H 'X-HTTP-Method-Override: DELETE'",
        "api a -H Host:b",
        "repo create --source .",
        "pr view --jq",
    ] {
        assert!(parse(line).is_err(), "{line}");
    }
}

#[test]
fn arguments_are_written_in_one_form() {
    let words = parse("pr -Ra/b new -dt=x -b --web --draft=false -- -w")
        .unwrap()
        .words();
    assert_eq!(
        words.join(" "),
        "pr create --repo=a/b --draft=true --title=x --body=--web --draft=false -- -w"
    );
}

#[test]
fn every_file_is_replaced() {
    for (line, expected) in [
        ("pr comment -Fa", "pr comment --body-file=<a>"),
        (
            "api x -F k=@a -F j=b=@c -f l=@d --input -",
            "api --field=k=@<a> --field=j=b=@c --raw-field=l=@d --input=<-> x",
        ),
        ("release upload v1 a 'b#c'", "release upload v1 <a> <b>#c"),
        ("gist create a#b", "gist create <a#b>"),
    ] {
        let mut call = parse(line).unwrap();
        call.replace_files(|path| Ok(format!("<{path}>"))).unwrap();
        assert_eq!(call.words().join(" "), expected);
    }
}

#[test]
fn a_repository_is_found_however_it_is_written() {
    for text in [
        "H.test/a/b",
        "git@h.test:a/b.git",
        "ssh://git@h.test:22/a/b",
        "https://me@www.h.test/a/b/pull/1",
    ] {
        assert_eq!(
            Repository::parse(text).unwrap().to_string(),
            "h.test/a/b",
            "{text}"
        );
    }
    for text in [
        "a",
        "/a/b",
        "a/b/c/d",
        "https:///a/b",
        "https://x#@h.test/a/b",
        "https://h.test/a/%62",
    ] {
        assert_eq!(Repository::parse(text), None, "{text}");
    }
    let named = |line| {
        parse(line)
            .unwrap()
            .repository()
            .map(|it| it.unwrap().to_string())
    };
    assert_eq!(
        named("pr comment -R a/b https://h.test/c/d/pull/1").unwrap(),
        "h.test/c/d"
    );
    assert_eq!(named("pr list -R a/b -R c/d").unwrap(), "/c/d");
    assert!(named("pr comment https:/c/d/pull/1").is_err());
}
