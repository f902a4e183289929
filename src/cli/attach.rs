//! `oarlock attach ID`: joins a job's terminal, so that a person can type into it.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::mirror::Mirror;
use super::{Failure, foreground, print};
use crate::engine::{Engine, Job};
use crate::os::{Interrupt, Pollable, RawKeys};
use crate::reply::{FrontDoor, Show};
use crate::store::archive::Position;
use crate::view::Screen;

/// This is Ctrl-].
const DETACH: u8 = 0x1d;
/// A window that has changed its size is redrawn within this time.
const SIZE_CHECK: Duration = Duration::from_millis(500);
/// A flood is drawn no more often than this.
const FRAME: Duration = Duration::from_millis(15);

const EXAMPLES: &str = "\
Examples:
  oarlock attach cmd_7f3k2a

Ctrl-] detaches and leaves the job running. Every other key goes to the job, Ctrl-C too.
A password that you type is not recorded, and is masked if the job prints it.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The id of a job that was started with `pty`, in any workspace
    #[arg(value_parser = super::job_id::parser())]
    id: String,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    join(engine, &args.id)
}

/// Gives the job's exit status if it ends, and success if the person detaches.
pub(super) fn join(engine: &Engine, id: &str) -> Result<ExitCode, Failure> {
    let mut job = engine.job(id)?;
    job.check_joinable()?;
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return Err(Failure::Usage(
            "`attach` needs a terminal for its input and output. Run it in a terminal window of your own",
        ));
    }
    let interrupt = Interrupt::on_termination().map_err(Failure::Signals)?;
    let mut screen = Screen::of_job();
    relay(&mut job, &mut screen, &interrupt)?;
    if let Some(code) = interrupt.signal().and_then(foreground::exit_code_for) {
        return Ok(code);
    }
    if job.status().whole.state.is_live() {
        let id = job.id();
        print::note(&format!(
            "[detached · the job still runs · oarlock attach {id}]"
        ));
        return Ok(ExitCode::SUCCESS);
    }
    // Its last words would otherwise go with the mirror.
    print::lines(&screen.text())?;
    let outcome = job.outcome(Show::Status, &FrontDoor::COMMAND_LINE)?;
    print::note(outcome.status_line.as_deref().unwrap_or_default());
    Ok(outcome.process_exit_code().into())
}

/// Shows the job and passes keys on, until either side leaves.
fn relay(job: &mut Job, screen: &mut Screen, interrupt: &Interrupt) -> Result<(), Failure> {
    let keyboard = RawKeys::open().map_err(Failure::Input)?;
    let mut mirror = Mirror::open()?;
    let (mut played, mut buffer) = (Position::default(), [0; 4096]);
    loop {
        job.catch_up(screen, &mut played)?;
        if !job.status().whole.state.is_live() || interrupt.is_raised() {
            return Ok(());
        }
        mirror.draw(&heading(job), screen)?;
        std::thread::sleep(FRAME);
        let sources = [keyboard.as_fd(), interrupt.as_fd()];
        if job.await_output(&sources, Instant::now() + SIZE_CHECK)?[0] {
            let Some(keys) = keyboard.read(&mut buffer) else {
                return Ok(());
            };
            let detach = memchr::memchr(DETACH, keys);
            job.send_typed(&keys[..detach.unwrap_or(keys.len())]);
            if detach.is_some() {
                return Ok(());
            }
        }
    }
}

fn heading(job: &Job) -> String {
    let about = match job.status().questions.is_empty() {
        true => &job.status().whole.command,
        false => "it waits for `oarlock approve`",
    };
    format!(
        "Ctrl-] detaches and leaves it running · {} · {about}",
        job.id()
    )
}
