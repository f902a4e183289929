//! Starting a program that inherits its three streams and nothing else.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::ffi::c_void;
use std::io;
use std::marker::PhantomData;
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_UNICODE_ENVIRONMENT, CreateProcessW,
    DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT, InitializeProcThreadAttributeList,
    PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROC_THREAD_ATTRIBUTE_JOB_LIST, PROCESS_INFORMATION,
    STARTF_USESTDHANDLES, STARTUPINFOEXW, UpdateProcThreadAttribute,
};

use super::programs::system_directory;
use super::{checked, children, owned, wide};
use crate::os::command_line::{command_line, is_batch_file};
use crate::os::{FAMILY, ProcessId, Spawn, Spawned};

/// The program is in a job object from its first instruction, and so is all that it starts.
pub fn spawn(spawn: &Spawn<'_>) -> io::Result<Spawned> {
    if spawn.has_terminal {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let job = children::new_job(spawn.sandbox)?;
    // A group of its own, so that Ctrl-Break can be sent to it alone.
    let (id, leader) = create(spawn, CREATE_NEW_PROCESS_GROUP, Some(job.as_handle()))?;
    children::adopt(id, leader, job)?;
    Ok(Spawned { id, calls: None })
}

pub(super) fn create(
    spawn: &Spawn<'_>,
    flags: u32,
    job: Option<BorrowedHandle<'_>>,
) -> io::Result<(ProcessId, OwnedHandle)> {
    let [(input, 0), (output, 1), (errors, 2)] = *spawn.descriptors else {
        return Err(io::ErrorKind::Unsupported.into());
    };
    let program = std::path::absolute(spawn.directory.join(spawn.program))?;
    let name = program.to_str().ok_or(io::ErrorKind::InvalidFilename)?;
    let arguments = spawn.arguments.get(1..).unwrap_or_default();
    let mut line = wide(command_line(name, arguments)?)?;
    let image = match is_batch_file(name) {
        true => wide(system_directory().join("cmd.exe"))?,
        false => wide(&program)?,
    };
    let environment = environment_block(spawn.environment)?;
    let directory = wide(spawn.directory)?;

    let [input, output, errors] = [input, output, errors].map(|it| inheritable(it.to_read));
    let streams = [input?, output?, errors?];
    let handles = streams.each_ref().map(AsRawHandle::as_raw_handle);
    let job = job.map(|job| [job.as_raw_handle()]);
    let mut attributes = Attributes::new()?;
    attributes.set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &handles)?;
    if let Some(job) = &job {
        attributes.set(PROC_THREAD_ATTRIBUTE_JOB_LIST, job)?;
    }
    let mut start = STARTUPINFOEXW {
        lpAttributeList: attributes.list(),
        ..STARTUPINFOEXW::default()
    };
    let basic = &mut start.StartupInfo;
    (basic.cb, basic.dwFlags) = (size_of::<STARTUPINFOEXW>() as u32, STARTF_USESTDHANDLES);
    [basic.hStdInput, basic.hStdOutput, basic.hStdError] = handles;

    let mut started = PROCESS_INFORMATION::default();
    // SAFETY: each text ends with a NUL, the environment with two, and all outlive the call. The
    // two handles that it returns are ours.
    unsafe {
        checked(CreateProcessW(
            image.as_ptr(),
            line.as_mut_ptr(),
            null(),
            null(),
            1,
            flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
            environment.as_ptr().cast(),
            directory.as_ptr(),
            (&raw const start).cast(),
            &mut started,
        ))?;
        drop(owned(started.hThread));
        Ok((started.dwProcessId.cast_signed(), owned(started.hProcess)?))
    }
}

fn inheritable(handle: BorrowedHandle<'_>) -> io::Result<OwnedHandle> {
    let copy = handle.try_clone_to_owned()?;
    let flag = HANDLE_FLAG_INHERIT;
    // SAFETY: the handle is open.
    checked(unsafe { SetHandleInformation(copy.as_raw_handle(), flag, flag) })?;
    Ok(copy)
}

/// Lays the variables out in order, with each name once, whatever its case.
fn environment_block(variables: &[(&str, &OsStr)]) -> io::Result<Vec<u16>> {
    let keyed = variables.iter().map(|it| (FAMILY.variable_name(it.0), it));
    let mut block = Vec::new();
    for (name, value) in keyed.collect::<BTreeMap<_, _>>().into_values() {
        block.extend(wide([name.as_ref(), *value].join(OsStr::new("=")))?);
    }
    block.extend([0, 0]);
    Ok(block)
}

/// A list of up to two attributes, whose values it borrows.
struct Attributes<'a>(Vec<usize>, PhantomData<&'a [HANDLE]>);

impl<'a> Attributes<'a> {
    fn new() -> io::Result<Self> {
        let mut bytes = 0;
        // SAFETY: without a list, the call only gives the size.
        unsafe { InitializeProcThreadAttributeList(null_mut(), 2, 0, &mut bytes) };
        let mut room = vec![0_usize; bytes.div_ceil(size_of::<usize>())];
        let list = room.as_mut_ptr().cast();
        // SAFETY: there is that much room.
        checked(unsafe { InitializeProcThreadAttributeList(list, 2, 0, &mut bytes) })?;
        Ok(Self(room, PhantomData))
    }

    fn list(&mut self) -> *mut c_void {
        self.0.as_mut_ptr().cast()
    }

    fn set(&mut self, attribute: u32, handles: &'a [HANDLE]) -> io::Result<()> {
        let (list, key) = (self.list(), attribute as usize);
        let (value, bytes) = (handles.as_ptr().cast(), size_of_val(handles));
        // SAFETY: the list is initialised, and the handles outlive it.
        checked(unsafe {
            UpdateProcThreadAttribute(list, 0, key, value, bytes, null_mut(), null())
        })
    }
}

impl Drop for Attributes<'_> {
    fn drop(&mut self) {
        // SAFETY: the list is initialised.
        unsafe { DeleteProcThreadAttributeList(self.list()) };
    }
}
