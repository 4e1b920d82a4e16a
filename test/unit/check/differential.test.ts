/**
 * Holds the checks against both official TypeScript clients. A valid message is changed in one place, each client gets
 * it, and the checks read the session of that client. `CHANGES` and `SEED` choose another sample.
 */
import fc from 'fast-check'
import { afterEach, beforeEach, expect, vi } from 'vitest'
import { Checker } from '@main/check/checker'
import { SessionIndex } from '@main/session/session-index'
import type { Finding } from '@shared/checks'
import type { Sandbox } from '../../support'
import { test } from '../box'
import { type Change, changesOf } from './differential/changes'
import { type ClientName, clientsOf, type Run, run } from './differential/clients'
import { CONVERSATIONS, type Message } from './differential/conversations'
import { MUSTS } from './differential/musts'
import { SERVER_URL, SIGN_IN_ANSWERS, signIn } from './differential/sign-in'

const CHANGES = Number(process.env.CHANGES ?? 2000)
const SEED = Number(process.env.SEED ?? 1)

/** One message that can be changed. */
interface Subject {
  name: string
  changes: Change[]
  runs(apply: Change['apply']): Promise<Run[]>
}

async function inTurn(clients: ClientName[], start: (client: ClientName) => Promise<Run>): Promise<Run[]> {
  const runs: Run[] = []
  for (const client of clients) runs.push(await start(client))
  return runs
}

const MESSAGES = CONVERSATIONS.flatMap((conversation) => {
  const [, ...messages] = conversation.turns[conversation.studied]!
  // The plain answer that ends a turn of notifications or requests is studied in other conversations.
  return messages.slice(0, Math.max(1, messages.length - 1)).map((message, place): Subject => ({
    name: `${conversation.name}, ${message.method ?? 'the answer'}`,
    changes: changesOf({ jsonrpc: '2.0', ...(!('method' in message) && { id: 0 }), ...message }),
    runs: (apply) =>
      inTurn(clientsOf(conversation), (client) =>
        run(client, conversation, (sent, at) => (at === place ? apply(sent) : sent)),
      ),
  }))
})
const SIGN_INS = Object.entries(SIGN_IN_ANSWERS).map(([name, answer]): Subject => ({
  name,
  changes: changesOf(answer),
  runs: (apply) => inTurn(['sdk', 'client'], (client) => signIn(client, name, apply(answer))),
}))
const SUBJECTS = [...MESSAGES, ...SIGN_INS]

/** The warnings and errors in a session. */
function findingsIn(box: Sandbox, lines: Message[]): Finding[] {
  const header = { wirescope: 1, server: { name: 's', transport: 'http', url: SERVER_URL } }
  const texts = [header, ...lines.map((line) => ({ t: 1, ...line }))].map((line) => JSON.stringify(line))
  using index = new SessionIndex(box.write('s.jsonl', texts.join('\n')))
  const checker = new Checker(index)
  index.observer = checker
  while (index.readOn());
  return checker.report().findings.filter(({ severity }) => severity !== 'note')
}

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  for (const level of ['warn', 'debug', 'error'] as const) vi.spyOn(console, level).mockImplementation(() => {})
})

afterEach(() => {
  vi.useRealTimers()
  vi.restoreAllMocks()
})

test('neither the clients nor the checks object to an unchanged message', async ({ box }) => {
  for (const { name, runs } of SUBJECTS) {
    for (const { client, refusal, lines } of await runs((message) => message)) {
      expect.soft(refusal, `${name}, ${client}`).toBeUndefined()
      expect.soft(findingsIn(box, lines), `${name}, ${client}`).toEqual([])
    }
  }
})

test(
  'what a client refuses is a finding, and each error has a backing',
  { timeout: 100 * CHANGES },
  async ({ box }) => {
    const all = SUBJECTS.flatMap((subject) => subject.changes.map((change) => ({ subject, change })))
    const size = Math.min(CHANGES, all.length)
    const ranks = fc.sample(fc.noBias(fc.nat()), { seed: SEED, numRuns: all.length })
    const sample = [...all.keys()].sort((a, b) => ranks[a]! - ranks[b]!).slice(0, size)
    const counts = { refused: 0, errors: 0, byTable: 0 }
    const missed: string[] = []
    const unbacked: string[] = []
    const misnamed: string[] = []

    for (const { subject, change } of sample.map((at) => all[at]!)) {
      const what = `${subject.name}: ${change.words}`
      const runs = await subject.runs(change.apply)
      const refusing = runs.filter(({ refusal }) => refusal !== undefined)
      const judged = (refusing.length > 0 ? refusing : runs.slice(0, 1)).map((one) => ({
        ...one,
        findings: findingsIn(box, one.lines),
      }))
      const errors = judged.flatMap(({ findings }) => findings).filter(({ severity }) => severity === 'error')
      if (errors.length > 0) counts.errors++
      if (refusing.length > 0) {
        counts.refused++
        const unseen = judged.find(({ findings }) => findings.length === 0)
        if (unseen)
          missed.push(`${what}. The ${unseen.client} said: ${unseen.refusal?.replace(/\s+/g, ' ').slice(0, 150)}`)
      } else if (errors.length > 0) {
        const bare = errors.find(
          ({ rule, message }) => !MUSTS.some((must) => must.rule === rule && must.says.test(message)),
        )
        if (bare) unbacked.push(`${what}. ${bare.rule}: ${bare.message}`)
        else counts.byTable++
      }
      for (const { client } of runs.filter(({ refusal }) => refusal === undefined)) {
        const blame = errors.find(({ message }) => message.includes(`@modelcontextprotocol/${client} `))
        if (blame) misnamed.push(`${what}. The ${client} took it. ${blame.message}`)
      }
    }

    console.log(
      `${size} of ${all.length} changes, seed ${SEED}. A client refused ${counts.refused}, and ${missed.length} of those had no finding. ` +
        `${counts.errors} had an error: ${counts.byTable} backed by the specification alone, and ${unbacked.length} by nothing.`,
    )
    expect({ missed, unbacked, misnamed }).toEqual({ missed: [], unbacked: [], misnamed: [] })
    expect(counts.refused).toBeGreaterThan(size / 4)
    expect(counts.refused).toBeLessThan(size * 0.9)
  },
)
