import type { ListItem } from '@shared/ipc/connections'
import { type JsonText, member, members, stringAt } from '@shared/json/text'
import { type ListName, LISTS } from '@shared/lists'
import { mirrorsOf } from '../protocol/body-headers'

/** One item of a server's list, as the window shows it. */
export function itemOf(name: ListName, json: JsonText, at: number): ListItem {
  const fields = new Map(members(json))
  const id = stringAt(fields.get(LISTS[name].id))
  const hint = (key: string): boolean => member(fields.get('annotations'), key) === 'true'
  const schemaProblem =
    fields.get('inputSchema')?.[0] === '{'
      ? mirrorsOf(json).problem
      : 'It has no inputSchema, which hosts require. Many refuse the whole list for it.'
  return {
    id: id ?? `(item ${at + 1})`,
    title: stringAt(
      fields.get('title') ??
        member(fields.get('annotations'), 'title') ??
        (LISTS[name].id === 'name' ? undefined : fields.get('name')),
    ),
    description: stringAt(fields.get('description')),
    effect: hint('readOnlyHint') ? 'read-only' : hint('destructiveHint') ? 'destructive' : undefined,
    problem: id === undefined ? `It has no "${LISTS[name].id}".` : name === 'tools' ? schemaProblem : undefined,
    json,
  }
}
