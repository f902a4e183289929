//! The porter's side: the person's own program, with arguments that are built here.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::settings::Settings;
use super::{Answer, GPG, LONGEST_OBJECT, Request, SSH, Task, keyring, payload, replaces};
use crate::gateway::Need;
use crate::gateway::logins::errand::{Errand, Ran, receive_bytes};
use crate::gateway::logins::{Porter, wire};
use crate::sandbox::Grant;
use crate::syntax::shell_line;

/// This leaves time to touch a hardware key, or to answer a password manager.
const LIMIT: Duration = Duration::from_secs(45);

pub fn serve(porter: &mut Porter, request: serde_json::Value) -> io::Result<()> {
    let request: Request = serde_json::from_value(request)?;
    let what = match request.task {
        Task::GpgSign { .. } | Task::SshSign { .. } => "signing",
        _ => "checking a signature",
    };
    let answer = answer(porter, request).unwrap_or_else(|error| {
        porter.withhold(what, &error.to_string());
        Answer::Refused(error.to_string())
    });
    wire::write(&porter.job, &answer)
}

fn answer(porter: &Porter, request: Request) -> io::Result<Answer> {
    let mut object = Vec::new();
    receive_bytes(&porter.job, &mut object, LONGEST_OBJECT)?;
    if let Task::GpgSign { keyring: named, .. } | Task::GpgVerify { keyring: named, .. } =
        &request.task
    {
        let own = keyring(|name| porter.variable(name).map(Into::into));
        // The settings in a keyring's directory can name programs.
        if own.as_ref() != Some(named) || porter.could_be_planted(named) {
            return Ok(Answer::NotThePersons);
        }
    }
    let errand = Errand::begin(porter)?;
    let settings = Settings::read(porter, &errand, request.git_directory.as_deref())?;
    let signer = Signer {
        porter,
        errand,
        settings,
        object,
    };
    match request.task {
        Task::GpgSign { key, .. } => signer.sign_by_gpg(&key),
        Task::GpgVerify { signature, .. } => signer.verify_by_gpg(&signature),
        Task::SshSign { key_file, public } => signer.sign_by_ssh(key_file, public),
        Task::SshVerify {
            signers,
            signature,
            principal,
            time,
        } => signer.verify_by_ssh(&signers, &signature, principal, time),
    }
}

struct Signer<'a> {
    porter: &'a Porter,
    errand: Errand,
    settings: Settings,
    object: Vec<u8>,
}

