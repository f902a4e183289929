//! What the kernel tells about other processes. One that ends meanwhile is simply absent.

use std::collections::HashSet;
use std::ffi::c_int;
use std::io;
use std::mem::MaybeUninit;
use std::ptr;
use std::time::{Duration, SystemTime};

use super::checked;
use crate::os::{Process, ProcessId, Serving};

/// A process can start another and end between a listing and its reading, so we list again.
const MOST_LISTINGS: usize = 4;

/// A record of integers that `proc_pidinfo` fills in.
trait InfoRecord {
    const KIND: c_int;
}

impl InfoRecord for libc::proc_bsdshortinfo {
    const KIND: c_int = libc::PROC_PIDT_SHORTBSDINFO;
}

/// The kernel gives this record only for the user's own processes.
impl InfoRecord for libc::proc_taskallinfo {
    const KIND: c_int = libc::PROC_PIDTASKALLINFO;
}

fn read<T: InfoRecord>(id: ProcessId) -> Option<T> {
    let (mut record, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    // SAFETY: the kernel writes at most `size` bytes, and any bytes are a valid record.
    unsafe {
        let written = libc::proc_pidinfo(id, T::KIND, 0, record.as_mut_ptr().cast(), size);
        (written == size).then(|| record.assume_init())
    }
}

/// Lists every process that we can see and that has not ended.
pub(super) fn all() -> Vec<Process> {
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    for _ in 0..MOST_LISTINGS {
        let mut new = ids();
        new.retain(|&id| id > 0 && seen.insert(id));
        if new.is_empty() {
            break;
        }
        found.extend(new.into_iter().filter_map(read_process));
    }
    found
}

fn ids() -> Vec<ProcessId> {
    // SAFETY: without a buffer it only counts.
    let count = unsafe { libc::proc_listallpids(ptr::null_mut(), 0) };
    let mut ids = vec![0; count.max(0) as usize + 256];
    let size = size_of_val(ids.as_slice()) as c_int;
    // SAFETY: the kernel writes at most `size` bytes.
    let count = unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size) };
    ids.truncate(count.max(0) as usize);
    ids
}

fn read_process(id: ProcessId) -> Option<Process> {
    let record = read::<libc::proc_bsdshortinfo>(id).filter(|it| it.pbsi_status != libc::SZOMB)?;
    let name = record.pbsi_comm.iter().map(|byte| byte.cast_unsigned());
    let name: Vec<u8> = name.take_while(|&byte| byte != 0).collect();
    Some(Process {
        id,
        parent: record.pbsi_ppid.cast_signed(),
        // SAFETY: the call takes no pointer.
        session: checked(unsafe { libc::getsid(id) }).ok()?,
        name: String::from_utf8_lossy(&name).into_owned(),
    })
}

pub(super) fn has_started_since(id: ProcessId, moment: SystemTime) -> bool {
    read::<libc::proc_taskallinfo>(id).is_some_and(|record| {
        // The kernel's time is rounded down, so it is the next second that is compared.
        SystemTime::UNIX_EPOCH + Duration::from_secs(record.pbsd.pbi_start_tvsec + 1) >= moment
    })
}

/// Threads here have no process ids, so only the first is known by one.
pub fn has_thread(process: ProcessId, thread: ProcessId) -> bool {
    process == thread
}

/// Returns whether the process started with a value of `name` that `matches` accepts. The kernel
/// keeps the variables of some of Apple's programs to itself.
pub fn has_variable(id: ProcessId, name: &str, matches: impl Fn(&[u8]) -> bool) -> bool {
    let strings = starting_strings(id).unwrap_or_default();
    let Some((count, rest)) = strings.split_first_chunk() else {
        return false;
    };
    // The program's path and some padding come before the arguments.
    rest.split(|&byte| byte == 0)
        .skip(1)
        .skip_while(|padding| padding.is_empty())
        .skip(u32::from_ne_bytes(*count) as usize)
        .filter_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="))
        .any(matches)
}

/// Reads the number of a process's arguments, then its path, arguments and variables.
pub(super) fn starting_strings(id: ProcessId) -> io::Result<Vec<u8>> {
    let (mut name, mut size) = ([libc::CTL_KERN, libc::KERN_PROCARGS2, id], 0);
    let (name, nothing) = (name.as_mut_ptr(), ptr::null_mut());
    // SAFETY: the name has three parts, and without a buffer only the size is written.
    checked(unsafe { libc::sysctl(name, 3, nothing, &raw mut size, nothing, 0) })?;
    // A buffer that is full is not filled from the start.
    size += 64;
    let mut bytes = vec![0_u8; size];
    let buffer = bytes.as_mut_ptr().cast();
    // SAFETY: as above, and the kernel writes at most `size` bytes.
    checked(unsafe { libc::sysctl(name, 3, buffer, &raw mut size, nothing, 0) })?;
    bytes.truncate(size);
    Ok(bytes)
}

/// Returns whether the process sleeps in a terminal's foreground. The kernel does not say on what.
pub fn is_reading_input(id: ProcessId) -> bool {
    read::<libc::proc_taskallinfo>(id).is_some_and(|record| {
        record.pbsd.e_tpgid == record.pbsd.pbi_pgid
            && record.ptinfo.pti_numrunning == 0
            && !all().iter().any(|other| other.parent == id)
    })
}

/// Finds the ports that processes listen on. The kernel does not say who watches files.
pub fn serving(processes: &[Process]) -> Serving {
    const MOST_DESCRIPTORS: usize = 4096;
    let mut serving = Serving::default();
    for process in processes {
        let none = libc::proc_fdinfo {
            proc_fd: 0,
            proc_fdtype: 0,
        };
        let mut open = vec![none; MOST_DESCRIPTORS];
        let (buffer, size) = (open.as_mut_ptr().cast(), size_of_val(&open[..]) as c_int);
        // SAFETY: the kernel writes at most `size` bytes, and any bytes are valid entries.
        let size =
            unsafe { libc::proc_pidinfo(process.id, libc::PROC_PIDLISTFDS, 0, buffer, size) };
        open.truncate(size.max(0) as usize / size_of_val(&none));
        open.retain(|it| it.proc_fdtype == libc::PROX_FDTYPE_SOCKET as u32);
        let ports = open.iter().map(|it| listening_port(process.id, it.proc_fd));
        serving.ports.extend(ports.flatten());
    }
    serving
}

/// The numbers are those of `struct socket_fdinfo` in `sys/proc_info.h`.
fn listening_port(id: ProcessId, descriptor: c_int) -> Option<u16> {
    const SOCKET_INFO: c_int = 3;
    const KIND: usize = 256;
    const LOCAL_PORT: usize = 268;
    const STATE: usize = 344;
    const TCP: u32 = 2;
    const LISTENING: u32 = 1;
    let mut record = [0_u32; 792 / 4];
    let (buffer, size) = (record.as_mut_ptr().cast(), size_of_val(&record) as c_int);
    // SAFETY: the kernel writes at most `size` bytes.
    let written = unsafe { libc::proc_pidfdinfo(id, descriptor, SOCKET_INFO, buffer, size) };
    (written == size && record[KIND / 4] == TCP && record[STATE / 4] == LISTENING)
        .then(|| u16::from_be(record[LOCAL_PORT / 4] as u16))
}
