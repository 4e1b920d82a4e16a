/** A call through the gateway is in two sessions or more: its client's, and its server's. This makes one entry of them. */
import type { AuditEntry } from '@shared/hub'
import { member, stringAt } from '@shared/json/text'
import { qualified } from '../search/search-tools'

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

export function joinHops(fromClients: Hop[], toServers: Hop[]): AuditEntry[] {
  const chains = fromClients.map((hop) => [hop])
  const byCall = new Map(chains.map((chain) => [chain[0]?.call, chain]))
  // Sessions of the first release have no such event. Their hops are known by what was asked, and when.
  const unmarked = new Map<string, Hop[][]>()
  const byTime = (a: Hop, b: Hop): number => Date.parse(a.entry.time) - Date.parse(b.entry.time)
  for (const chain of chains.filter(([hop]) => hop?.call === undefined).sort(([a], [b]) => byTime(b!, a!))) {
    const key = askedFor(chain[0]!.entry)
    ;(unmarked.get(key) ?? unmarked.set(key, []).get(key))?.push(chain)
  }
  const enclosing = ({ entry }: Hop): Hop[] | undefined => {
    const waiting =
      unmarked.get(`${entry.caller} ${qualified({ server: entry.server, name: entry.tool })} ${entry.arguments}`) ?? []
    for (let chain = waiting.at(-1); chain; waiting.pop(), chain = waiting.at(-1)) {
      const { time, ms = Infinity } = chain[0]!.entry
      const after = Date.parse(entry.time) - Date.parse(time)
      if (after <= ms + SLACK_MS) return after >= -SLACK_MS ? waiting.pop() : undefined
    }
    return undefined
  }
  for (const hop of toServers.toSorted(byTime)) {
    const chain = hop.call === undefined ? enclosing(hop) : byCall.get(hop.call)
    if (chain) chain.push(hop)
    else chains.push([hop])
  }
  return chains.flatMap((chain) => {
    const { entry, passesFilter } = chain.at(-1)!
    const hops = chain.map(({ entry: { server, tool, outcome, ms, session, row } }) => ({
      server,
      tool,
      outcome,
      ms,
      session,
      row,
    }))
    return passesFilter ? { ...entry, hops: hops.length > 1 ? hops : undefined } : []
  })
}
