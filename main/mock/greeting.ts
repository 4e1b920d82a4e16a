import { type JsonText, member, stringAt } from '@shared/json/text'
import { serverInfoIn } from '@shared/meta'
import type { Greeting } from '../server/behaviour'
import type { SessionSteps, Step } from '../session/step'

/** A 2026-07-28 client need not ask what a server offers. Then it is told from what the server did. */
function capabilitiesShownIn(steps: Step[]): JsonText {
  const shown: Record<string, Record<string, true>> = {}
  const methods = steps.flatMap(({ method, notifications = [] }) => [
    method,
    ...notifications.map(({ text }) => stringAt(text, 'method') ?? ''),
  ])
  for (const method of new Set(methods)) {
    const [, name, what] = /^(?:notifications\/)?(tools|resources|prompts)\/(.*)/.exec(method) ?? []
    if (name) shown[name] ??= {}
    if (name && what === 'list_changed') shown[name]!.listChanged = true
    if (name && (what === 'updated' || what === 'subscribe')) shown[name]!.subscribe = true
    if (method === 'notifications/message') shown.logging = {}
    if (method === 'completion/complete') shown.completions = {}
  }
  return JSON.stringify(shown)
}

export function greetingOf({ greeting, header, steps }: SessionSteps): Greeting & { info: JsonText } {
  return {
    info: serverInfoIn(greeting) ?? JSON.stringify({ name: header.server.name, version: '0' }),
    capabilities: member(greeting, 'capabilities') ?? capabilitiesShownIn(steps),
    instructions: member(greeting, 'instructions'),
  }
}
