import { oneLine } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { type JsonText, member, objectText, stringAt } from '@shared/json/text'
import { type ListName, LISTS } from '@shared/lists'
import { listAll } from '../client/lists'
import { withConnection } from './connect'
import { EXIT, type ExitCode, print, say } from './output'
import type { TargetOptions } from './target'

export function listText(what: ListName, items: JsonText[]): string {
  const { id } = LISTS[what]
  const names = items.map((item) => oneLine(stringAt(item, id) ?? member(item, id) ?? `(no ${id})`))
  const width = names.reduce((widest, name) => (name.length <= 40 ? Math.max(widest, name.length) : widest), 0)
  const about = (item: string): string =>
    oneLine((stringAt(item, 'description') ?? stringAt(item, 'title') ?? '').trim().split('\n')[0] ?? '', 120)
  return items.map((item, at) => `${`${names[at]?.padEnd(width)}  ${about(item)}`.trimEnd()}\n`).join('')
}

export function list(what: ListName, options: TargetOptions & { json?: boolean }): Promise<ExitCode> {
  return withConnection(options, async (connection, signal) => {
    const { key, noun } = LISTS[what]
    const { items, problem } = await listAll(connection, what, { signal })
    if (problem) say(problem)
    else if (items.length === 0) say(`The server has no ${noun}s.`)
    if (problem && items.length === 0) return EXIT.failed

    if (options.json) await print(`${prettyJson(objectText({ [key]: `[${items.join(',')}]` }))}\n`)
    else await print(listText(what, items))
    return problem ? EXIT.failed : EXIT.fine
  })
}
