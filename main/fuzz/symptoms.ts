/** What the end of a call says about a tool. */
import type { FaultKind } from '@shared/generate'
import { member, numberAt, stringAt } from '@shared/json/text'
import { describeOutcome, outcomeOf, type RequestResult } from '../client/peer'
import { textView } from '../protocol/call-views'
import { validate } from '../schema/validate'
import { describeChange } from './changes'
import type { Input } from './inputs'
import { type Breakage, breakageIn } from './syntax-errors'
import type { Tool } from './tool'

export interface Symptom {
  kind: FaultKind
  /** Tells faults of one kind apart. */
  detail: string
  message: string
  /** The error's code, or the words in it, that gave the fault away. */
  code?: number
  words?: string
  /** The end of it, after a crash. */
  stderr?: string
  breakage?: Breakage
}

/** `unjudged` is a call that says nothing of its arguments, such as one that met a rate limit. */
export type Reaction = 'accepted' | 'refused' | 'unjudged' | Symptom

const INTERNAL_ERROR = -32603

/** SDKs catch what a tool throws and send it as an ordinary tool error. Only a runtime's own wording shows it. */
const RUNTIME_ERROR = new RegExp(
  [
    'Cannot (?:read|set) propert(?:y|ies)|Cannot destructure property|Cannot convert undefined or null',
    'is not a function|is not iterable|Maximum call stack size|Invalid (?:array|string) length|Invalid time value',
    'most recent call last|object has no attribute|object is not subscriptable|unsupported operand type',
    'list index out of range|maximum recursion depth|ZeroDivisionError|KeyError|UnboundLocalError',
    'NullPointerException|IndexOutOfBoundsException|NullReferenceException|Object reference not set',
    'nil pointer dereference|runtime error: |panicked at',
  ].join('|'),
)
/** The official SDKs check a result themselves, and send this in its place. */
const OUTPUT_REFUSED = /Output validation error/

export const wordsOf = (result: RequestResult): string =>
  result.status === 'result' ? `It answered with a tool error: ${textView(result.json)}` : describeOutcome(result)

const symptom = (kind: FaultKind, message: string, detail = ''): Symptom => ({ kind, detail, message })

function outputProblem({ outputSchema }: Tool, result: string): Reaction | undefined {
  if (outputSchema === undefined) return undefined
  const content = member(result, 'structuredContent')
  if (content === undefined)
    return symptom('bad-output', 'It has an outputSchema, and its result has no structuredContent.')
  const { problems, unchecked } = validate(outputSchema, content)
  const problem = problems.find(({ isFormat }) => !isFormat)
  if (!problem) return unchecked ? 'unjudged' : undefined
  const message = `Its result breaks its outputSchema at ${problem.pointer || '/'}: ${problem.message}`
  return symptom('bad-output', message, problem.pointer.replace(/\/\d+(?=\/|$)/g, '/*'))
}

/** All that an answer says: a result's text and structured content, or an error's message and data. */
export function saidIn(result: RequestResult): string {
  if (result.status === 'failed') return result.message
  const parts =
    result.status === 'result'
      ? [textView(result.json), member(result.json, 'structuredContent')]
      : [stringAt(result.json, 'message'), member(result.json, 'data')]
  return parts.filter(Boolean).join('\n')
}

function syntaxSymptom(tool: Tool, { args }: Input, result: RequestResult): Symptom | undefined {
  const said = saidIn(result)
  const breakage = breakageIn(said, tool, args)
  if (!breakage) return undefined
  const { language, words, places } = breakage
  const names = places.map((place) => `"${place}"`).join(' or ')
  const message = `It puts ${names} into ${language.name} as it is, and answered with a syntax error: ${said}`
  return { kind: 'injection', detail: language.name, words, message, breakage }
}

export function reactionTo(tool: Tool, input: Input, result: RequestResult): Reaction {
  const { change } = input
  const outcome = outcomeOf(result)
  const status = result.httpStatus ?? 0
  if ([401, 403, 429].includes(status) || outcome === 'cancelled') return 'unjudged'
  if (outcome === 'lost' && status < 400) return symptom('crash', wordsOf(result))
  if (outcome === 'timeout') return symptom('hang', wordsOf(result))
  const injection = syntaxSymptom(tool, input, result)
  if (injection) return injection
  if (result.status === 'failed') {
    if (status >= 500) return symptom('internal-error', result.message, `HTTP ${status}`)
    return status >= 400 ? 'refused' : 'unjudged'
  }
  if (result.status === 'result' && !result.isError) {
    if (!change) return outputProblem(tool, result.json) ?? 'accepted'
    const detail = describeChange(change)
    return symptom('invalid-accepted', `It accepted a call with ${detail}.`, detail)
  }

  const message = wordsOf(result)
  const said = result.status === 'result' ? textView(result.json) : (stringAt(result.json, 'message') ?? '')
  const [refusal] = OUTPUT_REFUSED.exec(said) ?? []
  if (refusal) return { kind: 'bad-output', detail: refusal, words: refusal, message }
  const [words] = RUNTIME_ERROR.exec(said) ?? []
  const code = result.status === 'error' ? numberAt(result.json, 'code') : undefined
  if (code === INTERNAL_ERROR || (code !== undefined && status >= 500))
    return { kind: 'internal-error', detail: words ?? String(code), code, message }
  return words ? { kind: 'internal-error', detail: words, words, message } : 'refused'
}

export const isSymptom = (reaction: Reaction): reaction is Symptom => typeof reaction === 'object'

export const isAlike = (reaction: Reaction, { kind, detail }: Symptom): reaction is Symptom =>
  isSymptom(reaction) && reaction.kind === kind && reaction.detail === detail

/** The server cannot be called again until it has been restarted. */
export const isFatal = (reaction: Reaction): reaction is Symptom =>
  isSymptom(reaction) && (reaction.kind === 'crash' || reaction.kind === 'hang')