impl Signer<'_> {
    /// Gives the person's program, and whether it is the usual one, whose options are known.
    fn program(&self, usual: &str) -> io::Result<(Command, bool)> {
        let program = self
            .settings
            .path(|key| replaces(key, usual))
            .unwrap_or(usual.into());
        let is_usual = program.ends_with(usual) || program.ends_with("gpg2");
        let mut command = self.porter.command(&program.to_string_lossy())?;
        // A prompt would be drawn over the agent's host, where nobody can answer it.
        command
            .env_remove("GPG_TTY")
            .env("SSH_ASKPASS_REQUIRE", "never");
        if is_usual && usual == GPG {
            command.args([
                "--batch",
                "--no-tty",
                "--pinentry-mode=error",
                "--no-auto-key-retrieve",
            ]);
        }
        Ok((command, is_usual))
    }

    fn run(&self, command: &mut Command) -> io::Result<Ran> {
        self.errand.run(command, &self.object, LIMIT)
    }

    /// Gives the refusal, if the object may not be signed with the key of this fingerprint.
    fn refusal(&self, fingerprint: &str, owner: &str) -> io::Result<Option<Answer>> {
        let kind = payload::kind_of(&self.object).ok_or(io::Error::other(
            "only commits and tags are signed with the user's key",
        ))?;
        let grant = Grant::Sign(fingerprint.into());
        let act = format!("sign commits and tags with your key {fingerprint} ({owner})");
        if self.porter.obtain(Need::of(grant.clone(), act)).is_err() {
            return Ok(Some(Answer::Refused(format!("{grant} is not approved"))));
        }
        self.porter.log_use(&format!("{grant}, for a {kind}"));
        Ok(None)
    }

    fn sign_by_gpg(&self, named: &str) -> io::Result<Answer> {
        let (mut list, _) = self.program(GPG)?;
        let listed = self.run(list.args(["--with-colons", "--list-secret-keys", "--", named]))?;
        let (fingerprints, owner) = first_signing_key(&listed.text());
        let Some(primary) = fingerprints.first() else {
            return Err(io::Error::other(format!(
                "the user has no gpg key that can sign for {named:?}. They must set user.signingKey \
                 to one from `gpg --list-secret-keys`"
            )));
        };
        if let Some(refusal) = self.refusal(primary, &owner)? {
            return Ok(refusal);
        }
        // A closing `!` asks for one particular subkey.
        let exact = named
            .strip_suffix('!')
            .map(|it| it.trim_start_matches("0x").to_uppercase());
        let exact = exact.and_then(|id| fingerprints.iter().find(|it| it.ends_with(&id)));
        let key = exact.map_or(primary.clone(), |it| format!("{it}!"));
        let ran = self.run(self.program(GPG)?.0.args(["--status-fd=2", "-bsau", &key]))?;
        if ran.code != 0 {
            return Err(io::Error::other(format!(
                "the gpg key is locked or out of reach ({}). The user must unlock it in a terminal, \
                 with `echo | gpg --clearsign -u {key}`",
                last_words(&ran)
            )));
        }
        Ok(Answer::Ran(ran))
    }

    fn verify_by_gpg(&self, signature: &str) -> io::Result<Answer> {
        if !signature.starts_with("-----BEGIN PGP SIGNATURE-----") {
            return Ok(Answer::NotThePersons);
        }
        let (mut gpg, _) = self.program(GPG)?;
        gpg.args(["--keyid-format=long", "--status-fd=1", "--verify"]);
        gpg.arg(self.errand.write("signature", signature)?).arg("-");
        self.run(&mut gpg).map(Answer::Ran)
    }

    fn sign_by_ssh(&self, named: PathBuf, public: Option<String>) -> io::Result<Answer> {
        // git puts a key that is given as text into a temporary file, and its other half is in an agent.
        let is_in_agent = self.porter.could_be_planted(&named);
        let key_file = match public.filter(|_| is_in_agent) {
            Some(public) => self.errand.write("key.pub", public)?,
            None if is_in_agent => return Ok(Answer::NotThePersons),
            None => named,
        };
        let listed = self
            .run(self.porter.command(SSH)?.arg("-lf").arg(&key_file))?
            .text();
        let mut words = listed
            .lines()
            .next()
            .unwrap_or_default()
            .splitn(3, ' ')
            .skip(1);
        let Some((fingerprint, comment)) = words.next().zip(words.next()) else {
            return Err(io::Error::other(
                "user.signingKey names no ssh key. The user must set it to one of theirs",
            ));
        };
        let (mut program, is_usual) = self.program(SSH)?;
        // The job wrote the comment of a key that it gave as text.
        let mut owner = if is_in_agent { "ssh" } else { comment }.to_owned();
        if is_in_agent && is_usual {
            let held = self.run(self.porter.command("ssh-add")?.arg("-l"))?.text();
            let found = held.lines().find_map(|it| it.split_once(fingerprint));
            owner = found.map(|it| it.1.trim().to_owned()).ok_or(io::Error::other(format!(
                "no ssh agent holds the key {fingerprint}. The user must add it with `ssh-add`, and \
                 start oarlock with SSH_AUTH_SOCK set"
            )))?;
        }
        if let Some(refusal) = self.refusal(fingerprint, &owner)? {
            return Ok(refusal);
        }
        program
            .args(["-Y", "sign", "-n", "git", "-f"])
            .arg(&key_file);
        program.arg(self.errand.write("object", &self.object)?);
        let ran = self.errand.run(&mut program, &[], LIMIT)?;
        if ran.code != 0 {
            let file = key_file.to_string_lossy();
            let file = Some(file.trim_end_matches(".pub")).filter(|_| !is_in_agent);
            return Err(io::Error::other(format!(
                "the ssh key {fingerprint} is locked or out of reach. The user must unlock it in a \
                 terminal, with `{}`, and start oarlock with SSH_AUTH_SOCK set",
                shell_line(&Vec::from_iter(["ssh-add"].into_iter().chain(file)))
            )));
        }
        let signature = self.errand.path("object.sig");
        let mut check = self.porter.command(SSH)?;
        check
            .args(["-Y", "check-novalidate", "-n", "git", "-s"])
            .arg(&signature);
        if !self.run(&mut check)?.text().contains(fingerprint) {
            return Err(io::Error::other(format!(
                "the signature is not by {fingerprint}. The user must check user.signingKey"
            )));
        }
        Ok(Answer::Ran(Ran {
            output: fs::read(signature)?,
            ..Ran::default()
        }))
    }

    fn verify_by_ssh(
        &self,
        signers: &Path,
        signature: &str,
        principal: Option<String>,
        time: Option<String>,
    ) -> io::Result<Answer> {
        let own = self
            .settings
            .path(|key| key == "gpg.ssh.allowedsignersfile");
        if own.as_deref() != Some(signers) || self.porter.could_be_planted(signers) {
            return Ok(Answer::NotThePersons);
        }
        let (mut program, _) = self.program(SSH)?;
        match &principal {
            Some(principal) => program.args(["-Y", "verify", "-n", "git", "-I", principal]),
            None => program.args(["-Y", "find-principals"]),
        };
        program
            .arg("-f")
            .arg(signers)
            .arg("-s")
            .arg(self.errand.write("signature", signature)?);
        program.args(time.map(|it| format!("-Overify-time={it}")));
        // git leaves this out when the file is hidden from it.
        let revoked = self.settings.path(|key| key == "gpg.ssh.revocationfile");
        if let Some(revoked) = revoked.filter(|it| it.exists() && principal.is_some()) {
            program.arg("-r").arg(revoked);
        }
        self.run(&mut program).map(Answer::Ran)
    }
}

/// Gives the fingerprints, the primary one first, and the owner of the first key in gpg's list that can sign.
fn first_signing_key(listed: &str) -> (Vec<String>, String) {
    let records = listed.lines().map(|line| Vec::from_iter(line.split(':')));
    let can_sign = |it: &[&str]| it[0] == "sec" && it.get(11).is_some_and(|it| it.contains('S'));
    let records = records.skip_while(|it| !can_sign(it)).skip(1);
    let records = Vec::from_iter(records.take_while(|it| it[0] != "sec"));
    let values = |kind: &str| {
        let of_kind = records.iter().filter(|it| it[0] == kind);
        Vec::from_iter(of_kind.filter_map(|it| it.get(9).map(|it| (*it).to_owned())))
    };
    (
        values("fpr"),
        values("uid").into_iter().next().unwrap_or_default(),
    )
}

fn last_words(ran: &Ran) -> String {
    let errors = String::from_utf8_lossy(&ran.errors);
    let line = errors.lines().rfind(|it| !it.starts_with("[GNUPG:]"));
    line.and_then(|it| it.rsplit(": ").next())
        .unwrap_or("no reason given")
        .to_owned()
}
