//! Puts a copy of the fixtures into a scratch home, as if they had been stored there just now.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::support::{Client, Era, Scratch};

pub const PLAIN: &str = "cmd_1y8cr9";
pub const GRAPH: &str = "cmd_hts5zb";
pub const INDEXED: &str = "cmd_taw4jn";
pub const CUT: &str = "cmd_frjbbh";
pub const LOST: &str = "cmd_e4j1bs";
pub const TASK: &str = "task-bf5bd15b7ee17d67ec693ea87cb3d519";
pub const PENDING: &str = "ask_cbe65e0a";

const RECORDED_HOME: &str = "/var/tmp/ada";
const TASK_CREATED_MS: &str = "1798270414810";
const DAY_MS: u128 = 86_400_000;

pub fn with_state() -> Scratch {
    let scratch = Scratch::new();
    let recorded_key = workspace_key(&Path::new(RECORDED_HOME).join("project"));
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis();
    install(&scratch, "state", |name| {
        let name = unexpired(name).replace(&recorded_key, &workspace_key(&scratch.workspace()));
        scratch.state_dir().join(name)
    });
    edit(&task_file(&scratch), TASK_CREATED_MS, &now.to_string());
    scratch
}

/// Installs what was stored in the formats that came with version 2 of the job record.
pub fn with_second_state() -> Scratch {
    let scratch = Scratch::new();
    let recorded_key = workspace_key(&Path::new(RECORDED_HOME).join("project"));
    install(&scratch, "../v2/state", |name| {
        let name = unexpired(name).replace(&recorded_key, &workspace_key(&scratch.workspace()));
        scratch.state_dir().join(name)
    });
    scratch
}

fn unexpired(name: &str) -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis();
    match name.rsplit_once('.') {
        Some((start, _)) if name.starts_with("approvals") => format!("{start}.{}", now + DAY_MS),
        _ => name.to_owned(),
    }
}

pub fn with_config() -> Scratch {
    let scratch = Scratch::new();
    install(&scratch, "config", |name| {
        scratch.config_file().with_file_name(name)
    });
    scratch
}

/// Also gives the files.
pub fn with_hosts() -> (Scratch, Vec<PathBuf>) {
    let scratch = Scratch::new();
    let files = install(&scratch, "init", |name| {
        let name = name.replace("dot-", ".");
        match name.strip_prefix("project/") {
            Some(name) => scratch.path(name),
            None => scratch.home().join(name),
        }
    });
    (scratch, files)
}

pub fn task_file(scratch: &Scratch) -> PathBuf {
    scratch.state_dir().join(format!("tasks/{TASK}.jsonl"))
}

pub fn get_task(scratch: &Scratch) -> Value {
    let capabilities = json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    let mut client =
        Client::start_declaring(scratch.oarlock(&["serve"]), Era::Modern, capabilities);
    let call = client.send("tasks/get", json!({"taskId": TASK}));
    client.response(call)
}

pub fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

/// Gives the new text.
#[track_caller]
pub fn edit(path: &Path, old: &str, new: &str) -> String {
    let text = read(path);
    assert!(text.contains(old), "no {old:?} in {path:?}");
    fs::write(path, text.replace(old, new)).unwrap();
    read(path)
}

pub fn files_in(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| match path.is_dir() {
        true => files_in(&path),
        false => vec![path],
    };
    paths.flat_map(below).collect()
}

fn install(scratch: &Scratch, part: &str, place: impl Fn(&str) -> PathBuf) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/v1");
    let root = root.join(part);
    let (home, workspace) = (scratch.home(), scratch.workspace());
    let copy = |source: PathBuf| {
        let target = place(source.strip_prefix(&root).unwrap().to_str().unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        if source.parent().unwrap().ends_with("packs") {
            fs::copy(&source, &target).unwrap();
            return target;
        }
        let text = read(&source)
            .replace(RECORDED_HOME, "\0")
            .replace("\0/project", workspace.to_str().unwrap())
            .replace('\0', home.to_str().unwrap());
        fs::write(&target, text).unwrap();
        target
    };
    files_in(&root).into_iter().map(copy).collect()
}

/// FNV-1a. It is part of the format, so the test does not take it from the product.
fn workspace_key(workspace: &Path) -> String {
    let bytes = workspace.to_str().unwrap().bytes();
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}
