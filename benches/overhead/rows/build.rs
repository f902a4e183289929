//! What a real parallel build costs with everything on.

use std::fs;

use serde_json::json;

use super::WAIT_SECONDS;
use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::{Scratch, capture};
use crate::server::Server;
use crate::timing::interleave;

const ROUNDS: usize = 7;
const SOURCES: usize = 60;
const FUNCTIONS: usize = 30;

pub fn in_parallel(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    // The bare build lies elsewhere, or history would have its objects to keep as well.
    let elsewhere = Scratch::new()?;
    write_sources(scratch)?;
    write_sources(&elsewhere)?;
    let cores = std::thread::available_parallelism()?;
    // Each round's objects differ from the last, so history has to keep them all.
    let build = |round: usize| {
        format!(
            "printf '%s\\n' *.c | xargs -P {cores} -n 1 cc -c -O2 -DROUND={round} && cc -o app *.o"
        )
    };
    let mut server = Server::start(scratch)?;
    let mut through_server =
        |round| server.run(json!({"command": build(round), "wait": WAIT_SECONDS}));
    through_server(1)?;
    let (mut round, mut bare_round) = (1, 1);
    let times = interleave(
        ROUNDS,
        || {
            round += 1;
            let reply = through_server(round)?;
            match reply.result["changes"]["modified"] == SOURCES + 1 {
                true => Ok(reply.time),
                false => Err(format!("the build went unrecorded: {}", reply.result).into()),
            }
        },
        || {
            bare_round += 1;
            Ok(capture(&mut elsewhere.program("bash", &["-c", &build(bare_round)])?)?.1)
        },
    )?;
    let label = format!("`cc` on {SOURCES} files, {cores} at once / bare");
    Ok(vec![Figure::ratio(label, times).at_most(1.03)])
}

fn write_sources(scratch: &Scratch) -> Result<()> {
    for file in 0..SOURCES {
        let function = |n| {
            format!("void f{file}_{n}(int x) {{ while (x--) printf(\"%d\", x * {n} + ROUND); }}\n")
        };
        let functions = String::from_iter((0..FUNCTIONS).map(function));
        let main = if file == 0 { "int main(void) {}\n" } else { "" };
        let source = format!("#include <stdio.h>\n{functions}{main}");
        fs::write(scratch.workspace().join(format!("{file}.c")), source)?;
    }
    Ok(())
}
