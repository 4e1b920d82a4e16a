import type { ListItem } from '@shared/ipc/connections'
import { type JsonText, member, members, stringAt } from '@shared/json/text'
import { type ListName, LISTS } from '@shared/lists'
import { mirrorsOf } from '../protocol/body-headers'

/** One item of a server's list, as the window shows it. */
export function itemOf(name: ListName, json: JsonText, at: number): ListItem {
  const fields = new Map(members(json))
  const id = stringAt(fields.get(LISTS[name].id))
  const annotations = fields.get('annotations')
  const nameAsTitle = LISTS[name].id === 'name' ? undefined : fields.get('name')
  const schemaProblem = name === 'tools' ? schemaProblemOf(json, fields.get('inputSchema')) : undefined
  return {
    id: id ?? `(item ${at + 1})`,
    title: stringAt(fields.get('title') ?? member(annotations, 'title') ?? nameAsTitle),
    description: stringAt(fields.get('description')),
    effect: effectOf(annotations),
    problem: id === undefined ? `It has no "${LISTS[name].id}".` : schemaProblem,
    json,
  }
}

function effectOf(annotations: JsonText | undefined): ListItem['effect'] {
  if (member(annotations, 'readOnlyHint') === 'true') return 'read-only'
  return member(annotations, 'destructiveHint') === 'true' ? 'destructive' : undefined
}

function schemaProblemOf(tool: JsonText, inputSchema: JsonText | undefined): string | undefined {
  if (inputSchema?.[0] === '{') return mirrorsOf(tool).problem
  return 'It has no inputSchema, which hosts require. Many refuse the whole list for it.'
}
