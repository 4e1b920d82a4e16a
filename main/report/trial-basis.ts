/** What trials rest on: which of their parts were carried out, and which facts come from the real hosts. */
import { HOSTS } from '@shared/hosts'
import type { HostFact, Trial } from '@shared/trials'
import { append } from '../util/append'

const topicsOf = (facts: HostFact[]): string => [...new Set(facts.map(({ topic }) => topic))].join(', ')

function originOf({ facts }: Trial): string {
  const read = facts.filter(({ source }) => source.how !== 'observed')
  if (read.length === facts.length) return 'only read, in source, manuals and reports'
  return `seen in runs of the real host${read.length > 0 ? `, but for its ${topicsOf(read)}` : ''}`
}

export function describeBasis(trials: Trial[]): string[] {
  if (trials.length === 0) return []
  const facts = trials.flatMap((trial) => trial.facts.map((fact) => ({ ...fact, host: HOSTS[trial.host] })))
  const carriedOut = facts.filter(({ use }) => use === 'run')
  const judgedOnly = facts.filter(({ use }) => use === 'judged')
  // One trial may have done what another could only judge.
  const withHosts = (fact: HostFact): HostFact => {
    const hosts = judgedOnly.filter(({ topic }) => topic === fact.topic).map(({ host }) => host)
    return carriedOut.some(({ topic }) => topic === fact.topic)
      ? { ...fact, topic: `${fact.topic} (${hosts.join(', ')})` }
      : fact
  }
  const run = topicsOf(carriedOut)
  const judged = topicsOf(judgedOnly.map(withHosts))
  const hostsByOrigin = new Map<string, string[]>()
  for (const trial of trials) append(hostsByOrigin, originOf(trial), HOSTS[trial.host])
  return [
    [run && `Wirescope ran the server with the host's ${run}.`, judged && `Judged without a run: ${judged}.`]
      .filter(Boolean)
      .join(' '),
    ...Array.from(hostsByOrigin, ([origin, hosts]) => `The facts about ${hosts.join(', ')} were ${origin}.`),
  ]
}
