"""The real Codex CLI, with the test in the part of its model."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from harness.host import Conversation, converse
from harness.machine import require_program
from harness.model import Json, ScriptedModel
from harness.scratch import Scratch

NAMESPACE = "mcp__oarlock"
SUBAGENT_TASK = "The subagent's task"

CONFIG = """\
model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
daemon_auto_start = false
daemon_updates = false
plugins = false
remote_plugin = false
unbounded_connection_retries = false

[model_providers.mock]
name = "mock"
base_url = "{model_url}/v1"
wire_api = "responses"

[projects.{workspace}]
trust_level = "trusted"
"""


class Codex:
    """One run of Codex, paused at a request to its model."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation

    @property
    def request(self) -> Json:
        return self._conversation.request

    def call(self, tool: str, **arguments: object) -> str:
        """Has the model call one of oarlock's tools, and returns what the model is then shown."""
        return self._use(arguments, namespace=NAMESPACE, name=tool)

    def shell(self, command: str, **arguments: object) -> str:
        """The same for the host's own shell tool."""
        usual = {"cmd": command, "login": False, "yield_time_ms": 30_000}
        return self._use(usual | arguments, name="exec_command")

    def finish(self) -> None:
        """Has the model end its turn, and checks that Codex exits cleanly."""
        text = {"type": "output_text", "text": "Done."}
        self._conversation.end_with(self._events(type="message", role="assistant", content=[text]))

    def delegate(self) -> None:
        """Starts a subagent, whose requests the test must answer aside."""
        self._use({"message": SUBAGENT_TASK}, namespace="multi_agent_v1", name="spawn_agent")

    def script(self, source: str) -> str:
        """Has a model in code mode run JavaScript that calls its tools."""
        return self._send(type="custom_tool_call", name="exec", input=source)

    def _use(self, arguments: Json, **tool: str) -> str:
        return self._send(type="function_call", arguments=json.dumps(arguments), **tool)

    def _send(self, **call: str) -> str:
        call_id = f"call_{self._conversation.turn}"
        request = self._conversation.answer(self._events(call_id=call_id, **call))
        (output,) = (
            item["output"]
            for item in request["input"]
            if item.get("type") == f"{call['type']}_output" and item["call_id"] == call_id
        )
        return output if isinstance(output, str) else "\n".join(part["text"] for part in output)

    def _events(self, **item: object) -> list[Json]:
        response = {"id": f"response_{self._conversation.turn}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]


def configure_codex(scratch: Scratch, model: ScriptedModel) -> None:
    """Writes the settings that a user has before `oarlock init`."""
    config = CONFIG.format(model_url=model.url, workspace=json.dumps(str(scratch.workspace)))
    scratch.write_home(".codex/config.toml", config)


@contextmanager
def run_codex(scratch: Scratch, model: ScriptedModel, *flags: str) -> Iterator[Codex]:
    argv = [str(require_program("codex")), "exec", "--strict-config", "--ephemeral", "--json"]
    with converse(scratch, model, [*argv, *flags, "go"], {}) as conversation:
        yield Codex(conversation)
