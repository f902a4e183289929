// @SIGNATURE@, version 1. Running it again replaces this file.
// Passes each call of OpenCode's shell tool through oarlock's hook. Any failure denies the call.
import { execFile } from "node:child_process";

const [program, ...words] = @COMMAND@;

function consult(event, cwd) {
  return new Promise((answer, fail) => {
    const limits = { cwd, timeout: 60_000, maxBuffer: 16 << 20 };
    const hook = execFile(program, words, limits, (error, stdout, stderr) =>
      error ? fail(new Error(stderr.trim() || `oarlock's hook failed: ${error.message}`)) : answer(stdout),
    );
    // A hook that leaves without reading is reported by its exit status.
    hook.stdin.on("error", () => {});
    hook.stdin.end(JSON.stringify(event));
  });
}

async function guard(tool, session, args, directory) {
  if (tool !== "bash" && tool !== "shell") return;
  const event = {
    hook_event_name: "PreToolUse",
    session_id: session,
    tool_name: "Bash",
    tool_input: args,
    cwd: directory,
  };
  const reply = await consult(event, directory);
  const verdict = (reply.trim() && JSON.parse(reply).hookSpecificOutput) || {};
  // A plugin cannot ask, so whatever is not allowed is denied.
  if ((verdict.permissionDecision ?? "allow") !== "allow") {
    throw new Error(verdict.permissionDecisionReason ?? "oarlock denied this command");
  }
  if (verdict.updatedInput) args.command = verdict.updatedInput.command;
}

export const Oarlock = async ({ directory }) => ({
  "tool.execute.before": (input, output) => guard(input.tool, input.sessionID, output.args, directory),
});

// OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
export default {
  id: "oarlock",
  server: Oarlock,
  async setup(context) {
    await context.tool?.hook?.("execute.before", (call) =>
      guard(call.tool, call.sessionID, call.input, context.location.directory),
    );
  },
};
