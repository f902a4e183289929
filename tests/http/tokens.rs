//! Where the token comes from, and that no job can read it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::harness::{Server, usage_error};
use crate::support::{Kernel, Scratch};

const TOKEN: &str = "correct-horse-battery-staple";

fn start_with(scratch: &Scratch, file: &str) -> Server {
    let mut server = Server::start(scratch, &["--token-file", file]);
    server.token = TOKEN.to_owned();
    server
}

#[test]
fn a_generated_token_is_private_and_lasts() {
    let (scratch, other) = (Scratch::new(), Scratch::new());
    let first = Server::start(&scratch, &[]);
    let file = scratch.state_dir().join("http-token");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(first.note.contains(file.to_str().unwrap()) && !first.note.contains(&first.token));

    let second = Server::start(&scratch, &[]);
    assert_eq!(second.token, first.token);
    assert_eq!(second.run("echo hi").send().text(), "hi");
    assert_ne!(Server::start(&other, &[]).token, first.token);
}

#[test]
fn a_token_file_is_read_as_users_save_it() {
    let scratch = Scratch::new();
    for (before, after) in [
        ("", ""),
        ("", "\n"),
        ("\u{feff}", "\r\n"),
        ("\n ", "\t\n\n"),
    ] {
        fs::write(
            scratch.home().join("token"),
            [before, TOKEN, after].concat(),
        )
        .unwrap();
        let server = start_with(&scratch, "../home/token");
        assert_eq!(server.run("echo hi").send().text(), "hi");
    }
}

#[test]
fn a_bad_token_file_stops_the_start_and_is_not_quoted() {
    let scratch = Scratch::new();
    let said = |file| usage_error(&scratch, &["--http", "0", "--token-file", file]);
    for (content, cause) in [
        (Vec::new(), "at least 16"),
        (b"short\n".to_vec(), "at least 16"),
        (format!("{TOKEN}\n{TOKEN}\n").into(), "one word"),
        (b"\xff\xfea\0b\0".to_vec(), "save it as UTF-8"),
        (TOKEN.repeat(1000).into(), "more than 4096 bytes"),
    ] {
        scratch.write("token", content);
        let said = said("token");
        assert!(said.contains(cause) && !said.contains(TOKEN), "{said}");
    }
    assert!(said("missing").contains("\"missing\": No such file"));
    assert!(said("sub").contains("not a regular file"));
}

#[test]
fn no_job_reads_the_token() {
    if !Kernel::Sandbox.or_skips() {
        return;
    }
    for namespaces in [true, false] {
        let scratch = Scratch::new();
        scratch.configure(&format!("[sandbox]\nnamespaces = {namespaces}\n"));
        // A script, so that it is the kernel which refuses, and not a rule.
        let shown = |server: &Server, files: &str| {
            scratch.write("show.sh", format!("cat n.txt {files}"));
            let shown = server.run("sh show.sh").send().text();
            assert!(shown.starts_with("1\n2\n3"), "{shown}");
            shown
        };
        let server = Server::start(&scratch, &[]);
        let stored = "../home/.local/state/oarlock/http-token";
        assert!(!shown(&server, stored).contains(&server.token));

        fs::write(scratch.home().join("real"), TOKEN).unwrap();
        symlink("real", scratch.home().join("link")).unwrap();
        let files = "../home/real ../home/link";
        assert!(shown(&server, files).contains(TOKEN));
        assert!(!shown(&start_with(&scratch, "../home/link"), files).contains(TOKEN));

        scratch.write("keys/token", TOKEN);
        let server = start_with(&scratch, "keys/token");
        let moved = "keys/token; ln keys/token copy; mv keys moved";
        assert!(!shown(&server, moved).contains(TOKEN));
        assert!(!shown(&server, "copy moved/token").contains(TOKEN));
    }
}
