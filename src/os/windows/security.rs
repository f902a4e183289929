//! Who the user is, and access lists that admit nobody else.

use std::io;
use std::os::windows::io::{AsRawHandle, BorrowedHandle};
use std::ptr::null_mut;
use std::sync::OnceLock;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
    SDDL_REVISION_1, SE_KERNEL_OBJECT,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, SECURITY_ATTRIBUTES, TOKEN_QUERY,
    TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::{checked, owned, wide};

/// Makes what is created with it this user's, and closed to all others but the system. What a
/// directory comes to hold inherits that.
pub(super) struct Private(pub SECURITY_ATTRIBUTES);

impl Private {
    pub fn new() -> io::Result<Self> {
        let user = user()?;
        let text = wide(format!("O:{user}D:P(A;OICI;FA;;;{user})(A;OICI;FA;;;SY)"))?;
        let mut descriptor = null_mut();
        // SAFETY: the text ends with a NUL, and the size is optional.
        checked(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor,
                null_mut(),
            )
        })?;
        Ok(Self(SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: descriptor,
            bInheritHandle: 0,
        }))
    }
}

impl Drop for Private {
    fn drop(&mut self) {
        // SAFETY: the system allocated it for us to free.
        unsafe { LocalFree(self.0.lpSecurityDescriptor) };
    }
}

/// Gives the last number of the user's security identifier.
pub fn user_id() -> u32 {
    let last = user().ok().and_then(|user| user.rsplit('-').next());
    last.and_then(|it| it.parse().ok()).unwrap_or_default()
}

/// Returns whether this user owns an open pipe or directory.
pub(super) fn is_ours(handle: BorrowedHandle<'_>) -> io::Result<bool> {
    let (mut owner, mut descriptor) = (null_mut(), null_mut());
    // SAFETY: the handle is open, and the parts that we do not ask for are optional.
    let code = unsafe {
        GetSecurityInfo(
            handle.as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &mut descriptor,
        )
    };
    if code != 0 {
        return Err(io::Error::from_raw_os_error(code.cast_signed()));
    }
    // SAFETY: the owner lies in the descriptor, which is ours to free afterwards.
    let owner = unsafe {
        let owner = spell(owner);
        LocalFree(descriptor);
        owner
    };
    Ok(owner? == user()?)
}

fn user() -> io::Result<&'static str> {
    static USER: OnceLock<String> = OnceLock::new();
    if let Some(user) = USER.get() {
        return Ok(user);
    }
    // Aligned, and larger than the longest identifier with its heading.
    let mut buffer = [0_usize; 32];
    let (start, size) = (buffer.as_mut_ptr(), size_of_val(&buffer) as u32);
    // SAFETY: the token is ours, and the call fills the buffer with a `TOKEN_USER` that points
    // into it.
    let user = unsafe {
        let mut token = null_mut();
        checked(OpenProcessToken(
            GetCurrentProcess(),
            TOKEN_QUERY,
            &mut token,
        ))?;
        let _closer = owned(token)?;
        checked(GetTokenInformation(
            token,
            TokenUser,
            start.cast(),
            size,
            &mut 0,
        ))?;
        spell((*start.cast::<TOKEN_USER>()).User.Sid)?
    };
    Ok(USER.get_or_init(|| user))
}

/// # Safety
/// `identifier` must be null or valid.
unsafe fn spell(identifier: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: on success `text` ends with a NUL, and is ours to free.
    unsafe {
        checked(ConvertSidToStringSidW(identifier, &mut text))?;
        let length = (0..).take_while(|&at| *text.add(at) != 0).count();
        let spelled = String::from_utf16_lossy(std::slice::from_raw_parts(text, length));
        LocalFree(text.cast());
        Ok(spelled)
    }
}
