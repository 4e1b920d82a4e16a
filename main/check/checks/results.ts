/** Whether an answer holds what its request is owed. */
import { elements, type JsonText, member, members } from '@shared/json/text'
import type { SchemaProblem, Validation } from '@shared/presented'
import { isRevision, MODERN_REVISION, NEWEST_LEGACY_REVISION } from '@shared/revisions'
import { type Exchange, subjectOf } from '../../protocol/call'
import { asAjvReads } from '../../schema/ajv-reading'
import type { Answered, Check, Hit } from '../check'
import { clientsSpeaking, hostsOn, type OfficialClient } from '../official-clients'
import type { SessionState, Validate } from '../session-state'
import { resultShape } from '../shapes/results'
import { misfitOf } from '../shapes/shape'

const FAIL_THE_CALL = 'turn the call into an error'

/** The 2.x client has only the tasks of 2026-07-28. */
function readersOf({ method, links }: Exchange, revision: string): OfficialClient[] {
  const clients = clientsSpeaking(revision)
  return clients.includes('sdk') && (method.startsWith('tasks/') || links?.task) ? ['sdk'] : clients
}

/** The revision whose shapes an answer is held to, if that is known. */
function revisionFor(method: string, result: JsonText | undefined, state: SessionState): string | undefined {
  const { revision, isModern } = state
  if (method === 'server/discover') {
    // An older server may answer the probe for the new era with any object.
    const isOlder = result?.[0] === '{' && !member(result, 'supportedVersions') && !member(result, 'resultType')
    return isOlder && !isModern ? undefined : MODERN_REVISION
  }
  if (method === 'initialize' && (isModern || !isRevision(revision))) return NEWEST_LEGACY_REVISION
  return isRevision(revision) ? revision : undefined
}

function effectOfRefusing(method: string, problem: string): string {
  // The clients read this much as a part of JSON-RPC, before they look for the request.
  if (/^(?:\._meta)? should/.test(problem)) return 'drop the answer, and the request times out'
  if (method === 'initialize') return 'do not connect'
  if (method === 'server/discover') return 'connect only if the server also answers initialize'
  return method.endsWith('/list') ? 'refuse the whole list' : 'show a validation error in place of the result'
}

/** The schema that a call's result is held to, while the list that gave it stands. The clients apply it on any revision. */
function outputSchemaFor({ request }: Answered, { tools }: SessionState): JsonText | undefined {
  const schema = tools.get(request.call.name ?? '')?.fields.get('outputSchema')
  return schema?.[0] === '{' ? schema : undefined
}

/** A result against its schema, as JSON Schema has it and as the official clients' Ajv does. */
interface Judgement {
  unchecked?: string
  invalid?: SchemaProblem
  refused?: SchemaProblem
}

const after = <Value, Next>(
  value: Value | Promise<Value>,
  next: (value: Value) => Next,
): Next | Promise<Awaited<Next>> =>
  value instanceof Promise ? (value.then(next) as Promise<Awaited<Next>>) : next(value)

/** Most results satisfy Ajv's stricter reading, and are validated only once. */
function judge(schema: JsonText, content: JsonText, validate: Validate): Judgement | Promise<Judgement> {
  const strictSchema = asAjvReads(schema)
  return after(validate(strictSchema, content), (strict) => {
    const [refused] = strict.problems
    if (!refused) return { unchecked: strict.unchecked }
    // A format is only an annotation, unless a schema opts in.
    const judgementOf = ({ problems }: Validation): Judgement => ({
      refused,
      invalid: problems.find(({ isFormat }) => !isFormat),
    })
    return strictSchema === schema ? judgementOf(strict) : after(validate(schema, content), judgementOf)
  })
}

/** Several checks read one judgement. */
let last: { answered: Answered; judgement: Judgement | Promise<Judgement> | undefined } | undefined

function judgementOn(answered: Answered, state: SessionState): Judgement | Promise<Judgement> | undefined {
  if (last?.answered === answered) return last.judgement
  const { request, result, toolResult } = answered
  // The 1.x client also validates the structuredContent of a tool's error.
  const isToolError = request.method === 'tools/call' && !request.sequel && !state.isModern
  const judged = toolResult ?? (isToolError ? result : undefined)
  const schema = judged && outputSchemaFor(answered, state)
  const content = schema && member(judged, 'structuredContent')
  last = { answered, judgement: schema && content ? judge(schema, content, state.validate) : undefined }
  return last.judgement
}

const validated =
  (describe: (judgement: Judgement, answered: Answered, state: SessionState) => string | undefined): Check['answer'] =>
  (answered, state) => {
    const judgement = judgementOn(answered, state)
    return (
      judgement &&
      after(judgement, (made): Hit => {
        const message = describe(made, answered, state)
        return message && { subject: answered.request.call.name, message }
      })
    )
  }

