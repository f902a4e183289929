//! Tells a commit or a tag from anything else that a key could sign.

/// Gives `commit` or `tag` for the bytes of one that is well formed.
pub fn kind_of(bytes: &[u8]) -> Option<&'static str> {
    let end = memchr::memmem::find(bytes, b"\n\n")?;
    let head = String::from_utf8_lossy(&bytes[..end]);
    let mut lines = head.split('\n').peekable();
    let mut take = |name: &str, is_valid: fn(&str) -> bool| {
        let has_it = |line: &&str| {
            line.split_once(' ')
                .is_some_and(|it| it.0 == name && is_valid(it.1))
        };
        lines.next_if(has_it).is_some()
    };
    if bytes.contains(&0) {
        None
    } else if take("tree", is_hash) {
        while take("parent", is_hash) {}
        let is_commit = take("author", is_person) && take("committer", is_person);
        // Further headers, such as `encoding` and `mergetag`, may go on over indented lines.
        (is_commit && lines.all(|it| it.contains(' '))).then_some("commit")
    } else {
        let is_tag = take("object", is_hash)
            && take("type", |it| {
                matches!(it, "commit" | "tag" | "tree" | "blob")
            })
            && take("tag", |it| !it.is_empty())
            && take("tagger", is_person);
        (is_tag && lines.next().is_none()).then_some("tag")
    }
}

fn is_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|it| it.is_ascii_hexdigit())
}

/// Recognises `Name <address> 1700000000 +0100`.
fn is_person(text: &str) -> bool {
    let is_number = |text: &str| text.parse::<i64>().is_ok();
    text.rsplit_once("> ").is_some_and(|(who, when)| {
        who.contains('<')
            && when
                .split_once(' ')
                .is_some_and(|it| is_number(it.0) && is_number(it.1))
    })
}

#[cfg(test)]
mod tests {
    use super::kind_of;

    const HASH: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
    const ADA: &str = "Ada <ada@example.com> 1700000000 -0130";

    fn commit(parents: &str, more: &str) -> String {
        format!("tree {HASH}\n{parents}author {ADA}\ncommitter {ADA}\n{more}\nSubject\n\nBody\n")
    }

    fn tag() -> String {
        format!("object {HASH}\ntype commit\ntag v1\ntagger {ADA}\n\nOne\n")
    }

    #[test]
    fn commits_and_tags_are_recognised() {
        let parents = format!("parent {HASH}\nparent {HASH}\n");
        let merged = format!("encoding latin1\nmergetag object {HASH}\n type commit\n \n One\n");
        let long = commit("", "").replace(HASH, &"a".repeat(64));
        for text in [commit("", ""), commit(&parents, &merged), long] {
            assert_eq!(kind_of(text.as_bytes()), Some("commit"), "{text}");
        }
        assert_eq!(
            kind_of(&[commit("", "").as_bytes(), b"\xe9"].concat()),
            Some("commit")
        );
        assert_eq!(kind_of(tag().as_bytes()), Some("tag"));
    }

    #[test]
    fn nothing_else_is() {
        for text in [
            String::new(),
            "I owe you\n\n".into(),
            "\0\0\0\x20session\x32\0\0\0\x03git\0\0\0\x0essh-connection\n\n".into(),
            format!("certificate version 0.1\npusher {ADA}\n\n{HASH} {HASH} refs/heads/main\n"),
            format!("tree {HASH}\n\nText"),
            format!(" {}", commit("", "")),
            commit("parent 12\n", ""),
            commit("", "") + "\0",
            commit("", "").replace("1700000000", "today"),
            tag().replace("type commit", "type deb"),
            tag().replace("\n\n", "\nOrigin: Debian\n\n"),
        ] {
            assert_eq!(kind_of(text.as_bytes()), None, "{text:?}");
        }
    }
}
