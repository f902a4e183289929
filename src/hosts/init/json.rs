//! Edits to a JSON settings file that leave its comments and layout as they are.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::document::Edit;
use super::error::FileProblem;
use super::launch::{LaunchCommand, NAME};
use crate::config::JSON_SYNTAX;

/// This says where a host lists the hooks that run before a tool, and what ours looks like there.
pub(super) struct HookList {
    pub event: &'static str,
    /// This is the `matcher` of a group of handlers. Without it, handlers stand in the list itself.
    pub group: Option<String>,
    /// A handler has these fields besides `command`.
    pub fields: Value,
    /// The file must state this `version`.
    pub version: Option<u32>,
}

/// Sets the fields of `entry` in our server under `key`, and those of `defaults` that it lacks. Fields
/// that the user added stay.
pub(super) fn add_server(
    text: &str,
    key: &str,
    entry: &Value,
    defaults: &Value,
    launch: &LaunchCommand,
) -> Result<String, FileProblem> {
    edit(text, |top| {
        let servers = object_at(top, key)?;
        if member(&servers, NAME)?.is_none() {
            servers.append(NAME, input(entry));
        }
        let server = member(&servers, NAME)?.and_then(|server| our_server(&server, launch));
        let server = server.ok_or(FileProblem::ForeignServer)?;
        let fields = |of: &Value| of.as_object().cloned().unwrap_or_default();
        let mut defaults = fields(defaults);
        defaults.retain(|name, _| server.get(name).is_none());
        for (name, value) in fields(entry).iter().chain(&defaults) {
            set(&server, name, value);
        }
        Ok(())
    })
}

/// Gives the `timeout` of our server under `key`, if there is such a server.
pub(super) fn server_timeout(text: &str, key: &str) -> Option<Option<f64>> {
    let top = CstRootNode::parse(text, &JSON_SYNTAX)
        .ok()?
        .to_serde_value()?;
    Some(top.get(key)?.get(NAME)?["timeout"].as_f64())
}

pub(super) fn remove_server(
    text: &str,
    key: &str,
    launch: &LaunchCommand,
) -> Result<String, FileProblem> {
    edit(text, |top| {
        if let Some(servers) = member(top, key)?.and_then(|node| node.as_object())
            && let Some(server) = member(&servers, NAME)?
            && our_server(&server, launch).is_some()
        {
            remove_and_prune(&server);
        }
        Ok(())
    })
}

pub(super) fn add_hook(
    text: &str,
    list: &HookList,
    command: &str,
    is_ours: impl Fn(&str) -> bool,
) -> Result<String, FileProblem> {
    edit(text, |top| {
        if let Some(version) = list.version.filter(|_| top.get("version").is_none()) {
            top.append("version", version.into());
        }
        let hooks = object_at(top, "hooks")?;
        let entries = match member(&hooks, list.event)? {
            Some(node) => {
                (node.as_array()).ok_or_else(|| wrong_type(&node, list.event, "a list"))?
            }
            None => hooks.array_value_or_set(list.event),
        };
        let mut handler = list.fields.clone();
        let mut outgrown = None;
        if let Some(old) = our_handlers(&entries, &is_ours).first() {
            if !is_outgrown(old, list) {
                set(old, "command", &command.into());
                return Ok(());
            }
            handler = old.to_serde_value().unwrap_or(handler);
            outgrown = Some(old.clone());
        }
        handler["command"] = command.into();
        entries.append(input(&match &list.group {
            Some(matcher) => json!({"matcher": matcher, "hooks": [handler]}),
            None => handler,
        }));
        if let Some(old) = outgrown {
            remove_and_prune(&old.into());
        }
        Ok(())
    })
}

/// Tells whether a handler's group matches only the first of the tools that it should. The group
/// may hold the user's handlers too, so ours has to move.
fn is_outgrown(handler: &CstObject, list: &HookList) -> bool {
    let first = list.group.as_deref().and_then(|it| it.split_once('|'));
    let group = CstNode::from(handler.clone())
        .ancestors()
        .find_map(|it| it.as_object());
    let matcher = group.and_then(|group| field(&group, "matcher"));
    first
        .zip(matcher)
        .is_some_and(|((first, _), matcher)| matcher == first)
}

pub(super) fn remove_hook(
    text: &str,
    list: &HookList,
    is_ours: impl Fn(&str) -> bool,
) -> Result<String, FileProblem> {
    edit(text, |top| {
        let hooks = member(top, "hooks")?.and_then(|node| node.as_object());
        let Some(entries) = hooks.and_then(|hooks| hooks.array_value(list.event)) else {
            return Ok(());
        };
        for handler in our_handlers(&entries, &is_ours) {
            remove_and_prune(&handler.into());
        }
        if let [only] = top.properties().as_slice()
            && list.version.is_some()
            && only.decoded_name().as_deref() == Some("version")
        {
            only.clone().remove();
        }
        Ok(())
    })
}

pub(super) fn edit_at(text: &str, keys: &[String], how: Edit<'_>) -> Result<String, FileProblem> {
    edit(text, |top| {
        let Some((last, above)) = keys.split_last() else {
            return Ok(());
        };
        let holder = (above.iter()).try_fold(top.clone(), |parent, key| object_at(&parent, key))?;
        let found = member(&holder, last)?;
        let list = || match &found {
            Some(node) => (node.as_array()).ok_or_else(|| wrong_type(node, last, "a list")),
            None => Ok(holder.array_value_or_set(last)),
        };
        match how {
            Edit::Set(value) => set(&holder, last, value),
            Edit::Unset => holder.get(last).into_iter().for_each(|it| it.remove()),
            Edit::Add(item) => drop(list()?.append(input(item))),
            Edit::Drop(item) => {
                let mut items = list()?.elements().into_iter();
                let ours = items.rfind(|it| it.to_serde_value().as_ref() == Some(item));
                ours.into_iter().for_each(CstNode::remove);
            }
        }
        Ok(())
    })
}

