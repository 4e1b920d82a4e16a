/** The ways in which servers write an answer. An answer is an `error`, a `record` with what was `done` to it, or `items`. */
import { capital } from './design'

const spaced = (name) => name.replaceAll(/_|(?=[A-Z])/g, ' ').toLowerCase()
const phrases = (fields) => Object.entries(fields).map(([name, value]) => `${spaced(name)} ${value}`)
const labelled = (fields) => Object.entries(fields).map(([name, value]) => `${capital(spaced(name))}: ${value}`)
const named = (id) => (typeof id === 'number' ? `#${id}` : id)

function dataOf({ noun, done, record, items, extras }, { isWrapped }) {
  if (items && !isWrapped) return { [`${noun}s`]: items, ...extras }
  if (items) return { ok: true, data: items, meta: extras }
  const fields = { ...(done && { result: done }), ...record }
  return isWrapped ? { ok: true, [noun]: fields, ...extras } : { ...fields, ...extras }
}

function summaryOf(record) {
  if (Object.keys(record)[0] === 'title') return `(${phrases(record).join(', ')})`
  const [[, id], ...rest] = Object.entries(record)
  return rest.length > 0 ? `${named(id)} (${phrases(Object.fromEntries(rest)).join(', ')})` : named(id)
}

function sentenceOf({ noun, done, record, items, extras }) {
  const tail = phrases(extras).map((phrase) => `${capital(phrase)}.`)
  if (!items) return [`${done ? `${capital(done)} ${noun}` : capital(noun)} ${summaryOf(record)}.`, ...tail].join(' ')
  const head = items.length > 0 ? `Found ${items.length} ${noun}${items.length > 1 ? 's' : ''}:` : `No ${noun}s found.`
  return [head, ...items.map((item) => `- ${summaryOf(item)}`), ...tail].join('\n')
}

function linesOf({ noun, done, record, items, extras }) {
  const head = items ? `${capital(noun)}s` : `${capital(noun)} ${done ?? 'details'}`
  const blocks = [...(items ?? [record]), extras].map((fields) => labelled(fields).join('\n'))
  return [head, ...blocks].filter(Boolean).join('\n\n')
}

const row = (cells) => `| ${cells.join(' | ')} |`

function markdownTable([head, ...rows]) {
  return [head, head.map(() => '---'), ...rows].map(row)
}

/** Each column is as wide as its widest cell. */
function asciiTable(table) {
  const widths = table[0].map((_, column) => Math.max(...table.map((cells) => cells[column].length)))
  const [head, ...rows] = table.map((cells) => row(cells.map((cell, column) => cell.padEnd(widths[column]))))
  const rule = `+${widths.map((width) => '-'.repeat(width + 2)).join('+')}+`
  return [rule, head, rule, ...rows, rule, `(${rows.length} ${rows.length === 1 ? 'row' : 'rows'})`]
}

function tableOf(answer, draw) {
  const { items, extras } = answer
  if (!items?.length) return sentenceOf(answer)
  const table = [Object.keys(items[0]), ...items.map((item) => Object.values(item).map(String))]
  return [...draw(table), ...labelled(extras)].join('\n')
}

const TEXTS = {
  json: (answer, design) => JSON.stringify(dataOf(answer, design)),
  prettyJson: (answer, design) => JSON.stringify(dataOf(answer, design), null, 2),
  twin: (answer, design) => JSON.stringify(dataOf(answer, design)),
  twinSentence: sentenceOf,
  sentence: sentenceOf,
  lines: linesOf,
  markdown: (answer) => tableOf(answer, markdownTable),
  ascii: (answer) => tableOf(answer, asciiTable),
}

export function resultOf(answer, design) {
  if (answer.error) return { content: [{ type: 'text', text: answer.error }], isError: true }
  return {
    content: [{ type: 'text', text: TEXTS[design.format](answer, design) }],
    ...(design.format.startsWith('twin') && { structuredContent: dataOf(answer, design) }),
  }
}
