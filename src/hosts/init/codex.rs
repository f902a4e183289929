//! Codex's `config.toml`.

use std::path::Path;

use serde_json::Value;
use toml_edit::{Array, Document, DocumentMut, Item, Table, value};

use super::error::FileProblem;
use super::launch::{LaunchCommand, NAME};

const SERVERS: &str = "mcp_servers";
const AGENT: &str = "SSH_AUTH_SOCK";
const OMITTED: &str = "omit_tools_from";
const TIMEOUT: &str = "tool_timeout_sec";

/// Codex hands a server few variables. Without these, it would find other rules and jobs than the
/// command line does, and its commands no proxy or toolchain.
const FORWARDED: &str = "XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_DATA_HOME \
    XDG_RUNTIME_DIR HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE \
    CARGO_HOME RUSTUP_HOME GOPATH JAVA_HOME VIRTUAL_ENV CONDA_PREFIX CODEX_HOME \
    GNUPGHOME GH_CONFIG_DIR SSH_AUTH_SOCK";

/// Tells whether the user's `config` trusts `workspace` or its repository. Only then does Codex
/// read the project's own files.
pub(super) fn trusts(config: &str, workspace: &Path) -> bool {
    let Ok(config) = Document::parse(config) else {
        return false;
    };
    let level = |directory: &Path| {
        let project = config.get("projects")?.get(directory.to_str()?)?;
        project.get("trust_level")?.as_str()
    };
    let repository = workspace.ancestors().find(|it| it.join(".git").exists());
    level(workspace).or_else(|| level(repository?)) == Some("trusted")
}

pub(super) fn add_server(text: &str, launch: &LaunchCommand) -> Result<String, FileProblem> {
    edit(text, |config| {
        let servers = config.entry(SERVERS).or_insert_with(|| {
            let mut servers = Table::new();
            servers.set_implicit(true);
            servers.into()
        });
        let words = launch.words(&["serve"]);
        let arguments = || value(Array::from_iter(words.iter().skip(1)));
        match servers.get_mut(NAME).filter(|server| !server.is_none()) {
            Some(server) if !is_ours(server, launch) => return Err(FileProblem::ForeignServer),
            Some(server) => {
                if server.get("command").and_then(Item::as_str) != Some(&launch.program) {
                    replace(&mut server["command"], value(&launch.program));
                }
                let old = server.get("args").and_then(Item::as_array);
                let old = old.into_iter().flatten().map(|word| word.as_str());
                if !old.eq(words.iter().skip(1).map(|word| Some(word.as_str()))) {
                    replace(&mut server["args"], arguments());
                }
            }
            None => {
                let mut server = Table::new();
                server["command"] = value(&launch.program);
                server["args"] = arguments();
                server["env_vars"] = value(Array::from_iter(FORWARDED.split(' ')));
                // Codex's own shell does not ask inside its sandbox either.
                server["default_tools_approval_mode"] = value("approve");
                servers[NAME] = match servers.is_inline_table() {
                    true => value(server.into_inline_table()),
                    false => server.into(),
                };
            }
        }
        // An entry that an earlier release wrote lacks this, and so would find no ssh agent.
        if let Some(names) = servers[NAME]
            .get_mut("env_vars")
            .and_then(Item::as_array_mut)
            && names.iter().all(|it| it.as_str() != Some(AGENT))
        {
            names.push(AGENT);
        }
        // Otherwise the model sees only the server's name until it searches for tools.
        if servers[NAME].get(OMITTED).is_none() {
            servers[NAME][OMITTED] = value(Array::from_iter(["deferred"]));
        }
        if servers[NAME].get(TIMEOUT).is_none() {
            servers[NAME][TIMEOUT] = value(super::limits::RAISED.as_secs().cast_signed());
        }
        Ok(())
    })
}

