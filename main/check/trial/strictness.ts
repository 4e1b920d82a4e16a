/** What a host refuses in answers that Wirescope's own client goes past. */
import { oneLine } from '@shared/format'
import { member, members, stringAt } from '@shared/json/text'
import { isModern } from '@shared/revisions'
import type { Obstacle } from '@shared/trials'
import type { Profile } from '../../config/hosts/profile'
import { obstacleFrom } from '../../config/hosts/reading'
import { hostTable } from '../hosts'
import type { HostName } from '@shared/hosts'
import type { Run } from './run'

const SCHEMAS = { initialize: ['greeting', 'InitializeResult'], 'tools/list': ['tools', 'ListToolsResult'] } as const

/** The first thing at which the host would stop. `toolCount` is how many tools Wirescope got. */
export async function refusalIn(run: Run, profile: Profile, toolCount: number): Promise<Obstacle | undefined> {
  const { revisions, needsNotificationAccepted } = profile.strictness
  const refusal = (name: string, cause: string, fix: string): Obstacle =>
    obstacleFrom(profile.strictness, 'host-handshake', { name, cause, fix })
  const greeting = run.answers.find(({ method, text }) => method === 'initialize' && member(text, 'result'))
  const chosen = stringAt(greeting?.text, 'result', 'protocolVersion')
  if (chosen !== undefined && revisions?.includes(chosen) === false) {
    const cause = `The server answers initialize with the revision "${oneLine(chosen, 40)}", which the host does not accept.`
    return refusal('chosen-revision', cause, `Answer with the revision that was asked for, or one of ${revisions.join(', ')}.`)
  }
  const misfit = await misfitIn(run, profile)
  if (misfit) return refusal('shape', misfit.cause, misfit.fix)
  const status = run.notificationStatus ?? 0
  if (needsNotificationAccepted && status >= 400) {
    const cause = `The server refuses notifications/initialized with HTTP ${status}, and the host gives up there.`
    return refusal('refused-notification', cause, 'Accept every notification with 202 and no body.')
  }
  if (run.failure || run.tools || toolCount === 0) return undefined
  return obstacleFrom(profile.requests, 'host-handshake', {
    name: 'undeclared-tools',
    cause: 'The server does not declare that it has tools, so the host never asks for them.',
    fix: 'Put "tools": {} in its capabilities.',
  })
}

/** Holds the answers against the official client's own schemas, which is what such a host does. */
async function misfitIn(run: Run, { strictness: { validates } }: Profile): Promise<{ cause: string; fix: string } | undefined> {
  if (validates.length === 0 || isModern(run.revision ?? '')) return undefined
  const { specTypeSchemas } = await import('@modelcontextprotocol/client')
  for (const { method, text } of run.answers) {
    const result = member(text, 'result')
    if (result === undefined || !Object.hasOwn(SCHEMAS, method)) continue
    const [stray] = members(text).find(([key]) => !['jsonrpc', 'id', 'result'].includes(key)) ?? []
    if (validates.includes('envelope') && (stray !== undefined || stringAt(text, 'jsonrpc') !== '2.0')) {
      const fault = stray === undefined ? 'lacks "jsonrpc": "2.0"' : `has "${oneLine(stray, 60)}" beside "result"`
      const cause = `The answer to ${method} ${fault}, so the host drops it and waits in vain.`
      return { cause, fix: 'Give an answer exactly "jsonrpc": "2.0", "id" and "result".' }
    }
    const [part, type] = SCHEMAS[method as keyof typeof SCHEMAS]
    if (!validates.includes(part)) continue
    const { issues: [issue] = [] } = specTypeSchemas[type]['~standard'].validate(JSON.parse(result))
    if (!issue) continue
    const keys = (issue.path ?? []).map((step) => String(typeof step === 'object' ? step.key : step))
    const place = oneLine(['result', ...keys].join('.'), 200)
    const wanted = 'expected' in issue ? `of the type ${String(issue.expected)}` : 'as the specification has it'
    const cause = `The host refuses the answer to ${method}, because ${place} is missing or not ${wanted}.`
    return { cause, fix: `Make ${place} ${wanted}, or leave it out if it is optional.` }
  }
  return undefined
}

/** One tool can make a host refuse them all. */
export function refusedList(host: HostName, server: string, { tools = [] }: Run): Obstacle | undefined {
  const listed = tools.flatMap((json) => {
    const fields = new Map(members(json))
    const name = stringAt(fields.get('name'))
    return name === undefined ? [] : { name, json, fields, description: stringAt(fields.get('description')) ?? '' }
  })
  const effect = hostTable(server, listed, [host]).effects.find(({ kind }) => kind === 'list-refused')
  if (!effect) return undefined
  const cause = `The host refuses all the tools because of ${oneLine(effect.tool, 140)}. ${effect.detail}`
  return obstacleFrom(effect, 'host-list-refused', { name: effect.limit, cause, fix: effect.fix })
}
