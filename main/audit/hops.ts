/** A call through the gateway is in two sessions or more: its client's, and its server's. This makes one entry of them. */
import type { AuditEntry } from '@shared/hub'
import { member, stringAt } from '@shared/json/text'
import { qualified } from '../search/search-tools'
import { append } from '../util/append'

export interface Hop {
  entry: AuditEntry
  /** From the `hop` event. */
  call: string | undefined
  passesFilter: boolean
}

/** Sessions begin on whole milliseconds, so their clocks differ a little. */
const SLACK_MS = 5

/** What the client asked for, also when it went through `call_tool`. */
function askedFor({ caller, tool, arguments: given }: AuditEntry): string {
  return tool === 'call_tool'
    ? `${caller} ${stringAt(given, 'name')} ${member(given, 'arguments') ?? '{}'}`
    : `${caller} ${tool} ${given}`
}

const timeOf = ({ entry }: Hop): number => Date.parse(entry.time)

/** Sessions of the first release have no `hop` event, so a client's hop is found by what was asked, and when. */
function finderOfUnmarked(fromClients: Hop[]): (toServer: Hop) => Hop | undefined {
  const newestFirst = new Map<string, Hop[]>()
  const unmarked = fromClients.filter(({ call }) => call === undefined).sort((a, b) => timeOf(b) - timeOf(a))
  for (const hop of unmarked) append(newestFirst, askedFor(hop.entry), hop)
  return (toServer) => {
    const { caller, server, tool, arguments: given } = toServer.entry
    const waiting = newestFirst.get(`${caller} ${qualified({ server, name: tool })} ${given}`) ?? []
    for (let oldest = waiting.at(-1); oldest; oldest = waiting.at(-1)) {
      const after = timeOf(toServer) - timeOf(oldest)
      if (after < -SLACK_MS) break
      waiting.pop()
      if (after <= (oldest.entry.ms ?? Infinity) + SLACK_MS) return oldest
    }
    return undefined
  }
}

/** The entry is that of the server that ran the call, but it is only ok if the client got that answer too. */
function joined(chain: Hop[]): Hop {
  const first = chain[0]!
  const last = chain.at(-1)!
  if (first === last) return first
  const hops = chain.map(({ entry }) => {
    const { server, tool, outcome, ms, session, row } = entry
    return { server, tool, outcome, ms, session, row }
  })
  const decisive = last.entry.outcome === 'ok' && first.entry.outcome !== 'ok' ? first : last
  const entry = { ...last.entry, outcome: decisive.entry.outcome, hops }
  return { entry, call: last.call, passesFilter: last.passesFilter || decisive.passesFilter }
}

export function joinHops(fromClients: Hop[], toServers: Hop[]): Hop[] {
  const chains = new Map(fromClients.map((hop) => [hop, [hop]]))
  const byCall = new Map(fromClients.map((hop) => [hop.call, hop]))
  const findUnmarked = finderOfUnmarked(fromClients)
  for (const hop of toServers.toSorted((a, b) => timeOf(a) - timeOf(b))) {
    const fromClient = hop.call === undefined ? findUnmarked(hop) : byCall.get(hop.call)
    if (fromClient) chains.get(fromClient)?.push(hop)
    else chains.set(hop, [hop])
  }
  return Array.from(chains.values(), joined)
}
