//! The commands that we started, each in a job object that holds its whole tree.
//!
//! The system ends a tree when its job object is closed, so none outlives its supervisor.

use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, GenerateConsoleCtrlEvent};
use windows_sys::Win32::System::JobObjects::{
    CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    GetExitCodeProcess, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE,
    QueryFullProcessImageNameW,
};

use super::poll::{self, Event};
use super::signals::SIGINT;
use super::{Descriptor, Pollable, ReadySandbox, SIGKILL, SIGTERM, checked, owned};
use crate::os::{Exit, Process, ProcessId, Reaped};

/// This many of a tree's processes are listed. A stop ends the others too.
const MOST_LISTED: usize = 8192;

static TREES: Mutex<Vec<Tree>> = Mutex::new(Vec::new());
static SOME_ENDED: OnceLock<Event> = OnceLock::new();

struct Tree {
    leader: ProcessId,
    job: OwnedHandle,
    /// This process's end wakes us. It is the leader, and then any that is left.
    watched: Arc<OwnedHandle>,
    is_leader_reaped: bool,
    /// This is the last signal that we sent.
    signal: Option<i32>,
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room.
#[repr(C)]
struct IdList {
    assigned: u32,
    listed: u32,
    ids: [usize; MOST_LISTED],
}

fn trees() -> MutexGuard<'static, Vec<Tree>> {
    TREES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn new_job(sandbox: Option<&ReadySandbox>) -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // A crash would otherwise wait behind a dialogue that nobody sees.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    if let Some(bytes) = sandbox.and_then(|sandbox| sandbox.memory_bytes) {
        limits.BasicLimitInformation.LimitFlags |= JOB_OBJECT_LIMIT_PROCESS_MEMORY;
        limits.ProcessMemoryLimit = bytes.try_into().unwrap_or(usize::MAX);
    }
    // SAFETY: the new handle is ours, and the limits are of the class and size that we state.
    unsafe {
        let job = owned(CreateJobObjectW(null(), null()))?;
        checked(SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        ))?;
        Ok(job)
    }
}

pub(super) fn adopt(leader: ProcessId, process: OwnedHandle, job: OwnedHandle) -> io::Result<()> {
    let watched = watch(process)?;
    trees().push(Tree {
        leader,
        job,
        watched,
        is_leader_reaped: false,
        signal: None,
    });
    Ok(())
}

fn watch(process: OwnedHandle) -> io::Result<Arc<OwnedHandle>> {
    let process = Arc::new(process);
    let awaited = Arc::clone(&process);
    std::thread::Builder::new().spawn(move || {
        let _ = poll::wait(&[awaited.as_handle()], None);
        SOME_ENDED.get().map(Event::set)
    })?;
    Ok(process)
}

impl Tree {
    fn ids(&self) -> Vec<ProcessId> {
        let mut list = IdList {
            assigned: 0,
            listed: 0,
            ids: [0; MOST_LISTED],
        };
        // SAFETY: the list is of the class and size that we state. One too short is still filled.
        unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                JobObjectBasicProcessIdList,
                (&raw mut list).cast(),
                size_of::<IdList>() as u32,
                null_mut(),
            )
        };
        let ids = list.ids.iter().take(list.listed as usize);
        ids.map(|&id| id as ProcessId).collect()
    }

    /// Lists the tree's processes that have not ended.
    fn members(&self) -> Vec<(ProcessId, OwnedHandle)> {
        let mut ids = self.ids();
        loop {
            let live: Vec<_> = ids.iter().filter_map(|&id| open_live(id)).collect();
            if !live.is_empty() {
                return live;
            }
            // One may have started another just before it ended.
            let before = std::mem::replace(&mut ids, self.ids());
            if ids.iter().all(|id| before.contains(id)) {
                return live;
            }
        }
    }

    fn has_live_leader(&self) -> bool {
        !self.is_leader_reaped && !poll::is_set(self.watched.as_handle())
    }

    fn leader_exit(&self) -> Exit {
        let mut code = 0;
        // SAFETY: the handle is open.
        unsafe { GetExitCodeProcess(self.watched.as_raw_handle(), &mut code) };
        match (code.cast_signed(), self.signal) {
            (STATUS_CONTROL_C_EXIT, signal) => Exit::Signal(signal.unwrap_or(SIGINT)),
            (code, Some(SIGKILL)) if code == 128 + SIGKILL => Exit::Signal(SIGKILL),
            (code, _) => Exit::Code(code),
        }
    }

    /// Once the leader is reaped, this returns whether anything is left, whose end will then wake
    /// us.
    fn lives_on(&mut self) -> bool {
        if poll::is_set(self.watched.as_handle()) {
            let next = self.members().into_iter().next();
            match next.and_then(|(_, process)| watch(process).ok()) {
                Some(next) => self.watched = next,
                None => return false,
            }
        }
        true
    }

    fn kill(&mut self) {
        self.signal = Some(SIGKILL);
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 128 + SIGKILL as u32) };
    }

    /// Sends Ctrl-Break. Without its leader, a group's number could reach the whole console.
    fn interrupt(&mut self, signal: i32) -> bool {
        self.signal = Some(signal);
        let group = self.leader.cast_unsigned();
        // SAFETY: the call takes no pointer.
        self.has_live_leader() && unsafe { GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, group) } != 0
    }
}

