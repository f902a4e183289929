//! `oarlock check --batch`: a line of JSON out for each line of JSON in.

use std::io::{self, BufRead, BufReader, Read, Write};

use serde_json::Value;

use super::Answer;
use crate::cli::Failure;

/// Room for the longest command with every byte escaped.
const MAX_LINE_BYTES: usize = 8 << 20;
const BUFFER_BYTES: usize = 64 << 10;

pub(super) fn run(judge: impl Fn(String) -> Answer) -> Result<(), Failure> {
    match answer_all(judge) {
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn answer_all(judge: impl Fn(String) -> Answer) -> Result<(), Failure> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, io::stdin().lock());
    let mut output = io::BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    let mut line = Vec::new();
    loop {
        // A caller may wait for its answers before it writes more.
        if !input.buffer().contains(&b'\n') {
            output.flush().map_err(Failure::Output)?;
        }
        if !read_line(&mut input, &mut line).map_err(Failure::Input)? {
            return Ok(());
        }
        let answer = match command(&line) {
            Ok(None) => continue,
            Ok(Some(command)) => judge(command),
            Err(reason) => Answer::denial(reason),
        };
        writeln!(output, "{}", answer.summary()).map_err(Failure::Output)?;
    }
}

/// Keeps at most one byte past the limit. Returns false at the end of the input.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    (input.by_ref().take(MAX_LINE_BYTES as u64 + 1)).read_until(b'\n', line)?;
    if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(!line.is_empty())
}

/// Gives nothing for a blank line.
fn command(line: &[u8]) -> Result<Option<String>, String> {
    if line.len() > MAX_LINE_BYTES {
        return Err(format!("the line is over {MAX_LINE_BYTES} bytes long"));
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    if line.trim_ascii().is_empty() {
        return Ok(None);
    }
    let mut value: Value =
        serde_json::from_slice(line).map_err(|error| format!("the line is not JSON: {error}"))?;
    match value.get_mut("command").map(Value::take) {
        Some(Value::String(command)) => Ok(Some(command)),
        _ => Err("the line is not an object with a string `command`".into()),
    }
}