pub(super) fn read(text: &str) -> Result<Value, FileProblem> {
    let value = parse(text)?.to_serde_value();
    Ok(value.unwrap_or(json!({})))
}

/// Refuses comments or trailing commas for a host that would pass over the whole file for them.
pub(super) fn check_dialect(text: &str, comments: bool, commas: bool) -> Result<(), FileProblem> {
    parse(text)?;
    let syntax = ParseOptions {
        allow_comments: comments,
        allow_trailing_commas: commas,
        ..JSON_SYNTAX
    };
    // The tree that is edited takes comments whatever the options say.
    let strict = jsonc_parser::parse_to_ast(text, &Default::default(), &syntax);
    strict.map(drop).map_err(|error| FileProblem::Broken {
        line: error.line_display(),
        cause: format!(
            "{} here, since the host reads no file that has one",
            error.kind()
        ),
    })
}

fn parse(text: &str) -> Result<CstRootNode, FileProblem> {
    let root = CstRootNode::parse(text, &JSON_SYNTAX).map_err(|error| FileProblem::Broken {
        line: error.line_display(),
        cause: error.kind().to_string(),
    })?;
    if let Some(value) = root.value().filter(|value| value.as_object().is_none()) {
        return Err(FileProblem::after(
            &text_before(&value),
            "the file must hold one object",
        ));
    }
    Ok(root)
}

fn edit(
    text: &str,
    change: impl FnOnce(&CstObject) -> Result<(), FileProblem>,
) -> Result<String, FileProblem> {
    let root = parse(text)?;
    let top = root.object_value_or_set();
    let before = root.to_string();
    change(&top)?;
    let after = root.to_string();
    Ok(if after == before { text.into() } else { after })
}

/// A repeated key is refused: a host reads the last one, and an edit would find the first.
fn member(object: &CstObject, name: &str) -> Result<Option<CstNode>, FileProblem> {
    let properties = object.properties().into_iter();
    let mut named = properties.filter(|it| it.decoded_name().as_deref() == Some(name));
    let first = named.next();
    match named.next() {
        Some(second) => Err(wrong_type(&second.into(), name, "given only once")),
        None => Ok(first.and_then(|property| property.value())),
    }
}

fn object_at(parent: &CstObject, name: &str) -> Result<CstObject, FileProblem> {
    match member(parent, name)? {
        Some(node) => (node.as_object()).ok_or_else(|| wrong_type(&node, name, "an object")),
        None => Ok(parent.object_value_or_set(name)),
    }
}

fn wrong_type(node: &CstNode, name: &str, expected: &str) -> FileProblem {
    FileProblem::after(&text_before(node), format!("`{name}` must be {expected}"))
}

/// Gives the text before `node` in no particular order, since it only serves to count lines.
fn text_before(node: &CstNode) -> String {
    let line = std::iter::once(node.clone()).chain(node.ancestors().map(CstNode::from));
    line.flat_map(|node| node.previous_siblings().collect::<Vec<_>>())
        .map(|sibling| sibling.to_string())
        .collect()
}

fn field(object: &CstObject, name: &str) -> Option<Value> {
    object.get(name)?.value()?.to_serde_value()
}

fn set(object: &CstObject, name: &str, value: &Value) {
    match object.get(name) {
        Some(_) if field(object, name).as_ref() == Some(value) => {}
        Some(property) => property.set_value(input(value)),
        None => drop(object.append(name, input(value))),
    }
}

fn our_server(node: &CstNode, launch: &LaunchCommand) -> Option<CstObject> {
    let server = node.as_object()?;
    let command = field(&server, "command")?;
    let program = command.get(0).unwrap_or(&command).as_str()?;
    launch.is_program(program).then_some(server)
}

fn our_handlers(entries: &CstArray, is_ours: &impl Fn(&str) -> bool) -> Vec<CstObject> {
    let objects = |list: &CstArray| -> Vec<CstObject> {
        (list.elements().iter().filter_map(CstNode::as_object)).collect()
    };
    (objects(entries).into_iter())
        .flat_map(|entry| match entry.array_value("hooks") {
            Some(group) => objects(&group),
            None => vec![entry],
        })
        .filter(|handler| {
            field(handler, "command").is_some_and(|it| it.as_str().is_some_and(is_ours))
        })
        .collect()
}

/// Removes a value, and then each list or object that was there only to hold it.
fn remove_and_prune(value: &CstNode) {
    let item = match value.parent().filter(|parent| parent.is_object_prop()) {
        Some(property) => property.into(),
        None => value.clone(),
    };
    let Some(holder) = item.parent() else { return };
    item.remove();
    let is_unused = holder.children().iter().all(|child| {
        let name = child.as_object_prop().and_then(|it| it.decoded_name());
        child.is_token()
            || child.is_whitespace()
            || child.is_newline()
            || name.as_deref() == Some("matcher")
    });
    if is_unused && holder.parent().is_some_and(|parent| !parent.is_root()) {
        remove_and_prune(&holder.into());
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => (*truth).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(name, it)| (name.clone(), input(it)));
            CstInputValue::Object(fields.collect())
        }
    }
}
