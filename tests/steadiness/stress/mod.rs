//! Rounds of random calls and kills on one state directory. `docs/architecture.md` says how to run more.
//!
//! The seed fixes the calls and the moments of the kills, but not how the processes interleave.

mod call;
mod checks;
mod day;
mod round;
mod undoing;

use std::fs;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::installation::Installation;
use crate::support::eventually;
use call::{Call, Kind};
use round::{Pace, Round};

const CALLS_AT_ONCE: usize = 200;

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().expect(name))
}

fn installation() -> Installation {
    let installation = Installation::new();
    fs::create_dir(installation.scratch.path("evidence")).unwrap();
    let mut make = installation.scratch.command("mkfifo");
    assert!(make.arg("barrier").status().unwrap().success());
    installation
}

#[test]
fn random_calls_and_kills_leave_true_statuses_whole_archives_and_no_leak() {
    let seed = setting("OARLOCK_STRESS_SEED", 1);
    let length = Duration::from_secs(setting("OARLOCK_STRESS_SECONDS", 0));
    // Shown with any failure.
    println!("OARLOCK_STRESS_SEED={seed}");
    let (installation, started) = (installation(), Instant::now());
    let (mut rng, mut made) = (Rng::with_seed(seed), 0);
    for index in (0..).take_while(|&index| index < 2 || started.elapsed() < length) {
        let (pace, count) = match index % 4 {
            0 => (Pace::AllAtOnce, CALLS_AT_ONCE),
            _ => (Pace::AmidKills, rng.usize(40..100)),
        };
        let calls = (made..made + count).map(|number| Call::random(number, &mut rng));
        let calls = calls.collect();
        made += count;
        let round = Round::play(&installation, calls, pace, &mut rng);
        let (problems, states) = round.examine();
        let (servers, supervisors) = (round.server_kills, round.killed.len());
        let (keepers, undos) = (round.keeper_kills, round.deletions.len());
        println!(
            "{count} calls and {undos} undos, killed {servers} servers, {supervisors} supervisors \
             and {keepers} keepers: {states:?}"
        );
        assert!(problems.is_empty(), "seed {seed}: {problems:#?}");
    }
    fs::remove_dir_all(installation.scratch.state_dir().join("history")).unwrap();
    eventually("the keeper ends with its store", || {
        installation.keepers().is_empty()
    });
}

#[test]
fn each_check_notices_its_fault() {
    let installation = installation();
    let scratch = &installation.scratch;
    let calls = (0..6).map(|number| Call::plain(number, Kind::Quick));
    let mut rng = Rng::with_seed(0);
    let round = Round::play(&installation, calls.collect(), Pace::Calm, &mut rng);
    assert_eq!(round.examine().0, [""; 0]);

    let jobs = round.jobs();
    let job_dir = |number| scratch.state_dir().join("jobs").join(&jobs[&number][0]);
    let edit = |number, name, change: &dyn Fn(String) -> String| {
        let path = job_dir(number).join(name);
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
    };
    scratch.write("evidence/0-0", scratch.read("evidence/0-0").repeat(2));
    edit(1, "output.log", &|text| text.replace('5', "6"));
    edit(2, "record.jsonl", &|text| {
        text.replace("_code\":7", "_code\":0")
    });
    edit(3, "record.jsonl", &|text| text[..text.len() - 5].to_owned());
    fs::remove_dir_all(job_dir(4)).unwrap();
    fs::write(job_dir(5).join("draft"), "").unwrap();
    fs::write(scratch.state_dir().join("live/cmd_gone"), "").unwrap();
    fs::create_dir(scratch.root().join("tmp/oarlock-left")).unwrap();
    fs::remove_file(scratch.path(&round.deletions[0].name)).unwrap();
    let mut stray = scratch.command("sleep").arg("600").spawn().unwrap();

    let problems = round.examine().0.join("\n");
    stray.kill().unwrap();
    stray.wait().unwrap();
    for expected in [
        "call 0: it ran twice",
        "call 1: wrong output",
        "call 2: wrong status",
        "call 3: lost, though its supervisor was not killed",
        "call 4: it has no job",
        "draft",
        "live/cmd_gone",
        "tmp/oarlock-left",
        "leaked process",
        "is not back after undoing",
    ] {
        crate::installation::assert_has(&problems, expected);
    }
}
