/** Whether an answer holds what its request is owed. */
import { member, stringAt } from '@shared/json/text'
import type { Validation } from '@shared/presented'
import { isRevision } from '@shared/revisions'
import type { Answered, Check, Hit } from '../check'
import { type SessionState, subjectOf, type Validate } from '../session-state'
import { shapeProblem } from '../shapes'

/** The schema that a call's result is held to, while the list that gave it stands. */
function outputSchemaFor(
  { request, toolResult }: Answered,
  { tools, revision = '' }: SessionState,
): string | undefined {
  const schema = toolResult && tools.get(request.call.name ?? '')?.fields.get('outputSchema')
  return schema?.[0] === '{' && revision >= '2025-06-18' ? schema : undefined
}

/** Two checks read one validation. */
let last: { answered: Answered; validation: ReturnType<Validate> } | undefined

const validated =
  (judge: (validation: Validation, tool: string | undefined) => string | undefined): Check['answer'] =>
  (answered, state) => {
    const schema = outputSchemaFor(answered, state)
    const content = schema && member(answered.toolResult, 'structuredContent')
    if (!schema || !content) return undefined
    if (last?.answered !== answered) last = { answered, validation: state.validate(schema, content) }
    const subject = answered.request.call.name
    const hitOf = (validation: Validation): Hit => {
      const message = judge(validation, subject)
      return message && { subject, message }
    }
    return last.validation instanceof Promise ? last.validation.then(hitOf) : hitOf(last.validation)
  }

export const RESULT_CHECKS: Check[] = [
  {
    name: 'result-shape',
    needs: 'message',
    severity: 'error',
    section: 'schema',
    consequence: 'Hosts on an official SDK refuse the whole result.',
    fix: 'Give the result the members that this revision’s schema requires, and leave unused ones out rather than null.',
    answer: ({ request, result }, { revision, isModern }) => {
      const { method, sequel } = request
      // An older server may answer the probe for the new era in any way.
      if (result === undefined || !isRevision(revision) || (method === 'server/discover' && !isModern)) return undefined
      const isFinal = (!isModern || (stringAt(result, 'resultType') ?? 'complete') === 'complete') && sequel !== 'task'
      const problem = shapeProblem(method, result, revision, isFinal)
      const subject = subjectOf(request)
      return problem && { subject, message: `In the answer to ${subject}, ${problem}.` }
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
    name: 'structured-content-missing',
    severity: 'error',
    section: 'outputSchema',
    consequence: 'Hosts that check results turn the call into an error.',
    fix: 'Return structuredContent with every success, or take the outputSchema away.',
    answer: (answered, state) => {
      if (!outputSchemaFor(answered, state) || member(answered.toolResult, 'structuredContent')) return undefined
      const { name } = answered.request.call
      return { subject: name, message: `${name} has an outputSchema, and its result has no structuredContent.` }
    },
  },
  {
    name: 'structured-content-invalid',
    severity: 'error',
    section: 'outputSchema',
    consequence: 'Hosts that check results turn the call into an error.',
    fix: 'Make the result and the outputSchema agree.',
    answer: validated(({ problems }, tool) => {
      // A format is only an annotation, unless a schema opts in.
      const problem = problems.find(({ isFormat }) => !isFormat)
      return problem && `The result of ${tool} breaks its outputSchema at ${problem.pointer || '/'}: ${problem.message}`
    }),
  },
  {
    name: 'structured-content-unchecked',
    severity: 'warning',
    section: 'outputSchema',
    consequence: 'The result may break its outputSchema, and a host that applies the schema may hang or fail.',
    fix: 'Look for a pattern that backtracks, such as (a+)+, or a $ref that leads nowhere.',
    answer: validated(
      ({ unchecked }, tool) => unchecked && `The result of ${tool} was not held against its outputSchema. ${unchecked}`,
    ),
  },
]
