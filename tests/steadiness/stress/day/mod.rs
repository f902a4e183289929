//! A day's work through one server, with the console open, while its helpers are killed at random.

mod gauges;
#[allow(dead_code, reason = "the console's own tests use the rest")]
#[path = "../../../console/window.rs"]
mod window;
mod work;
mod world;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use super::setting;
use crate::installation::{Installation, said};
use crate::support::{Client, Era, Kernel, PATIENCE, Process, Reply, eventually};
use gauges::Gauges;
use window::Window;

const USUAL_CALLS: u64 = 500;
const READINGS: u64 = 20;

struct Day<'a> {
    installation: &'a Installation,
    client: Client,
    rng: Rng,
    calls: u64,
    /// Plain reads are left out.
    is_dense: bool,
    /// A process is killed during the next call.
    is_blow_due: bool,
    /// How often each thing happened.
    tally: BTreeMap<&'static str, u64>,
    /// The file `journal` must hold this.
    journal: String,
}

#[test]
fn a_day_of_work_loses_nothing_and_nothing_grows() {
    if !Kernel::EveryLayer.or_skips() || !Kernel::Landlock(4).or_skips() {
        return;
    }
    let seed = setting("OARLOCK_STRESS_SEED", 1);
    let calls = setting("OARLOCK_STRESS_CALLS", USUAL_CALLS);
    println!("OARLOCK_STRESS_SEED={seed}");
    let installation = Installation::new();
    let mut client = Client::start(world::build(&installation), Era::LEGACY);
    world::approve_logins(&installation, &mut client);
    let console = Window::open(installation.oarlock(&["top"]), 100, 30).unwrap();
    let mut gauges = Gauges::new(client.process(), Process::with_id(console.child.id()));
    let mut day = Day {
        installation: &installation,
        client,
        rng: Rng::with_seed(seed),
        calls: 0,
        is_dense: setting("OARLOCK_STRESS_DENSE", 0) != 0,
        is_blow_due: false,
        tally: BTreeMap::new(),
        journal: String::new(),
    };
    let started = Instant::now();
    day.do_each_kind();
    for reading in 1..=READINGS {
        while day.calls < calls * reading / READINGS {
            day.do_something();
        }
        gauges.read(&installation);
        let seconds = started.elapsed().as_secs();
        println!("{} calls after {seconds} s", day.calls);
    }
    println!("{:?}\n{gauges}", day.tally);
    let blows_to_logins = day.tally.get("kills during a login").copied();
    assert_eq!(gauges.problems(blows_to_logins.unwrap_or(0)), [""; 0]);
    assert!(installation.scratch.read("journal") == day.journal);

    day.client.run("echo good night").is_only("good night");
    let shown = console.wait(PATIENCE, |it| it.text().contains("good night"));
    shown.expect("the console still follows the jobs");
    drop(console);
    assert!(day.client.close().success());
    eventually("no process is left", || installation.processes().is_empty());
    assert_eq!(gauges::leftovers(&installation), [""; 0]);
}

impl Day<'_> {
    fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    /// Also says whether a process was killed meanwhile. Only then may a call go wrong.
    fn call(&mut self, tool: &str, arguments: Value) -> (Reply, bool) {
        self.calls += 1;
        if !std::mem::take(&mut self.is_blow_due) {
            return (self.client.call(tool, arguments), false);
        }
        let sent = self.client.send_call(tool, arguments);
        let scale = self.rng.u32(8..17);
        std::thread::sleep(Duration::from_micros(self.rng.u64(..1 << scale)));
        self.strike();
        let reply = self.client.reply(sent);
        if reply.state() == "lost" {
            self.count("jobs reported lost");
            said(self.installation.oarlock(&["kill", &reply.id()]));
        }
        (reply, true)
    }

    /// Repeats a command, as an agent would, if a kill made it fail.
    fn run(&mut self, command: &str) -> Reply {
        let arguments = json!({"command": command, "wait": 50});
        match self.call("cmd", arguments.clone()) {
            (reply, true) if reply.exit_code() != Some(0) => self.call("cmd", arguments).0,
            (reply, _) => reply,
        }
    }

    /// The victims are the keeper, or supervisors and porters.
    fn strike(&mut self) {
        let (what, mut victims) = match self.rng.u8(..4) {
            0 => ("keepers killed", self.installation.keepers()),
            _ => (
                "supervisors and porters killed",
                self.installation.supervisors(),
            ),
        };
        self.rng.shuffle(&mut victims);
        for victim in victims.into_iter().take(self.rng.usize(1..3)) {
            if self.installation.kill(victim) {
                self.count(what);
                victim.await_end();
            }
        }
    }
}
