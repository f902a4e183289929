"""Claude Code and OpenCode, with the test in the part of a model behind the Messages API."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from harness.host import Conversation, converse
from harness.machine import optional_program, require_program
from harness.model import Json, ScriptedModel
from harness.scratch import Scratch


def _message(block: Json, delta: Json, stop_reason: str) -> list[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{block.get('id')}", "type": "message", "role": "assistant"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]


DONE = _message({"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn")


class MessagesHost:
    def __init__(self, conversation: Conversation, server_prefix: str, shell_tool: str) -> None:
        self._conversation = conversation
        self._server_prefix = server_prefix
        self._shell_tool = shell_tool

    @property
    def offered(self) -> set[str]:
        """The tools whose schemas the model has been given."""
        tools = self._conversation.request["tools"]
        return {tool["name"] for tool in tools if not tool.get("defer_loading")}

    def delegate(self) -> None:
        """Starts a subagent of Claude Code, whose model the test then plays until `resume`."""
        task = {"description": "Go", "prompt": "go", "subagent_type": "general-purpose"}
        self._send("Agent", task | {"run_in_background": False})

    def resume(self) -> None:
        self._conversation.answer(DONE)

    def call(self, tool: str, **arguments: object) -> str:
        """Has the model call one of oarlock's tools, and returns what the model is then shown."""
        return self.use(self._server_prefix + tool, arguments)

    def shell(self, command: str, **arguments: object) -> str:
        """The same for the host's own shell tool."""
        return self.use(self._shell_tool, {"command": command, "description": "Go"} | arguments)

    def finish(self) -> None:
        self._conversation.end_with(DONE)

    def _send(self, name: str, arguments: Json) -> str:
        use_id = f"toolu_{self._conversation.turn}"
        block = {"type": "tool_use", "id": use_id, "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        self._conversation.answer(_message(block, delta, "tool_use"))
        return use_id

    def use(self, name: str, arguments: Json) -> str:
        use_id = self._send(name, arguments)
        request = self._conversation.request
        (shown,) = (
            part["content"]
            for message in request["messages"]
            if isinstance(message["content"], list)
            for part in message["content"]
            if part.get("tool_use_id") == use_id
        )
        return shown if isinstance(shown, str) else "\n".join(part["text"] for part in shown)


def _answer_chores(model: ScriptedModel) -> None:
    """A request without tools is for a title or the like."""
    model.answer_aside = lambda request: None if request.get("tools") else DONE


@contextmanager
def run_claude(
    scratch: Scratch, model: ScriptedModel, permissions: Json | None, *flags: str
) -> Iterator[MessagesHost]:
    """Without `permissions`, it has only the settings in its files."""
    given = {"permissions": permissions, "enableAllProjectMcpServers": True}
    settings = {} if permissions is None else given
    env = {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "unused",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "SHELL": "/bin/bash",
    }
    argv = [str(require_program("claude")), "--settings", json.dumps(settings)]
    argv += [*flags, "--permission-mode", "default", "--print", "go"]
    _answer_chores(model)
    with converse(scratch, model, argv, env) as conversation:
        yield MessagesHost(conversation, "mcp__oarlock__", "Bash")


@contextmanager
def run_opencode(
    scratch: Scratch, model: ScriptedModel, bash: Json | None, is_second: bool = False
) -> Iterator[MessagesHost]:
    config = {
        "autoupdate": False,
        "share": "disabled",
        "model": "anthropic/mock",
        "provider": {
            "anthropic": {
                "options": {"baseURL": f"{model.url}/v1", "apiKey": "unused"},
                "models": {"mock": {}},
            }
        },
        "permission": {} if bash is None else {"bash": bash},
        "experimental": {"continue_loop_on_deny": True},
    }
    env = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        # It tries to install its plugin library beside every plugin.
        "npm_config_offline": "true",
        "SHELL": "/bin/bash",
    }
    _answer_chores(model)
    # OpenCode 2 would otherwise leave a service running.
    program, *flags = ["opencode2", "--standalone"] if is_second else ["opencode"]
    argv = [str(optional_program(program)), "run", *flags, "go"]
    with converse(scratch, model, argv, env) as conversation:
        yield MessagesHost(conversation, "oarlock_", "shell" if is_second else "bash")
