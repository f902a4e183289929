//! Runs one of git's services through the person's ssh.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use super::{Failure, LOGIN_LIMIT, Visit, in_thread, settings, try_it};
use crate::gateway::logins::errand::Errand;
use crate::gateway::logins::git::remote::Service;
use crate::gateway::logins::git::{Order, packets, relay};
use crate::syntax::shell_line;

/// With these, ssh asks nothing, and opens nothing but the one stream.
#[rustfmt::skip]
const OPTIONS: [&str; 9] = [
    "-Tax", "-oBatchMode=yes", "-oClearAllForwardings=yes", "-oPermitLocalCommand=no",
    "-oControlMaster=no", "-oRemoteCommand=none", "-oEscapeChar=none", "-oServerAliveInterval=30",
    "-oSendEnv=GIT_PROTOCOL",
];

impl Visit<'_> {
    pub(super) fn over_ssh(&self) -> Result<Order, Failure> {
        let (porter, address) = (self.porter, self.remote.address());
        let line = self.ssh_line()?;
        let ssh = |more: &[&str]| -> io::Result<Command> {
            let mut ssh = settings::command(porter, "sh")?;
            ssh.args(["-c", &format!("{line} \"$@\""), "ssh"])
                .args(OPTIONS)
                .args(more);
            ssh.args(
                address
                    .port
                    .iter()
                    .flat_map(|it| ["-p".into(), it.to_string()]),
            );
            ssh.arg(match &address.user {
                Some(user) => format!("{user}@{}", address.host),
                None => address.host.clone(),
            });
            Ok(ssh)
        };
        porter.check_ssh_settings()?;
        let resolved = Errand::begin(porter)?.run(&mut ssh(&["-G", "-v"])?, &[], LOGIN_LIMIT)?;
        for line in String::from_utf8_lossy(&resolved.errors).lines() {
            if let Some(file) = line.strip_prefix("debug1: Reading configuration data ") {
                porter.refuse_planted(Path::new(file.trim_end()))?;
            }
        }
        let resolved = resolved.text();
        let setting = |key: &str| {
            resolved
                .lines()
                .find_map(|it| it.strip_prefix(key)?.strip_prefix(' '))
        };
        let host = setting("hostname").unwrap_or(&address.host);
        self.check_host(
            host,
            setting("port").and_then(|it| it.parse().ok()).unwrap_or(22),
        )?;
        porter.check_line(setting("proxycommand").unwrap_or_default())?;
        let is_planted = |it| porter.could_be_planted(Path::new(it));
        let mut command = match setting("controlpath").is_some_and(is_planted) {
            true => ssh(&["-oControlPath=none"])?,
            false => ssh(&[])?,
        };
        let service = self.request.service;
        command.arg(format!("{} '{}'", service.program(), address.path));
        command.envs(
            self.request
                .is_version_2
                .then_some(("GIT_PROTOCOL", "version=2")),
        );
        let advice = try_it(&self.remote);
        let (child, mut input, mut output) = self.start(command, move |line| {
            let cause = if line.contains("Host key verification failed") {
                "the host's key is unknown or has changed"
            } else if line.contains("Permission denied (") {
                "the host took none of the user's keys. A locked key needs `ssh-add`, and oarlock needs SSH_AUTH_SOCK"
            } else {
                None?
            };
            Some(format!("{cause}. {advice}"))
        })?;
        let (relay_output, allows) = (self.output_relay()?, self.guard());
        in_thread(move || {
            relay_output(&mut output);
            Ok(())
        })?;
        let from_job = self.streams[0].try_clone()?;
        in_thread(move || {
            if service == Service::Push {
                match packets::read_updates(&from_job) {
                    Ok((updates, bytes)) if allows(Ok(updates.clone())) => {
                        input.write_all(&bytes)?
                    }
                    // git gives up without a word when a hook refuses.
                    Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
                        allows(Err(error));
                        return Ok(());
                    }
                    _ => return Ok(()),
                }
            }
            relay(from_job, input)
        })?;
        self.attend(child, host)
    }

    /// Gives the shell text by which the person's own git would start ssh.
    fn ssh_line(&self) -> io::Result<String> {
        let porter = self.porter;
        let set = settings::read(porter)?
            .into_iter()
            .rfind(|it| it.0 == "core.sshcommand");
        let line = (porter.variable("GIT_SSH_COMMAND").map(String::from))
            .or(set.map(|it| it.1))
            .or(porter.variable("GIT_SSH").map(|it| shell_line(&[it])));
        match line {
            Some(line) => porter.check_line(&line).map(|()| line),
            None => Ok(shell_line(&[porter
                .command("ssh")?
                .get_program()
                .to_string_lossy()])),
        }
    }
}
