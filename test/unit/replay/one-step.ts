/** Learn's rules for one answer, made and used with no server, at any times that a test names. */
import { Comparer } from '@main/replay/compare'
import { documentOf } from '@main/replay/document'
import { scoped } from '@main/replay/learn/scope'
import { survey } from '@main/replay/learn/survey'
import { ruleSchema } from '@main/session/notes'

export const DAY = 86_400_000
const RUN_MS = 1500

const answerOf = (given) => ({
  result: JSON.stringify(
    typeof given === 'string' ? { content: [{ type: 'text', text: given }] } : { structuredContent: given },
  ),
})

/** `tool` is given the time of each call, and returns a text or structured content. */
export function learnOneStep(
  tool,
  { recordedAt = Date.UTC(2031, 4, 14, 9), waitMs = 5000, runs = 3, given = {} } = {},
) {
  const params = JSON.stringify({ name: 'tool', arguments: given })
  const step = { number: 1, method: 'tools/call', name: 'tool', params, asks: [], answer: answerOf(tool(recordedAt)) }
  const times = Array.from({ length: runs }, (_, run) => recordedAt + waitMs + run * RUN_MS)
  const context = {
    step,
    periods: { recorded: [recordedAt, recordedAt], runs: times.map((time) => [time, time]) },
    sources: new Map(),
    listLengths: new Set(),
    renames: times.map(() => new Map()),
    wasSent: (text) => params.includes(text),
  }
  const documents = times.map((time) => documentOf(step.method, { answer: answerOf(tool(time)), asks: [] }))
  const found = survey(context, documentOf(step.method, step), documents)
  const rules = scoped([step], [{ step, found }]).map(({ rule }) => ruleSchema.parse(rule))
  const judge = (answer, time = times.at(-1)) =>
    new Comparer({ steps: [step], header: {} }, { rules, learned: true }, undefined).judge(step, {
      answer: answerOf(answer),
      asks: [],
      period: [time, time],
    })
  return {
    rules,
    judge,
    warnings: found.flatMap(({ expiry }) => expiry ?? []),
    why: JSON.stringify(rules),
    learnedAt: times.at(-1),
    passes: (answer, time) => judge(answer, time).verdict === 'same',
  }
}
