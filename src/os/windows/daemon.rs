//! Starting a copy of ourselves that no host can take down with its server.

use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_OVERLAPPED;
use windows_sys::Win32::System::Console::{
    STD_OUTPUT_HANDLE, SetConsoleCP, SetConsoleOutputCP, SetStdHandle,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NO_WINDOW, DETACHED_PROCESS,
};

use super::programs::system_directory;
use super::{Descriptor, Pollable, Stream, has_null_input, null_input, own_input, owned, spawn};
use crate::os::Spawn;

/// This variable is set for the second copy, which is the one that stays.
const DETACHED: &str = "OARLOCK_DETACHED";
/// A supervisor itself needs these variables to find programs and temporary files.
const KEPT_VARIABLES: [&str; 6] = [
    "SYSTEMROOT",
    "PATHEXT",
    "TEMP",
    "TMP",
    "PROGRAMFILES",
    "LOCALAPPDATA",
];
const UTF_8: u32 = 65001;

pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// Starts `program`, which must call [`detach`], and returns our end of a pipe to it.
pub fn start_detached(program: &Path, argument: &str, passes_input: bool) -> io::Result<Stream> {
    let (ours, theirs) = Stream::pair(FILE_FLAG_OVERLAPPED)?;
    start(
        program,
        argument,
        passes_input,
        Descriptor::of(&theirs),
        false,
    )?;
    Ok(ours)
}

/// Starts a copy of ourselves that is no part of a job. It gets no input here.
pub fn start_apart(argument: &str, _input: super::streams::End) -> io::Result<Stream> {
    start_detached(&own_executable()?, argument, false)
}

/// Leaves the starter's process tree, which `taskkill /t` would follow, and returns the pipe to it.
pub fn detach() -> io::Result<Stream> {
    let output = io::stdout();
    if std::env::var_os(DETACHED).is_none() {
        let argument = std::env::args().nth(1).unwrap_or_default();
        let pipe = output.as_handle();
        start(
            &own_executable()?,
            &argument,
            true,
            Descriptor::of(&pipe),
            true,
        )?;
        std::process::exit(0);
    }
    // SAFETY: the pipe stops being standard output, so that nothing else uses or closes it. The
    // other calls take no pointer.
    let pipe = unsafe {
        let pipe = owned(output.as_raw_handle())?;
        SetStdHandle(STD_OUTPUT_HANDLE, null_mut());
        // Commands share our console, and many write in its code page even to a pipe.
        SetConsoleCP(UTF_8);
        SetConsoleOutputCP(UTF_8);
        pipe
    };
    Stream::new(pipe)
}

fn start(
    program: &Path,
    argument: &str,
    passes_input: bool,
    pipe: Descriptor<'_>,
    stays: bool,
) -> io::Result<()> {
    let nothing = null_input()?;
    let input = match passes_input && !has_null_input() {
        true => own_input()?,
        false => nothing.try_clone()?,
    };
    let kept = KEPT_VARIABLES.map(|name| Some((name, std::env::var_os(name)?)));
    let kept = kept.iter().flatten().map(|(name, value)| (*name, &**value));
    let copy = Spawn {
        program,
        arguments: &["oarlock", argument],
        environment: &(kept.chain(stays.then_some((DETACHED, "1".as_ref())))).collect::<Vec<_>>(),
        // A directory that a process is in cannot be deleted.
        directory: &system_directory(),
        descriptors: &[(input.as_fd(), 0), (pipe, 1), (nothing.as_fd(), 2)],
        has_terminal: false,
        sandbox: None,
    };
    // The one that stays gets a hidden console, so that its commands open no windows.
    let console = if stays {
        CREATE_NO_WINDOW
    } else {
        DETACHED_PROCESS
    };
    // A job object around us may not let it go, as another oarlock's does not.
    spawn::create(&copy, console | CREATE_BREAKAWAY_FROM_JOB, None)
        .or_else(|_| spawn::create(&copy, console, None))
        .map(drop)
}
