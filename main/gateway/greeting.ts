/** What the gateway says of itself: all that its servers said of themselves. */
import { isObjectText, type JsonText, member, members, quote, withMembers } from '@shared/json/text'
import { serverInfoIn } from '@shared/meta'
import { version } from '../../package.json'
import { announcingAll } from '../protocol/list-changes'
import { capabilitiesFor } from '../protocol/translate/asks'
import type { Greeting } from '../server/behaviour'
import type { Route } from './route'

const GATEWAY_INFO = JSON.stringify({ name: 'wirescope-gateway', version })

/** A server that has not started yet may turn out to have any of these. */
const ANYTHING = JSON.stringify({ prompts: {}, resources: { subscribe: true }, completions: {}, logging: {} })

function union(first: JsonText | undefined, second: JsonText): JsonText {
  if (!isObjectText(first) || !isObjectText(second)) return first === undefined || first === 'false' ? second : first
  const merged = members(second).map(([key, value]) => [key, union(member(first, key), value)])
  return withMembers(first, Object.fromEntries(merged))
}

/** The gateway takes the name of a server that is its only one and has no prefix. */
export function infoOf([first, other]: Route[]): JsonText {
  const json = first?.prefix === '' && !other ? first.upstream.greeting?.json : undefined
  return serverInfoIn(json) ?? GATEWAY_INFO
}

export function greetingOf(routes: Route[], to: string): Greeting {
  const declared = routes
    .map(({ upstream: { greeting } }) =>
      greeting ? capabilitiesFor(greeting.capabilities, { from: greeting.revision, to }) : ANYTHING,
    )
    .reduce(union, '{"tools":{}}')
  const parts = routes.flatMap(({ server, prefix, upstream }) => {
    const text = upstream.greeting?.instructions
    if (!text || routes.length === 1) return text ?? []
    return `## ${server.name}${prefix && ` (its tools and prompts begin with ${prefix})`}\n\n${text}`
  })
  return {
    // Any list may change when a server is started again.
    capabilities: announcingAll(declared),
    instructions: parts.length > 0 ? quote(parts.join('\n\n')) : undefined,
  }
}
