//! The `grant` argument of a call or a step.

use serde_json::Value;

use super::arguments::{ArgumentError, Arguments, Parameter, ValueType};
use crate::engine::Grant;

const MOST_GRANTS: usize = 16;

pub(super) const GRANT: Parameter = Parameter {
    name: "grant",
    kind: ValueType::Texts,
    help: "Ask the user to lift a sandbox limit: read:PATH, write:PATH, socket:PATH, network, unconfined",
    guesses: &[
        "grants",
        "permissions",
        "sandbox",
        "sandbox_permissions",
        "with_escalated_permissions",
        "dangerouslyDisableSandbox",
    ],
};

/// Takes a list, one string, or a list as the text of its JSON, which some models send.
pub(super) fn read(arguments: &mut Arguments) -> Result<Vec<Grant>, ArgumentError> {
    let items = match arguments.value(&GRANT) {
        None => Vec::new(),
        Some(Value::Array(items)) => items,
        Some(Value::String(text)) => serde_json::from_str(&text).unwrap_or(vec![text.into()]),
        Some(other) => return Err(GRANT.wrong_type(&other)),
    };
    if items.len() > MOST_GRANTS {
        return Err(GRANT.invalid(format!(
            "takes at most {MOST_GRANTS} items; name a directory instead of its files"
        )));
    }
    let parse = |item: &Value| {
        let text = item.as_str().ok_or_else(|| GRANT.wrong_type(item))?;
        text.parse()
            .map_err(|error| GRANT.invalid(format!("is wrong: {error}")))
    };
    items.iter().filter(|item| *item != "").map(parse).collect()
}