fn open_live(id: ProcessId) -> Option<(ProcessId, OwnedHandle)> {
    let rights = PROCESS_SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION;
    // SAFETY: the new handle is ours.
    let process = unsafe { owned(OpenProcess(rights, 0, id.cast_unsigned())) }.ok()?;
    (!poll::is_set(process.as_handle())).then_some((id, process))
}

fn name_of(process: &OwnedHandle) -> Option<String> {
    let mut path = [0; 1024];
    let (handle, mut length) = (process.as_raw_handle(), path.len() as u32);
    // SAFETY: the buffer has that room.
    checked(unsafe { QueryFullProcessImageNameW(handle, 0, path.as_mut_ptr(), &mut length) })
        .ok()?;
    let path = String::from_utf16_lossy(&path[..length as usize]);
    Some(Path::new(&path).file_name()?.to_str()?.to_owned())
}

/// This becomes readable when a child may have ended.
pub struct ChildEvents(&'static Event);

impl ChildEvents {
    pub fn new() -> io::Result<Self> {
        let event = Event::new(false)?;
        Ok(Self(SOME_ENDED.get_or_init(|| event)))
    }

    /// Call this before reaping, so that a child which ends in between is not missed.
    pub fn clear(&self) {
        self.0.reset();
    }
}

impl Pollable for ChildEvents {
    fn as_fd(&self) -> Descriptor<'_> {
        Descriptor::of(self.0)
    }
}

/// Collects one ended leader, without waiting.
pub fn reap() -> Reaped {
    let mut trees = trees();
    let has_ended = |tree: &&mut Tree| !tree.is_leader_reaped && !tree.has_live_leader();
    if let Some(tree) = trees.iter_mut().find(has_ended) {
        tree.is_leader_reaped = true;
        return Reaped::Ended(tree.leader, tree.leader_exit());
    }
    trees.retain_mut(|tree| !tree.is_leader_reaped || tree.lives_on());
    match trees.is_empty() {
        true => Reaped::NoChildren,
        false => Reaped::StillRunning,
    }
}

/// Lists the processes of our own trees. Each counts as our child, in its leader's session.
pub fn processes() -> Vec<Process> {
    let mut all = Vec::new();
    for tree in trees().iter() {
        all.extend(tree.members().into_iter().map(|(id, process)| Process {
            id,
            parent: std::process::id().cast_signed(),
            session: tree.leader,
            name: name_of(&process).unwrap_or_default(),
        }));
    }
    all
}

fn with_tree_of(process: ProcessId, act: impl FnMut(&mut Tree)) {
    let mut trees = trees();
    let tree = trees.iter_mut().find(|tree| tree.ids().contains(&process));
    tree.into_iter().for_each(act);
}

/// KILL ends the process's whole tree. Any other, sent to a leader, is Ctrl-Break for its tree.
pub fn send_signal(process: ProcessId, signal: i32) {
    with_tree_of(process, |tree| match signal {
        SIGKILL => tree.kill(),
        _ if process == tree.leader => _ = tree.interrupt(signal),
        _ => {}
    });
}

/// Asks a process's tree to end, once. One that cannot be asked is ended.
pub fn terminate(process: ProcessId) {
    with_tree_of(process, |tree| {
        if !matches!(tree.signal, Some(SIGTERM | SIGKILL)) && !tree.interrupt(SIGTERM) {
            tree.kill();
        }
    });
}

/// Kills a child of ours with its tree, and forgets it.
pub fn end_session(leader: ProcessId) {
    trees().retain(|tree| tree.leader != leader);
}

/// Windows does not show another process's variables. Job objects make up for it, since no process
/// leaves its tree or outlives its supervisor.
pub fn has_variable(_: ProcessId, _name: &str, _matches: impl Fn(&[u8]) -> bool) -> bool {
    false
}

/// Windows does not show what a process waits for.
pub fn is_reading_input(_: ProcessId) -> bool {
    false
}
