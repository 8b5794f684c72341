import type { Fields, Outcome } from '../entry.js'
import { fieldsOf, firstText, namesIn } from '../entry.js'
import type { Reading } from '../reading.js'
import { flaggedOutcome } from '../reading.js'
import { reportUnknownEvent } from './session.js'

// Codex's events. Most repeat an item of the conversation, but a tool that a script ran shows only here.

/** These hold no act, or repeat a call that is an item too. */
const WITHOUT_ACTS = namesIn(`
  user_message agent_message agent_reasoning agent_reasoning_raw_content reasoning task_started
  task_complete turn_started turn_complete turn_aborted turn_diff token_count context_compacted
  context_compaction error warning stream_error thread_settings_applied thread_goal_updated
  thread_name_updated thread_rolled_back entered_review_mode exited_review_mode undo_completed
  plan plan_update todo_list session_configured hook_prompt sub_agent_activity item_started
  item_updated web_search_end web_search image_generation_end image_generation extension
  view_image_tool_call image_view guardian_assessment collab_agent_tool_call
  collab_agent_spawn_end collab_agent_interaction_end collab_waiting_end collab_close_end
  collab_resume_end exec_command_begin patch_apply_begin mcp_tool_call_begin web_search_begin
`)

/** The same kind is written as `CommandExecution`, `command_execution` or `item.completed`. */
const inSnakeCase = (type: unknown): string =>
  String(type)
    .replace(/\B(?=[A-Z])|\./g, '_')
    .toLowerCase()

function outcomeOf(event: Fields): Outcome | undefined {
  const flagged = flaggedOutcome(event)
  return event.exit_code && flagged !== 'denied' ? 'unclear' : flagged
}

function readMcpCall(id: unknown, event: Fields, reading: Reading): void {
  const { server, tool, arguments: args } = fieldsOf(event.invocation ?? event)
  const { Ok = event.result, Err = event.error } = fieldsOf(event.result)
  const name = `mcp__${String(server)}__${String(tool)}`
  reading.wholeCall(id, name, args ?? {}, Err ?? Ok, Err ? 'error' : outcomeOf(event))
}

function readAct(type: string, event: Fields, reading: Reading): boolean {
  const id = event.call_id ?? event.callId ?? event.id
  switch (type) {
    case 'exec_command_end':
    case 'command_execution': {
      const output = event.aggregated_output ?? event.stdout
      const cmd = event.command
      reading.wholeCall(
        id,
        'exec_command',
        { cmd },
        output || { exit_code: event.exit_code },
        outcomeOf(event),
      )
      return true
    }
    case 'patch_apply_end':
    case 'file_change': {
      const output = firstText(event.stdout, event.stderr, event.status)
      reading.wholeCall(id, 'apply_patch', { changes: event.changes }, output, outcomeOf(event))
      return true
    }
    case 'mcp_tool_call_end':
    case 'mcp_tool_call':
      readMcpCall(id, event, reading)
      return true
    case 'dynamic_tool_call_request':
      reading.call(id, String(event.tool), event.arguments).mayRepeat = true
      return true
    case 'dynamic_tool_call_response':
    case 'dynamic_tool_call':
      reading.wholeCall(
        id,
        String(event.tool),
        event.arguments,
        event.content_items,
        outcomeOf(event),
      )
      return true
    default:
      return false
  }
}

/** What `codex exec` prints has no items of the conversation, so its replies and searches are read from here. */
function readPrinted(item: Fields, reading: Reading): boolean {
  if (item.type === 'agent_message') reading.say('assistant', firstText(item.text) ?? '')
  else if (item.type === 'web_search')
    reading.wholeCall(item.id, 'web_search', { query: item.query }, 'completed')
  else return false
  return true
}

export function readCodexEvent(event: Fields, reading: Reading): void {
  const type = inSnakeCase(event.type)
  if (type === 'item_completed') {
    const item = fieldsOf(event.item)
    const isRead = event.type === 'item.completed' && readPrinted(item, reading)
    if (!isRead) readCodexEvent(item, reading)
  } else if (WITHOUT_ACTS.has(type)) reading.passOver(event, (key) => key === 'message')
  else if (!readAct(type, event, reading)) reportUnknownEvent(event.type, reading)
}
