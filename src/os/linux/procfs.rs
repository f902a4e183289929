//! What `/proc` tells about other processes. One that ends meanwhile is simply absent.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::os::{Process, ProcessId};

/// Lists every process that we can see and that has not ended.
pub fn processes() -> Vec<Process> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.filter_map(read_process).collect()
}

fn read_process(id: ProcessId) -> Option<Process> {
    let line = fs::read(format!("/proc/{id}/stat")).ok()?;
    let line = String::from_utf8_lossy(&line);
    // The name may itself hold spaces and parentheses.
    let (name, fields) = line.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<&str> = fields.split(' ').collect();
    // A first thread that has ended also shows as a zombie, while the others run on.
    let has_ended = matches!(*fields.first()?, "Z" | "X") && *fields.get(17)? == "1";
    (!has_ended).then_some(Process {
        id,
        parent: fields.get(1)?.parse().ok()?,
        session: fields.get(3)?.parse().ok()?,
        name: name.to_owned(),
    })
}

pub fn has_thread(process: ProcessId, thread: ProcessId) -> bool {
    fs::exists(format!("/proc/{process}/task/{thread}")).unwrap_or(false)
}

/// Returns whether the process started with a value of `name` that `matches` accepts.
pub fn has_variable(id: ProcessId, name: &str, matches: impl Fn(&[u8]) -> bool) -> bool {
    let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
    environment
        .split(|&byte| byte == 0)
        .filter_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="))
        .any(matches)
}

/// Returns whether the process is blocked reading a terminal, or the standard input that we passed
/// on.
pub fn is_reading_input(id: ProcessId) -> bool {
    let read_target = || {
        let call = fs::read_to_string(format!("/proc/{id}/syscall")).ok()?;
        let (number, arguments) = call.split_once(" 0x")?;
        let descriptor = u32::from_str_radix(arguments.split(' ').next()?, 16).ok()?;
        (number.parse() == Ok(libc::SYS_read)).then(|| format!("/proc/{id}/fd/{descriptor}"))
    };
    let identity = |path: &str| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    read_target().is_some_and(|target| {
        let path = fs::read_link(&target).unwrap_or_default();
        path.starts_with("/dev/pts")
            || path.as_os_str() == "/dev/tty"
            || identity(&target).is_some_and(|file| Some(file) == identity("/proc/self/fd/0"))
    })
}

/// Lists the paths that a job's process has open, and those that any process has open for writing.
pub fn files_in_use() -> HashSet<PathBuf> {
    let mut paths = HashSet::new();
    for Process { id, .. } in processes() {
        let is_in_job = has_variable(id, crate::os::JOB_VARIABLE, |_| true);
        let open = fs::read_dir(format!("/proc/{id}/fd"))
            .into_iter()
            .flatten()
            .flatten();
        // The mode of such a link says how the file was opened.
        let is_written =
            |it: &fs::DirEntry| it.metadata().is_ok_and(|link| link.mode() & 0o200 != 0);
        let used = open.filter(|it| is_in_job || is_written(it));
        paths.extend(used.filter_map(|it| it.path().read_link().ok()));
    }
    paths
}
