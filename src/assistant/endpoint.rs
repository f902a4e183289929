//! Which server and model are asked, and keeping their key from commands.

use std::net::IpAddr;

use ureq::http::Uri;

use super::AskError;
use crate::config::{Config, ErasedVariables, Key, variable};
use crate::engine::Engine;
use crate::os::{self, Access};
use crate::store::mask::{MASK, secret_parts};

const URL_VARIABLE: &str = "OARLOCK_BASE_URL";
const MODEL_VARIABLE: &str = "OARLOCK_MODEL";
const KEY_VARIABLE: &str = "OARLOCK_API_KEY";

pub(crate) struct Endpoint {
    pub(super) url: Uri,
    pub(super) model: String,
    pub(super) key: Option<Key>,
    /// This list leaves out a stand-in such as `none`, which would match ordinary text.
    secrets: Vec<Key>,
}

impl Endpoint {
    /// Reads the environment, which wins over `config`, and then erases the key from it.
    /// Call it before any thread starts.
    pub fn take(config: &mut Config) -> Result<Self, AskError> {
        let ask = &config.ask;
        let setting =
            |name, written: &Option<String>| variable(name).or(non_blank(written.as_deref()));
        let (base, model) = match (
            setting(URL_VARIABLE, &ask.base_url),
            setting(MODEL_VARIABLE, &ask.model),
        ) {
            (Some(base), Some(model)) => (base, model),
            (base, model) => {
                let missing = [(base, URL_VARIABLE), (model, MODEL_VARIABLE)];
                let missing = missing.iter().filter(|(value, _)| value.is_none());
                return Err(AskError::Unset {
                    missing: missing.map(|it| it.1).collect::<Vec<_>>().join(" and "),
                    file: config.file(),
                });
            }
        };
        let keys = [
            variable(KEY_VARIABLE),
            ask.api_key_env.as_deref().and_then(variable),
            non_blank(ask.api_key.as_ref().map(|key| key.0.as_str())),
        ];
        let key = keys.iter().flatten().next().cloned();
        match &key {
            None if ask.api_key_env.is_some() => return Err(AskError::KeyVariableUnset),
            Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                return Err(AskError::BadKey);
            }
            _ => {}
        }

        let secrets = keys.iter().flatten();
        let secrets = secrets.flat_map(|key| secret_parts(key, true)).map(Key);
        let names = ask.api_key_env.iter().cloned();
        let erased = ErasedVariables {
            names: names.chain([KEY_VARIABLE.to_owned()]).collect(),
            secrets: secrets.collect(),
        };
        os::erase_variables(|name, value| erased.covers(name, value));
        if key.is_some() {
            os::forbid_inspection();
        }
        let secrets = erased.secrets.clone();
        config.environment.erased = erased;
        Ok(Self {
            url: completions_url(&base).ok_or(AskError::BadUrl)?,
            model,
            key: key.map(Key),
            secrets,
        })
    }

    pub(super) fn mask(&self, text: &str) -> String {
        let secrets = self.secrets.iter();
        secrets.fold(text.to_owned(), |text, key| text.replace(&key.0, MASK))
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = String> {
        self.secrets.iter().map(|key| key.0.clone())
    }

    pub(super) fn is_loopback(&self) -> bool {
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }
}

/// Refuses if the key is written in a file that commands can read.
pub(super) fn require_hidden_key_file(engine: &Engine) -> Result<(), AskError> {
    let Some(file) = &engine.config().ask.key_file else {
        return Ok(());
    };
    match engine.sandbox() {
        Some(sandbox) if sandbox.is_working && sandbox.layout.access(file) == Access::Hidden => {
            Ok(())
        }
        _ => Err(AskError::KeyExposed(file.clone())),
    }
}

fn non_blank(text: Option<&str>) -> Option<String> {
    Some(text?.trim().to_owned()).filter(|text| !text.is_empty())
}

fn completions_url(base: &str) -> Option<Uri> {
    const PATH: &str = "/chat/completions";
    let base: Uri = base.parse().ok()?;
    let scheme = base
        .scheme_str()
        .filter(|it| matches!(*it, "http" | "https"))?;
    let authority = base.authority().filter(|it| !it.as_str().contains('@'))?;
    let path = base.path().trim_end_matches('/').trim_end_matches(PATH);
    let query = base.query().map(|it| format!("?{it}")).unwrap_or_default();
    format!("{scheme}://{authority}{path}{PATH}{query}")
        .parse()
        .ok()
}
