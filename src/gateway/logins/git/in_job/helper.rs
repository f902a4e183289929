//! Stands in for `git-remote-http(s)`. The real one talks to git until the server asks it for a login.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;

use crate::gateway::logins::git::remote::{Address, Service};
use crate::gateway::logins::git::{
    Request, exec_path, lacks_password, read_line, relay, relay_errors,
};
use crate::os;

pub fn act(program: &str, arguments: &[OsString]) -> io::Result<i32> {
    let links = PathBuf::from(std::env::var_os(exec_path::VARIABLE).unwrap_or_default());
    let mut real = Command::new(links.join(exec_path::REAL).join(program));
    real.args(arguments);
    let Some(address) = arguments
        .last()
        .and_then(|it| Address::of_url(it.to_str()?))
    else {
        return Err(real.exec());
    };
    real.envs([("GIT_TERMINAL_PROMPT", "0"), ("LANGUAGE", "en")]);
    let mut real = real
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let (Some(mut to_real), Some(mut from_real), Some(complaints)) =
        (real.stdin.take(), real.stdout.take(), real.stderr.take())
    else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let [input, mut output, errors] = os::standard_streams()?;
    let lack = thread::Builder::new().spawn(move || {
        let mut lack = None;
        let _ = relay_errors(complaints, errors, |line| {
            lacks_password(line)
                .then(|| lack = Some(line.to_owned()))
                .is_some()
        });
        lack
    })?;
    let mut request = Request {
        address,
        service: Service::Fetch,
        must_be_known: true,
        is_version_2: true,
        options: Vec::new(),
        command: String::new(),
    };
    let mut is_needed = false;
    while let Some(line) = read_line(&input)? {
        let is_option = line.starts_with("option ");
        if is_option || line == "capabilities" {
            writeln!(to_real, "{line}")?;
            while let Some(answer) = read_line(&mut from_real)? {
                writeln!(output, "{answer}")?;
                if is_option || answer.is_empty() {
                    break;
                }
            }
            request.options.extend(is_option.then_some(line));
            continue;
        }
        request.service = match line.as_str() {
            "list for-push" => Service::Push,
            "stateless-connect git-upload-archive" => Service::Archive,
            _ => Service::Fetch,
        };
        let opens = line.starts_with("list") || line.starts_with("stateless-connect ");
        request.command = line;
        // A repository that was approved needs no try without a login, nor a question about its host.
        if opens && let Some(status) = super::hand_over(&request)? {
            return Ok(status);
        }
        writeln!(to_real, "{}", request.command)?;
        let mut first = [0];
        is_needed = opens && from_real.read_exact(&mut first).is_err();
        if !is_needed {
            output.write_all(&first[..usize::from(opens)])?;
            thread::Builder::new().spawn(move || relay(input, to_real))?;
            let _ = relay(from_real, &output);
            return finish(real, lack);
        }
        break;
    }
    drop(to_real);
    if !is_needed {
        return finish(real, lack);
    }
    let status = real.wait()?.code().unwrap_or(1);
    let Ok(Some(lack)) = lack.join() else {
        return Ok(status);
    };
    request.must_be_known = false;
    match super::hand_over(&request)? {
        Some(status) => Ok(status),
        None => os::standard_error()?
            .write_all(lack.as_bytes())
            .map(|()| status),
    }
}

fn finish(
    mut real: std::process::Child,
    lack: thread::JoinHandle<Option<String>>,
) -> io::Result<i32> {
    let status = real.wait()?.code().unwrap_or(1);
    let lack = lack.join().ok().flatten().unwrap_or_default();
    os::standard_error()?
        .write_all(lack.as_bytes())
        .map(|()| status)
}
