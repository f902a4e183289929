//! How fast, and in how much memory, a log becomes a view.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::{Scratch, capture};
use crate::server::peak_memory;
use crate::timing::interleave;

const SMALL_BYTES: usize = 20_000_000;
const FAILURE: &str = "error: the last step failed";

pub fn log(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let sample = match std::env::var_os("OARLOCK_BENCH_LOG") {
        Some(path) => fs::read(path)?,
        None => made_up_log().into_bytes(),
    };
    let small = write_log(scratch, &sample, SMALL_BYTES)?;
    let large = write_log(scratch, &sample, 10 * SMALL_BYTES)?;
    let time = |path: &Path| -> Result<Duration> {
        let (view, time) = capture(&mut compress(scratch, path)?)?;
        if !view.contains(FAILURE) {
            return Err(format!("the view lacks the failure: {view}").into());
        }
        Ok(time)
    };
    let medians = interleave(5, || time(&large), || time(&small))?;

    let mut process = compress(scratch, &large)?.stdout(Stdio::null()).spawn()?;
    let mut peak = peak_memory(process.id())?;
    while let Ok(now) = peak_memory(process.id()) {
        peak = now;
    }
    process.wait()?;
    Ok(vec![
        Figure::speed("viewing a 200 MB log", 10 * SMALL_BYTES, medians.ours).at_least(150.0),
        Figure::ratio("200 MB / 20 MB", medians).at_most(11.0),
        Figure::memory("peak while viewing it", peak).at_most(32.0),
    ])
}

fn compress(scratch: &Scratch, log: &Path) -> Result<Command> {
    let mut command = scratch.oarlock(&["compress", "--command=./build", "--exit-code=1"]);
    command.stdin(File::open(log)?);
    Ok(command)
}

fn write_log(scratch: &Scratch, sample: &[u8], bytes: usize) -> Result<PathBuf> {
    let mut log: Vec<u8> = sample.iter().copied().cycle().take(bytes).collect();
    log.extend_from_slice(format!("\n{FAILURE}\n").as_bytes());
    let path = scratch.workspace().join(format!("{bytes}.log"));
    fs::write(&path, log)?;
    Ok(path)
}

/// Makes timestamped build and test lines with random names, so that few of them are alike.
fn made_up_log() -> String {
    let mut random = fastrand::Rng::with_seed(0);
    let mut log = String::new();
    while log.len() < SMALL_BYTES {
        let (kind, n) = (random.u8(..100), random.u32(..1000));
        let mut word = || -> String { (0..random.u8(3..10)).map(|_| random.lowercase()).collect() };
        let (a, b, c) = (word(), word(), word());
        let line = match kind {
            0 => format!("src/{a}/{b}.c:{n}:7: warning: unused variable '{c}' [-Wunused-variable]"),
            1..20 => format!("\x1b[1;32m   Compiling\x1b[0m {a}-{b} v1.{n}.0"),
            20..60 => format!("test {a}::{b}::keeps_{c}_in_order ... ok"),
            _ => format!("[INFO] copied {n} files of {a} to /srv/build/{b}/target/classes/{c}"),
        };
        log.push_str(&format!("2025-03-04T10:20:30.{n:03}Z {line}\n"));
    }
    log
}
