//! What history keeps, and what it leaves out.

use crate::harness::{
    WATCHING_AND_WALKING, assert_undoable, job, noise, oarlock, outside, project, project_with,
    run_unseen, size_of, store,
};
use crate::support::skip;

fn assert_each_is_undoable(set_up: &str, scripts: &[&str]) {
    for history in WATCHING_AND_WALKING {
        let scratch = project_with(history);
        outside(&scratch, set_up);
        let mut client = scratch.serve();
        for script in scripts {
            assert_undoable(&scratch, &format!("{script} with {history}"), || {
                run_unseen(&scratch, &mut client, script).exited(0);
            });
        }
    }
}

#[test]
fn modes() {
    assert_each_is_undoable(
        "chmod 755 src/a.py; chmod 400 data/a.txt; chmod 666 data/b.txt; chmod 710 data",
        &["chmod 600 src/a.py", "chmod 777 data", "rm -rf src data"],
    );
}

#[test]
fn links_and_not_what_they_point_to() {
    assert_each_is_undoable(
        "ln -s src to-directory; ln -s nowhere dangling; ln -s /etc absolute; ln -s loop loop",
        &[
            "rm to-directory dangling absolute loop",
            "ln -sfn data to-directory",
            "rm to-directory; mkdir to-directory; echo >to-directory/a.py",
            "rm -r data; ln -s src data",
        ],
    );
}

#[test]
fn a_write_through_one_name_of_a_file_that_has_two() {
    assert_each_is_undoable("ln NOTES.md data/twin", &["echo oops >data/twin"]);
}

#[test]
fn empty_directories_and_files() {
    assert_each_is_undoable(
        "mkdir -p empty/inner; touch nothing",
        &[
            "rm -r empty nothing",
            "mkdir -p a/b/c",
            "echo >empty/inner/file",
        ],
    );
}

#[test]
fn files_below_a_directory_that_was_moved() {
    let scratch = project();
    let mut client = scratch.serve();
    client.run("mkdir -p a/b; echo work >a/b/file").exited(0);
    outside(&scratch, "mv a z; echo more >>z/b/file");
    client.run("mv z/b y").exited(0);
    assert_undoable(&scratch, "a write", || _ = client.run("echo oops >y/file"));
}

#[test]
fn awkward_names() {
    assert_each_is_undoable(
        r#"cd data; touch -- -rf $'new\nline' 'back\slash' '"' '*' é $(printf 'n%.0s' {1..255})"#,
        &["rm -r data"],
    );
}

#[test]
fn names_that_are_not_utf8() {
    if skip::machine_has(
        cfg!(target_os = "linux"),
        "a file system that takes any name",
    ) {
        assert_each_is_undoable(
            r"mkdir $'data/\xff'; echo work >$'data/\xff/\xfe'; ln -s $'\xfd' data/link",
            &["rm -r data"],
        );
    }
}

#[test]
fn a_write_that_keeps_the_size_and_the_time() {
    assert_each_is_undoable(
        "touch -r NOTES.md stamp",
        &["echo NOTES >NOTES.md; touch -r stamp NOTES.md"],
    );
}

#[test]
fn more_changes_at_once_than_the_kernel_queues() {
    let scratch = project();
    let mut client = scratch.serve();
    client.run("touch earlier").exited(0);
    let flood = "for n in $(seq 9000); do : >a; : >b; done; echo work >data/last";
    outside(&scratch, flood);
    assert_undoable(&scratch, "rm", || _ = client.run("rm -r data"));
}

#[test]
fn a_named_pipe_holds_nothing_up() {
    assert_each_is_undoable("mkfifo pipe", &["rm -r data"]);
}

#[test]
fn what_a_tool_can_make_again_is_not_kept_and_an_undo_names_it() {
    let scratch = project();
    let remade = ["node_modules", "env", "cache"];
    for name in remade {
        scratch.write(&format!("{name}/big"), noise(0, 1 << 20));
    }
    scratch.write("env/pyvenv.cfg", "home = /usr/bin\n");
    scratch.write(
        "cache/CACHEDIR.TAG",
        "Signature: 8a477f597d28d172789f06886806bc55\n",
    );
    let id = job(&scratch, "rm -r node_modules env cache data");
    assert!(size_of(&store(&scratch)) < 1 << 20);
    let ran = oarlock(&scratch, &["undo", &id]);
    for name in remade {
        ran.left_alone(name, "not kept");
    }
    assert_eq!(scratch.read("data/a.txt"), "one\n");
}

#[test]
fn an_undo_never_removes_what_it_could_not_bring_back() {
    let scratch = project_with("file_bytes = 10000");
    let script = "mkdir node_modules; echo >node_modules/x; seq 9000 >big; seq 9000 >NOTES.md";
    let id = job(&scratch, script);
    oarlock(&scratch, &["undo", &id, "--force"]).left_alone("big", "not kept");
    assert!(scratch.exists("node_modules/x"));
    assert!(scratch.read("big").ends_with("9000\n"));
    assert!(scratch.read("NOTES.md").ends_with("9000\n"));
}

#[test]
fn a_file_over_the_limit_is_named_but_a_pack_of_that_size_is_kept() {
    let scratch = project_with("file_bytes = 10000");
    scratch.write("big", noise(0, 50_000));
    outside(&scratch, "git add big; git commit -qm big; git gc -q");
    let script = "rm -f big .git/objects/pack/*";
    let id = run_unseen(&scratch, &mut scratch.serve(), script)
        .exited(0)
        .id();
    let changes = oarlock(&scratch, &["changes", &id, "--json"]).json();
    let mut paths = changes["paths"].as_array().unwrap().iter();
    assert_eq!(paths.find(|it| it["path"] == "big").unwrap()["kept"], false);
    oarlock(&scratch, &["undo", &id]).left_alone("big", "not kept");
    outside(&scratch, "git fsck --strict; git checkout big");
}

#[test]
fn excluded_paths_are_not_kept() {
    let scratch = project_with("exclude = ['*.txt', '!b.txt', '/src/']");
    let id = job(&scratch, "rm data/* src/*");
    oarlock(&scratch, &["undo", &id]).left_alone("data/a.txt", "not kept");
    assert_eq!(outside(&scratch, "find data src -type f"), "data/b.txt\n");
}
