//! Waiting on several descriptors with `select`, since `poll` here does not work on devices.

use std::ffi::c_int;
use std::io;
use std::os::fd::AsRawFd;
use std::ptr;
use std::time::{Duration, Instant};

use super::checked;
use crate::os::{Descriptor, Ready};

unsafe extern "C" {
    /// This form of `select` takes sets of any length.
    #[link_name = "select$DARWIN_EXTSN"]
    fn select(
        bound: c_int,
        reads: *mut u32,
        writes: *mut u32,
        errors: *mut u32,
        limit: *mut libc::timeval,
    ) -> c_int;
}

/// Says which of `wanted` are ready or closed. A signal or the deadline may end it with none.
pub fn wait_for_any(wanted: &[(Descriptor<'_>, Ready)], deadline: Option<Instant>) -> Vec<bool> {
    let numbers = wanted.iter().map(|(descriptor, _)| descriptor.as_raw_fd());
    let bound = numbers.max().map_or(0, |highest| highest + 1);
    let mut sets = [(); 2].map(|()| vec![0_u32; bound as usize / 32 + 1]);
    let places = wanted.iter().map(|&(descriptor, ready)| {
        let number = descriptor.as_raw_fd() as usize;
        let set = usize::from(ready == Ready::ToWrite);
        (set, number / 32, 1 << (number % 32))
    });
    for (set, word, bit) in places.clone() {
        sets[set][word] |= bit;
    }
    let mut limit = deadline.map(|deadline| {
        // Rounded up, so that it does not end just short. A wait of years would be refused.
        let left = deadline.saturating_duration_since(Instant::now());
        let left = left.min(Duration::from_secs(86_400)) + Duration::from_nanos(999);
        libc::timeval {
            tv_sec: left.as_secs().cast_signed(),
            tv_usec: left.subsec_micros().cast_signed(),
        }
    });
    let limit = limit.as_mut().map_or(ptr::null_mut(), ptr::from_mut);
    let [reads, writes] = sets.each_mut().map(|set| set.as_mut_ptr());
    // SAFETY: each set has a bit for every number below the bound, and `limit` is null or valid.
    match checked(unsafe { select(bound, reads, writes, ptr::null_mut(), limit) }) {
        Ok(_) => places
            .map(|(set, word, bit)| sets[set][word] & bit != 0)
            .collect(),
        Err(error) if error.kind() == io::ErrorKind::Interrupted => vec![false; wanted.len()],
        // One may be a terminal that was revoked, which counts as closed.
        Err(_) => {
            std::thread::sleep(Duration::from_millis(10));
            let is_invalid =
                |&(descriptor, _): &(Descriptor<'_>, Ready)| rustix::fs::fstat(descriptor).is_err();
            wanted.iter().map(is_invalid).collect()
        }
    }
}
