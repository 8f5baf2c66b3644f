// Hands OpenCode's tool calls to shellhook. Written by shellhook; an edit is lost at the next `shellhook sync`.
import { spawn } from "node:child_process"
import { fileURLToPath } from "node:url"

const LAUNCHER = fileURLToPath(new URL("../hooks/shellhook.sh", import.meta.url))
const TIMEOUT_MS = 30000

// Resolves to the hook's output. Anything but exit 0 rejects, which blocks a tool call.
function run(payload) {
  return new Promise((resolve, reject) => {
    const child = spawn("/bin/sh", [LAUNCHER, "opencode"], { timeout: TIMEOUT_MS, killSignal: "SIGKILL" })
    let output = ""
    let reason = ""
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text))
    child.stderr.setEncoding("utf8").on("data", (text) => (reason += text))
    child.on("error", reject)
    child.on("close", (status) =>
      status === 0 ? resolve(output) : reject(new Error(reason || "shellhook denied this call: its hook failed.")),
    )
    child.stdin.on("error", () => {}) // it stopped reading, and its exit status says why
    child.stdin.end(JSON.stringify(payload))
  })
}

export const Shellhook = async ({ directory }) => {
  const parents = new Map() // a subagent's session -> the one that started it
  const turns = new Map() // session -> the latest message of the person
  const briefings = new Map() // session -> what the model is told of the project in this turn

  // A subagent's event is sent as part of the conversation that started it.
  const send = (event, session, fields) => {
    let top = session
    while (parents.has(top)) top = parents.get(top)
    const ids = { session_id: top, agent_id: top === session ? "" : session, turn_id: turns.get(top) }
    return run({ hook_event_name: event, cwd: directory, project: directory, ...ids, ...fields })
  }
  // Sends an event that cannot deny anything. Resolves to the note for the model, which may be empty.
  const note = (event, session, fields) =>
    send(event, session, fields)
      .then((output) => (output ? JSON.parse(output).hookSpecificOutput.additionalContext : ""))
      .catch(() => "")
  const callFields = (input, args) => ({ tool_name: input.tool, tool_use_id: input.callID, tool_input: args ?? {} })

  return {
    event: async ({ event }) => {
      const session = event.properties?.info
      if (event.type === "session.created" && session?.parentID) parents.set(session.id, session.parentID)
      if (event.type === "session.idle" && !parents.has(event.properties?.sessionID)) {
        await note("Stop", event.properties.sessionID)
      }
    },
    "chat.message": async (input, output) => {
      turns.set(input.sessionID, output.message?.id)
      briefings.delete(input.sessionID)
      if (!parents.has(input.sessionID)) await note("UserPromptSubmit", input.sessionID)
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!briefings.has(sessionID)) briefings.set(sessionID, note("SessionStart", sessionID))
      const briefing = await briefings.get(sessionID)
      if (briefing && !output.system.includes(briefing)) output.system.push(briefing)
    },
    "tool.execute.before": async (input, output) => {
      await send("PreToolUse", input.sessionID, callFields(input, output.args))
    },
    "tool.execute.after": async (input, output) => {
      const told = await note("PostToolUse", input.sessionID, callFields(input, input.args))
      if (told && typeof output?.output === "string") output.output += `\n\n${told}`
      else if (told) output?.content?.push({ type: "text", text: told }) // an MCP tool's result
    },
  }
}
