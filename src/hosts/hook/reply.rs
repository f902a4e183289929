//! What a hook tells its host, in each host's words.

use serde_json::{Map, Value, json};

use super::{Host, ShellCall};

pub enum HookReply {
    /// The host decides, as it would without the hook.
    Pass {
        rewritten: Option<String>,
    },
    /// Only a host that can ask gets this reply.
    Ask {
        reason: String,
        rewritten: Option<String>,
    },
    Deny(String),
    /// The tool is oarlock's own, which asks for itself.
    Allow,
}

impl HookReply {
    /// Gives the text for standard output. A rewrite needs the `call` that it rewrites.
    pub fn text(self, host: Host, call: Option<ShellCall>) -> String {
        let (decision, rewritten) = match self {
            Self::Pass { rewritten } => (None, rewritten),
            Self::Ask { reason, rewritten } => (Some(("ask", reason)), rewritten),
            Self::Allow => (Some(("allow", "oarlock asks for itself".into())), None),
            Self::Deny(reason) => (Some(("deny", reason)), None),
        };
        let arguments = rewritten.zip(call).map(|(command, mut call)| {
            call.arguments["command"] = command.into();
            call.arguments
        });
        let fields = match host {
            Host::Gemini => as_gemini(decision, arguments),
            Host::Cursor => as_cursor(decision, arguments),
            _ => as_claude(host, decision, arguments),
        };
        // Cursor can be set to take silence for a failure.
        if fields.is_empty() && host != Host::Cursor {
            return String::new();
        }
        format!("{}\n", Value::Object(fields))
    }
}

type Decision = Option<(&'static str, String)>;
type Fields = Map<String, Value>;

fn as_claude(host: Host, decision: Decision, arguments: Option<Value>) -> Fields {
    if decision.is_none() && arguments.is_none() {
        return Fields::new();
    }
    let mut output = json!({"hookEventName": "PreToolUse"});
    if let Some((decision, reason)) = decision {
        output["permissionDecision"] = decision.into();
        output["permissionDecisionReason"] = reason.into();
    } else if host == Host::Codex {
        // The host takes a rewrite only with this field, and still applies its own sandbox and
        // prompts.
        output["permissionDecision"] = "allow".into();
    }
    if let Some(arguments) = arguments {
        output["updatedInput"] = arguments;
    }
    Fields::from_iter([("hookSpecificOutput".into(), output)])
}

fn as_gemini(decision: Decision, arguments: Option<Value>) -> Fields {
    let mut fields = Fields::new();
    if let Some((decision, reason)) = decision {
        fields.insert("decision".into(), decision.into());
        fields.insert("reason".into(), reason.into());
    }
    if let Some(arguments) = arguments {
        let output = json!({"hookEventName": "BeforeTool", "tool_input": arguments});
        fields.insert("hookSpecificOutput".into(), output);
    }
    fields
}

fn as_cursor(decision: Decision, arguments: Option<Value>) -> Fields {
    let mut fields = Fields::new();
    if let Some((decision, reason)) = decision {
        fields.insert("permission".into(), decision.into());
        fields.insert("user_message".into(), reason.as_str().into());
        fields.insert("agent_message".into(), reason.into());
    } else if arguments.is_some() {
        // The host drops a rewrite that comes with no permission.
        fields.insert("permission".into(), "allow".into());
    }
    fields.extend(arguments.map(|arguments| ("updated_input".into(), arguments)));
    fields
}
