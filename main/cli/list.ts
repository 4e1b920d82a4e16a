import { oneLine } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { type JsonText, member, objectText, stringAt } from '@shared/json/text'
import { type ListName, LISTS } from '@shared/lists'
import { nearestWord } from '@shared/nearest'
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

async function printItem(what: ListName, name: string, items: JsonText[]): Promise<ExitCode> {
  const { id, noun } = LISTS[what]
  const names = items.map((item) => stringAt(item, id) ?? '')
  const item = items[names.indexOf(name)]
  if (item === undefined) {
    const nearest = names.length > 0 ? ` The nearest is "${nearestWord(name, names)}".` : ''
    say(`The server lists no ${noun} "${name}".${nearest}`)
    return EXIT.failed
  }
  await print(`${prettyJson(item)}\n`)
  return EXIT.fine
}

export function list(
  what: ListName,
  name: string | undefined,
  options: TargetOptions & { json?: boolean },
): Promise<ExitCode> {
  return withConnection(options, async (connection, signal) => {
    const { key, noun } = LISTS[what]
    const { items, problem } = await connection.lists.read(what, { signal })
    if (problem) say(problem)
    if (problem && items.length === 0) return EXIT.failed
    if (name !== undefined) return printItem(what, name, items)
    if (items.length === 0) say(`The server has no ${noun}s.`)

    if (options.json) await print(`${prettyJson(objectText({ [key]: `[${items.join(',')}]` }))}\n`)
    else await print(listText(what, items))
    return problem ? EXIT.failed : EXIT.fine
  })
}
