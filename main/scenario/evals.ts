/** A step with `ask`: a model is given the task several times, and its calls are held against the expectations. */
import { UserError } from '@shared/errors'
import { type JsonText, objectText, quote } from '@shared/json/text'
import { unknownWord } from '@shared/nearest'
import type { ReportedDifference } from '@shared/replay'
import type { Attempt, EvalResult } from '@shared/scenario'
import type { Connection } from '../client/connection'
import type { WrittenStep } from './file/model'
import { asText, filled, type Lookup } from './file/variables'
import { type Observed, Views } from './file/views'
import { type Ending, roundMs, stopped } from '../run/runner'
import { unlistedIn } from '../run/unlisted'

/** The fronts make these from the agent. */
export interface Model {
  name: string
  attempt(task: string, connection: Connection, tools: JsonText[]): Promise<Attempt>
}

const viewsOf = ({ calls, text }: Attempt): Views =>
  new Views({
    calls: () =>
      `[${calls.map(({ tool, args, isError }) => objectText({ tool: quote(tool), args, isError: String(isError) })).join(',')}]`,
    tools: () => JSON.stringify(calls.map(({ tool }) => tool)),
    text: () => quote(text),
  })

const sum = (total: number | undefined, more: number | undefined): number | undefined =>
  total === undefined || more === undefined ? undefined : total + more

/** No model can call a tool that is not listed, so a `never` of a misspelt one could not fail. */
export function requireListedTools({ expectations }: WrittenStep, lookUp: Lookup, tools: JsonText[]): void {
  for (const expectation of expectations) {
    const { kind, operand, isNegated } = expectation
    // A misspelt argument fails by itself where the call is wanted.
    const args = expectation.kind === 'called' && isNegated ? filled(expectation.args ?? null, lookUp) : null
    for (const name of kind === 'called' || kind === 'order' ? [filled(operand, lookUp)].flat().map(asText) : []) {
      const [slip] = unlistedIn('tool', name, args, tools)
      const what = slip?.kind === 'tool' ? 'tool of the server' : `argument of ${name}`
      if (slip) throw new UserError(unknownWord(what, slip.name, slip.known))
    }
  }
}

/** Runs come one after another, since they act on one server. `attempt` gives nothing once the run is stopped. */
export async function evaluate(
  { runs, passRate }: WrittenStep,
  models: Model[],
  attempt: (model: Model) => Promise<Attempt | undefined>,
  judge: (observed: Observed) => ReportedDifference[],
): Promise<Ending> {
  const startedAt = performance.now()
  const evals: EvalResult[] = []
  const reasons = new Set<string>()
  const differences = new Map<string, ReportedDifference>()
  for (const model of models) {
    const result: EvalResult = { model: model.name, runs, passed: 0, inputTokens: 0, outputTokens: 0 }
    const misses: ReportedDifference[] = []
    for (let run = 0; run < runs; run++) {
      const began = performance.now()
      const made = await attempt(model)
      if (!made) return stopped(startedAt)
      result.inputTokens = sum(result.inputTokens, made.inputTokens)
      result.outputTokens = sum(result.outputTokens, made.outputTokens)
      // A run that came to no end shows nothing about the model, so no pass rate can make up for it.
      if (made.failure !== undefined) {
        reasons.add(`${model.name}: ${made.failure}`)
        continue
      }
      const own = judge({ views: viewsOf(made), outcome: 'ok', ms: performance.now() - began })
      if (own.length === 0) result.passed++
      for (const miss of own)
        misses.push(models.length > 1 ? { ...miss, after: `${miss.after} (${model.name})` } : miss)
    }
    evals.push(result)
    if (result.passed / runs >= passRate) continue
    const needed = `${Math.round(passRate * 100)}% are needed`
    if (runs > 1) reasons.add(`${model.name} passed ${result.passed} of ${runs} runs, and ${needed}.`)
    for (const miss of misses) differences.set(JSON.stringify(miss), miss)
  }
  const tookMs = roundMs(performance.now() - startedAt)
  if (reasons.size + differences.size === 0) return { verdict: 'same', evals, tookMs }
  const reason = [...reasons].join('\n') || undefined
  return { verdict: 'failed', reason, differences: [...differences.values()], evals, tookMs }
}