const placeOf = ({ pointer, message }: SchemaProblem): string => `at ${pointer || '/'}: ${message}`

const RESULT_MEMBERS = ['content', 'isError', '_meta', 'resultType']

export const RESULT_CHECKS: Check[] = [
  {
    name: 'result-shape',
    needs: 'message',
    severity: 'error',
    section: 'schema',
    consequence: 'A host that validates results refuses the whole result for one member.',
    fix: 'Give the result the members that this revision’s schema requires, and leave unused ones out rather than null.',
    answer: ({ request, result }, state) => {
      const { method } = request
      const revision = revisionFor(method, result, state)
      if (result === undefined || revision === undefined) return undefined
      const misfit = misfitOf(resultShape(request, result, revision), result, revision, readersOf(request, revision))
      if (!misfit) return undefined
      const subject = subjectOf(request)
      const effects = hostsOn(misfit.refusedBy, effectOfRefusing(method, misfit.problem))
      return { subject, message: `In the answer to ${subject}, result${misfit.problem}.${effects}` }
    },
  },
  {
    name: 'unknown-tool-accepted',
    severity: 'warning',
    section: 'toolErrors',
    consequence: 'A model that misspells a tool is told that the call worked.',
    fix: 'Answer a name that is not listed with the error -32602.',
    answer: ({ request, isSuccess }, { tools, knowsAllTools }) => {
      const { name = '' } = request.call
      if (request.method !== 'tools/call' || !isSuccess || !knowsAllTools || tools.has(name)) return undefined
      return { subject: name, message: `"${name}" is not listed, and its call was answered as a success.` }
    },
  },
  {
    name: 'result-not-in-content',
    severity: 'warning',
    section: 'outputSchema',
    consequence: 'Hosts give the model only content and structuredContent, so it is told nothing.',
    fix: 'Return { content: [{ type: "text", text }] }, and not the value itself.',
    answer: ({ request, toolResult }) => {
      if (!toolResult || !/"content"\s*:\s*\[\s*\]/.test(toolResult)) return undefined
      const fields = new Map(members(toolResult))
      const other = [...fields.keys()].find((key) => !RESULT_MEMBERS.includes(key))
      if (other === undefined || fields.has('structuredContent') || elements(fields.get('content')).length > 0)
        return undefined
      const { name } = request.call
      return { subject: name, message: `The result of ${name} has no content, and "${other}" beside it.` }
    },
  },
  {
    name: 'structured-content-missing',
    severity: 'error',
    section: 'outputSchema',
    consequence: 'Hosts that check results turn the call into an error.',
    fix: 'Return structuredContent with every success, or take the outputSchema away.',
    answer: (answered, state) => {
      const { request, toolResult } = answered
      if (!toolResult || !outputSchemaFor(answered, state) || member(toolResult, 'structuredContent')) return undefined
      const { name } = request.call
      const seen = `${name} has an outputSchema, and its result has no structuredContent.`
      return { subject: name, message: seen + hostsOn(clientsSpeaking(state.revision), FAIL_THE_CALL) }
    },
  },
  {
    name: 'structured-content-invalid',
    severity: 'error',
    section: 'outputSchema',
    consequence: 'Hosts that check results, as both official TypeScript clients do, turn the call into an error.',
    fix: 'Make the result and the outputSchema agree.',
    answer: validated(
      ({ invalid }, { request, toolResult }) =>
        toolResult && invalid && `The result of ${request.call.name} breaks its outputSchema ${placeOf(invalid)}`,
    ),
  },
  {
    name: 'structured-content-refused',
    severity: 'error',
    section: 'outputSchema',
    consequence: 'The model gets a validation error, and not what the tool said.',
    fix: 'Send the value in its format (a date-time needs a zone, such as Z), or take the format out of the outputSchema. Leave structuredContent out of an error.',
    answer: validated(({ invalid, refused }, { request, toolResult }, { revision }) => {
      const { name } = request.call
      if (!refused || (toolResult && invalid)) return undefined
      if (!toolResult) {
        const seen = `The structuredContent of an error from ${name} breaks its outputSchema ${placeOf(refused)}`
        return seen + hostsOn(['sdk'], 'show a validation error in place of the tool’s own')
      }
      const seen = `The result of ${name} does not fit its outputSchema ${placeOf(refused)}`
      return seen + hostsOn(clientsSpeaking(revision), FAIL_THE_CALL)
    }),
  },
  {
    name: 'structured-content-unchecked',
    severity: 'warning',
    section: 'outputSchema',
    consequence: 'The result may break its outputSchema, and a host that applies the schema may hang or fail.',
    fix: 'Look for a pattern that backtracks, such as (a+)+, or a $ref that leads nowhere.',
    answer: validated(
      ({ unchecked }, { request }) =>
        unchecked && `The result of ${request.call.name} was not held against its outputSchema. ${unchecked}`,
    ),
  },
]
