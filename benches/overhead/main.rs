//! What oarlock costs beside running the same commands directly. The method is in
//! docs/performance.md.
//!
//! `cargo bench` runs every row; `cargo bench -- WORD` runs those whose name contains WORD.

mod figure;
mod peer;
mod rows;
mod scratch;
mod server;
mod test_host;
mod timing;

use std::process::ExitCode;

use clap::Parser;
use figure::Figure;
use scratch::Scratch;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Arguments {
    /// Run only the rows whose name contains one of these
    words: Vec<String>,
    #[command(flatten)]
    peers: peer::Peers,
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    if let [_, flag, part] = &Vec::from_iter(std::env::args())[..]
        && flag == test_host::FLAG
    {
        let played = test_host::play(part).inspect_err(|error| eprintln!("{error}"));
        return ExitCode::from(u8::from(played.is_err()));
    }
    // `cargo test --all-targets` runs benchmarks too, without this flag.
    if std::env::args().all(|argument| argument != "--bench") {
        return ExitCode::SUCCESS;
    }
    let Arguments { words, peers, .. } = Arguments::parse();

    let chosen: Vec<_> = rows::ALL
        .iter()
        .filter(|(name, _)| words.is_empty() || words.iter().any(|word| name.contains(word)))
        .collect();
    if chosen.is_empty() {
        let names: Vec<_> = rows::ALL.iter().map(|(name, _)| *name).collect();
        eprintln!("No row matches. The rows are: {}.", names.join(", "));
        return ExitCode::from(2);
    }

    if let Err(error) = scratch::install() {
        eprintln!("Cannot copy the binary: {error}");
        return ExitCode::FAILURE;
    }
    if cfg!(debug_assertions) {
        println!("This is an unoptimised build: its figures say nothing about a release.\n");
    }
    println!("{}", Figure::heading());
    let mut status = ExitCode::SUCCESS;
    let at_start = timing::stolen_and_total_ticks();
    for (name, measure) in chosen {
        match Scratch::new().and_then(|scratch| measure(&scratch, &peers)) {
            Ok(figures) => {
                for figure in figures {
                    println!("{}", figure.line(name));
                    if figure.misses_target() {
                        status = ExitCode::FAILURE;
                    }
                }
            }
            Err(error) => {
                eprintln!("{name} failed: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    if let Some((before, after)) = at_start.zip(timing::stolen_and_total_ticks()) {
        let share = (after.0 - before.0) * 100 / (after.1 - before.1).max(1);
        println!("\nA hypervisor withheld {share}% of the processor time.");
    }
    status
}
