//! The `grant` argument of a call or a step.

use super::arguments::{ArgumentError, Arguments, Parameter, ValueType};
use crate::engine::Grant;

const MOST_GRANTS: usize = 16;

pub(super) const GRANT: Parameter = Parameter {
    name: "grant",
    kind: ValueType::Texts,
    help: "Ask the user to lift a sandbox limit: read:PATH, write:PATH, socket:PATH, host:NAME, network, unconfined",
    guesses: &[
        "grants",
        "permissions",
        "sandbox",
        "sandbox_permissions",
        "with_escalated_permissions",
        "dangerouslyDisableSandbox",
    ],
};

pub(super) fn read(arguments: &mut Arguments) -> Result<Vec<Grant>, ArgumentError> {
    let items = arguments.texts(&GRANT)?;
    if items.len() > MOST_GRANTS {
        return Err(GRANT.invalid(format!(
            "takes at most {MOST_GRANTS} items; name a directory instead of its files"
        )));
    }
    let parse = |text: &String| {
        text.parse()
            .map_err(|error| GRANT.invalid(format!("is wrong: {error}")))
    };
    items.iter().map(parse).collect()
}
