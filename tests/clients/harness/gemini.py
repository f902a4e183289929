"""The real Gemini CLI, with the test in the part of its model."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from harness.host import Conversation, converse
from harness.machine import optional_program
from harness.model import Json, ScriptedModel
from harness.scratch import Scratch

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
}


def _candidate(part: Json) -> list[Json]:
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


class Gemini:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation

    @property
    def offered(self) -> set[str]:
        groups = self._conversation.request["tools"]
        return {tool["name"] for group in groups for tool in group["functionDeclarations"]}

    def call(self, tool: str, **arguments: object) -> str:
        """Has the model call one of oarlock's tools, and returns what the model is then shown."""
        return self._use(f"mcp_oarlock_{tool}", arguments)

    def shell(self, command: str, **arguments: object) -> str:
        """The same for the host's own shell tool."""
        return self._use("run_shell_command", {"command": command} | arguments)

    def finish(self) -> None:
        self._conversation.end_with(_candidate({"text": "Done."}))

    def _use(self, name: str, arguments: Json) -> str:
        call = {"functionCall": {"name": name, "args": arguments}}
        request = self._conversation.answer(_candidate(call))
        parts = [part for content in request["contents"] for part in content["parts"]]
        responses = [part["functionResponse"] for part in parts if "functionResponse" in part]
        return "\n".join(map(str, responses[-1]["response"].values()))


@contextmanager
def run_gemini(scratch: Scratch, model: ScriptedModel, policy: str) -> Iterator[Gemini]:
    program = optional_program("gemini")
    scratch.write_home(".gemini/settings.json", json.dumps(SETTINGS))
    scratch.write_home(".gemini/policies/own.toml", policy)
    env = {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": "unused"}
    with converse(scratch, model, [program, "-m", "mock", "-p", "go"], env) as conversation:
        yield Gemini(conversation)
