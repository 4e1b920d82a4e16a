/** The line between an app and the official bridge. Each message is recorded, checked and put under the breakpoints. */
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client'
import * as ui from '@modelcontextprotocol/ext-apps/app-bridge'
import type { z } from 'zod'
import { APP_ROWS, type AppNote } from '@shared/apps'
import { envelopesOf, kindOf } from '@shared/envelope'
import type { SessionEvent } from '@shared/frame'
import { otherSide, type Side, type Target } from '@shared/intercept'
import { type JsonText, member, stringAt } from '@shared/json/text'
import { type BreakpointSource, Interceptor } from '../intercept/interceptor'
import { mistakesIn } from '../util/mistakes'

const SCHEMAS = new Map<string | undefined, z.ZodType>(
  [
    ui.McpUiInitializeRequestSchema,
    ui.McpUiInitializedNotificationSchema,
    ui.McpUiMessageRequestSchema,
    ui.McpUiOpenLinkRequestSchema,
    ui.McpUiDownloadFileRequestSchema,
    ui.McpUiUpdateModelContextRequestSchema,
    ui.McpUiRequestDisplayModeRequestSchema,
    ui.McpUiRequestTeardownNotificationSchema,
    ui.McpUiSetViewStateRequestSchema,
    ui.McpUiSizeChangedNotificationSchema,
  ].map((schema) => [schema.shape.method.value, schema]),
)

export interface LinkSetting {
  /** There are no breakpoints when a session is played back. */
  breakpoints?: { source: BreakpointSource; target: Target }
  /** The app is the client here. */
  record(from: Side, text: JsonText, isEdited: boolean): void
  note(note: AppNote): void
  give(text: JsonText): void
  cut(): void
}

function isJsonRpc(text: JsonText): boolean {
  const [envelope] = text[0] === '{' ? (envelopesOf(Buffer.from(text)) ?? []) : []
  return envelope !== undefined && envelope.hasVersion && kindOf(envelope) !== 'other'
}

function schemaProblem(text: JsonText): string | undefined {
  const method = stringAt(text, 'method')
  const schema = SCHEMAS.get(method)
  if (!schema) return method?.startsWith('ui/') ? `${method} is nothing that an app can send.` : undefined
  const { error } = schema.safeParse({ method, params: JSON.parse(member(text, 'params') ?? '{}') as unknown })
  return error && `${method} breaks its schema. ${mistakesIn(error)}`
}

/** The bridge takes this as its transport, and `receive` takes what the app posts. */
export type AppLink = Transport & { receive(text: JsonText): void }

export function appLink({ breakpoints, record, note, give, cut }: LinkSetting): AppLink {
  function event(given: SessionEvent): void {
    if (given.event === 'withheld') note({ kind: 'withheld', message: `${given.reason}: ${given.text}` })
    if (given.event === 'note') note({ kind: 'withheld', message: given.message })
  }
  const interceptor = breakpoints && new Interceptor(breakpoints.source, breakpoints.target, { event }, APP_ROWS)

  function intercept(from: Side, text: JsonText): void {
    const isTaken = interceptor?.intercept(from, Buffer.from(text), {
      forward: (bytes, isEdited) => pass(from, bytes.toString(), isEdited),
      reply: (bytes) => pass(otherSide(from), bytes.toString(), true),
      cut,
      drop: () => {},
    })
    if (!isTaken) pass(from, text, false)
  }

  function pass(from: Side, text: JsonText, isEdited: boolean): void {
    record(from, text, isEdited)
    if (from === 'server') return give(text)
    const isMessage = isJsonRpc(text)
    const problem = isMessage ? schemaProblem(text) : 'The app posted something that is no JSON-RPC 2.0 message.'
    if (problem && !isEdited) note({ kind: 'invalid', message: problem })
    if (isMessage) link.onmessage?.(JSON.parse(text) as JSONRPCMessage)
  }

  const link: AppLink = {
    start: async () => {},
    send: async (message) => intercept('server', JSON.stringify(message)),
    receive: (text) => intercept('client', text),
    close: async () => {
      interceptor?.close()
      link.onclose?.()
    },
  }
  return link
}
