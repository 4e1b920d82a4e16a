/** Written scenarios: what both the engine and the window know of them. */
import { countOf, formatNumber } from './format'
import type { JsonText } from './json/text'
import { asObject, isJsonObject, type Json, type JsonObject, parseJson } from './json/value'
import { listNameOf } from './lists'
import { withoutBookkeeping } from './meta'

export const SCENARIO_FILE = /\.wirescope\.ya?ml$/i

/** Saved calls are not tests, so their files' names keep them out of a run of the folder. */
export const CALLS_FOLDER = 'wirescope-calls'

export interface CoveredItem {
  kind: 'tool' | 'prompt' | 'resource' | 'template'
  name: string
  isUsed: boolean
  /** Only a tool has any. */
  arguments: Array<{ name: string; isUsed: boolean }>
}

export interface Coverage {
  items: CoveredItem[]
  /** The lists that could not be read whole, so that their share is not known. */
  unlisted: string[]
}

/** What a model did with a task, once. */
export interface Attempt {
  calls: Array<{ tool: string; args: JsonText; isError: boolean }>
  /** The model's last reply. */
  text: string
  inputTokens?: number
  outputTokens?: number
  /** Why the attempt did not come to an end. */
  failure?: string
}

/** How one model did at a task. Tokens are as its provider counted them, and absent when it did not. */
export interface EvalResult {
  model: string
  runs: number
  passed: number
  inputTokens?: number
  outputTokens?: number
}

/** What is used in any of them counts as used. */
export function mergeCoverage(parts: Coverage[]): Coverage {
  const items = new Map<string, CoveredItem>()
  for (const item of parts.flatMap((part) => part.items)) {
    const earlier = items.get(`${item.kind} ${item.name}`)
    const args = new Map<string, boolean>()
    for (const { name, isUsed } of [...(earlier?.arguments ?? []), ...item.arguments])
      args.set(name, isUsed || args.get(name) === true)
    items.set(`${item.kind} ${item.name}`, {
      ...item,
      isUsed: item.isUsed || earlier?.isUsed === true,
      arguments: Array.from(args, ([name, isUsed]) => ({ name, isUsed })),
    })
  }
  return { items: [...items.values()], unlisted: [...new Set(parts.flatMap(({ unlisted }) => unlisted))] }
}

/** The used share of all tools, arguments, prompts and resources together. It is rounded down, so 100 means all. */
export function percentOf({ items }: Coverage): number {
  const all = items.flatMap((item) => [item, ...item.arguments])
  return all.length === 0 ? 100 : Math.floor((1000 * all.filter(({ isUsed }) => isUsed).length) / all.length) / 10
}

export function describeCoverage(coverage: Coverage): string {
  const { items, unlisted } = coverage
  const ofKind = (...kinds: string[]): CoveredItem[] => items.filter(({ kind }) => kinds.includes(kind))
  const tool = ofKind('tool')
  const argument = tool.flatMap((item) => item.arguments)
  const byNoun = { tool, argument, prompt: ofKind('prompt'), resource: ofKind('resource', 'template') }
  const parts = Object.entries(byNoun)
    .filter(([, all]) => all.length > 0)
    .map(([noun, all]) => `${formatNumber(all.filter(({ isUsed }) => isUsed).length)} of ${countOf(all.length, noun)}`)
  for (const list of unlisted) parts.push(`the ${list} could not be listed`)
  if (parts.length === 0) return 'the server lists nothing to cover'
  return `${unlisted.length > 0 ? 'not known' : `${percentOf(coverage)}%`} (${parts.join(', ')})`
}

/** One entry for each thing that was never used. An unused tool stands for its arguments too. */
export function unusedIn({ items }: Coverage): string[] {
  const lines: string[] = []
  for (const { kind, name, isUsed, arguments: args } of items) {
    const unused = args.filter((argument) => !argument.isUsed).map((argument) => argument.name)
    if (!isUsed) lines.push(`${kind} ${name}`)
    else if (unused.length > 0) lines.push(`argument${unused.length > 1 ? 's' : ''} ${unused.join(', ')} of ${name}`)
  }
  return lines
}

export function describeEval({ model, runs, passed, inputTokens, outputTokens }: EvalResult): string {
  const tokens =
    inputTokens === undefined || outputTokens === undefined
      ? 'tokens not reported'
      : `${formatNumber(inputTokens)} tokens in, ${formatNumber(outputTokens)} out`
  return `${model}: ${passed} of ${countOf(runs, 'run')} passed (${Math.floor((100 * passed) / runs)}%), ${tokens}`
}

/** A value from elsewhere, written so that a `${` in it means itself. */
export function asLiteral(value: Json): Json {
  if (Array.isArray(value)) return value.map(asLiteral)
  if (isJsonObject(value)) return new Map(Array.from(value, ([key, item]) => [literal(key), asLiteral(item)]))
  return typeof value === 'string' ? literal(value) : value
}

export const literal = (text: string): string => text.replaceAll('${', () => '$${')

const ACTION_BY_METHOD = new Map(Object.entries({ 'tools/call': 'call', 'prompts/get': 'prompt' }))

/** The step that makes this request. Its secrets are taken out when it is written to a file. */
export function stepOfRequest(method: string, params: JsonText | undefined): JsonObject {
  const given = parseJson(withoutBookkeeping(params ?? '{}', ['task', 'cursor']))
  return stepOfParams(method, asObject(asLiteral(given)))
}

/** The same, for params that are in a scenario's spelling already. */
export function stepOfParams(method: string, given: JsonObject): JsonObject {
  const list = listNameOf(method)
  if (list) return new Map([['list', list]])
  if (method === 'resources/read') return new Map([['read', given.get('uri') ?? '']])
  const action = ACTION_BY_METHOD.get(method)
  const args = action ? asObject(given.get('arguments')) : given
  const step: JsonObject = new Map([[action ?? 'request', action ? (given.get('name') ?? '') : method]])
  return args.size > 0 ? step.set('args', args) : step
}