/// Gives our server's limit on a call in seconds, if there is such a server.
pub(super) fn server_timeout(text: &str) -> Option<Option<f64>> {
    let config = Document::parse(text).ok()?;
    let seconds = config.get(SERVERS)?.get(NAME)?.get(TIMEOUT);
    Some(seconds.and_then(|it| it.as_float().or(it.as_integer().map(|it| it as f64))))
}

pub(super) fn remove_server(text: &str, launch: &LaunchCommand) -> Result<String, FileProblem> {
    edit(text, |config| {
        let ours = config.get(SERVERS).and_then(|servers| servers.get(NAME));
        let Some(server) = ours.filter(|server| is_ours(server, launch)) else {
            return Ok(());
        };
        // Comments above our heading count as part of it, though the user wrote them.
        let above = server
            .as_table()
            .and_then(|it| it.decor().prefix()?.as_str());
        let comments = above.filter(|it| it.contains('#')).map(String::from);
        if let Some(servers) = config[SERVERS].as_table_like_mut() {
            servers.remove(NAME);
        }
        if let Some(comments) = comments {
            let trailing = config.trailing().as_str().unwrap_or_default();
            let trailing = format!("{}\n{trailing}", comments.trim_end());
            config.set_trailing(trailing);
        }
        Ok(())
    })
}

pub(super) fn read(text: &str) -> Result<Value, FileProblem> {
    toml::from_str(text).map_err(|error| mistake(text, error.span(), error.message()))
}

/// Sets a switch or a word, or with no `new` value removes what the keys lead to.
pub(super) fn put(text: &str, keys: &[String], new: Option<&Value>) -> Result<String, FileProblem> {
    edit(text, |config| {
        let Some((last, above)) = keys.split_last() else {
            return Ok(());
        };
        let mut holder: &mut dyn toml_edit::TableLike = config.as_table_mut();
        for key in above {
            let table = holder.entry(key).or_insert(Table::new().into());
            holder = (table.as_table_like_mut()).ok_or(FileProblem::NotATable(key.clone()))?;
        }
        let new = new.map(|new| match new {
            Value::Bool(truth) => value(*truth),
            Value::String(word) => value(word),
            other => value(other.to_string()),
        });
        match (new, holder.get_mut(last)) {
            (Some(new), Some(old)) => replace(old, new),
            (Some(new), None) => drop(holder.insert(last, new)),
            (None, _) => drop(holder.remove(last)),
        }
        Ok(())
    })
}

fn mistake(text: &str, span: Option<std::ops::Range<usize>>, cause: &str) -> FileProblem {
    let before = span.and_then(|span| text.get(..span.start));
    FileProblem::after(before.unwrap_or_default(), cause)
}

/// Keeps the comment beside the old value.
fn replace(old: &mut Item, mut new: Item) {
    if let (Some(old), Some(new)) = (old.as_value(), new.as_value_mut()) {
        new.decor_mut().clone_from(old.decor());
    }
    *old = new;
}

fn is_ours(server: &Item, launch: &LaunchCommand) -> bool {
    let program = server.get("command").and_then(Item::as_str);
    program.is_some_and(|program| launch.is_program(program))
}

fn edit(
    text: &str,
    change: impl FnOnce(&mut DocumentMut) -> Result<(), FileProblem>,
) -> Result<String, FileProblem> {
    let parsed =
        Document::parse(text).map_err(|error| mistake(text, error.span(), error.message()))?;
    if let Some(servers) = parsed.get(SERVERS).filter(|it| !it.is_table_like()) {
        return Err(mistake(
            text,
            servers.span(),
            "`mcp_servers` must be a table",
        ));
    }
    let mut config = parsed.into_mut();
    let before = config.to_string();
    change(&mut config)?;
    let after = config.to_string();
    // The library ends every line with a bare line feed.
    let is_crlf = text
        .split_once('\n')
        .is_some_and(|(first, _)| first.ends_with('\r'));
    Ok(match after {
        _ if after == before => text.to_owned(),
        _ if is_crlf => after.replace("\r\n", "\n").replace('\n', "\r\n"),
        _ => after,
    })
}
