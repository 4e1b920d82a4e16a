import { type JsonText, member, objectText, withMembers } from '@shared/json/text'
import { parseJson } from '@shared/json/value'
import { call } from '../../bridge'
import { useConnection } from '../client/store'
import { readEntry } from '../form/entry'
import type { FormContextValue } from '../form/parts'
import { keyOf, type Subject, useWorkbench } from './store'

/** Asks the server to complete a field, telling it what the others hold. Undefined if it does not offer that. */
export function useCompletion(subject: Subject, schema: JsonText): FormContextValue['complete'] {
  const { serverId, tab, id } = subject
  const state = useConnection(serverId)
  // The oldest revision had completion, and no capability for it.
  const isOffered =
    member(state?.greeting?.capabilities, 'completions') !== undefined || state?.greeting?.revision === '2024-11-05'
  if (state?.phase !== 'connected' || !isOffered || tab === 'Tools') return undefined
  const ref = JSON.stringify(tab === 'Prompts' ? { type: 'ref/prompt', name: id } : { type: 'ref/resource', uri: id })
  return (name, typed) => {
    const entry = useWorkbench.getState().entries[keyOf(subject)]
    const others = withMembers((entry && readEntry(entry, parseJson(schema)).text) ?? '{}', { [name]: undefined })
    const context = others === '{}' ? undefined : objectText({ arguments: others })
    const argument = JSON.stringify({ name, value: typed })
    return call('connections.complete', serverId, objectText({ ref, argument, context }))
  }
}
