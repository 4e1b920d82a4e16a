import { type JsonText, member, objectText, quote, withMembers } from '@shared/json/text'
import { parseJson } from '@shared/json/value'
import { call } from '../../bridge'
import { useConnection } from '../client/store'
import type { FormContextValue } from '../form/context'
import { readEntry } from '../form/entry'
import { keyOf, type Subject, useWorkbench } from './store'

/** A schema of strings, for a prompt's arguments or a template's variables. */
export function stringsSchema(fields: Array<{ name: string; description?: string; isRequired: boolean }>): JsonText {
  const properties = Object.fromEntries(fields.map(({ name, description }) => [name, { type: 'string', description }]))
  return JSON.stringify({
    type: 'object',
    properties,
    required: fields.filter(({ isRequired }) => isRequired).map(({ name }) => name),
  })
}

/** Asks the server to complete a field, telling it what the others hold. Undefined if it does not offer that. */
export function useCompletion(subject: Subject, ref: JsonText, schema: JsonText): FormContextValue['complete'] {
  const state = useConnection(subject.serverId)
  // The oldest revision had completion, and no capability for it.
  const isOffered =
    member(state?.greeting?.capabilities, 'completions') !== undefined || state?.greeting?.revision === '2024-11-05'
  if (state?.phase !== 'connected' || !isOffered) return undefined
  return (name, typed) => {
    const entry = useWorkbench.getState().entries[keyOf(subject)]
    const others = withMembers((entry && readEntry(entry, parseJson(schema)).text) ?? '{}', { [name]: undefined })
    const context = others === '{}' ? undefined : objectText({ arguments: others })
    return call(
      'connections.complete',
      subject.serverId,
      objectText({ ref, argument: objectText({ name: quote(name), value: quote(typed) }), context }),
    )
  }
}
