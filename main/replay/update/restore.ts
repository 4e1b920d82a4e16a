/**
 * A new answer goes among steps that stay as they are. So it takes the session's spelling of each linked id, which later
 * requests send, and of each hole, so that only the real change shows in a review.
 */
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser'
import { type Address, isWithin, valueAt, withValueAt } from '@shared/diff/path'
import { templateOf, wholeMatch } from '@shared/diff/template'
import { type JsonText, quote } from '@shared/json/text'
import { isJsonNumber, type Json, parseJson, printJson } from '@shared/json/value'
import type { Rule } from '@shared/replay'
import { append } from '../../util/append'
import { locate } from '../locate'
import type { Marked, Sides, SpanMark } from '../side'
import { cut, replaceSpans, textOf } from '../words'

export interface Edit {
  address: Address
  from: Json
  to: Json
}

/** Changes values in place, also in JSON that a string holds. An edit whose place has another value is passed over. */
export function withEdits(text: JsonText, edits: Edit[]): JsonText {
  const tree = edits.length > 0 ? parseTree(text) : undefined
  const byNode = new Map<Node, Edit[]>()
  for (const edit of edits) {
    let node = tree
    let depth = 0
    for (; node && node.type !== 'string' && depth < edit.address.length; depth++)
      node = findNodeAtLocation(node, [edit.address[depth]!])
    if (node) append(byNode, node, { ...edit, address: edit.address.slice(depth) })
  }
  const spans = Array.from(byNode, ([node, own]) => ({ start: node.offset, end: node.offset + node.length, node, own }))
  spans.sort((a, b) => a.start - b.start)
  return replaceSpans(text, spans, ({ node, own, ...span }) => {
    const { address, from, to } = own[0]!
    const written = cut(text, span)
    const holdsJson = node.type === 'string' && (address.length > 0 || Array.isArray(from))
    if (!holdsJson) return printJson(parseJson(written)) === printJson(from) ? printJson(to) : written
    const inner = withEdits(String(node.value), own)
    return inner === node.value ? written : quote(inner)
  })
}

/** A marked text of the new answer with the recorded spellings, and where each mark is in it then. */
function restored({ spans }: Marked, now: string): { text: string; spans: SpanMark[] } {
  let shift = 0
  const moved = spans.map((span) => {
    const start = span.start + shift
    shift += (span.recorded ?? cut(now, span)).length - (span.end - span.start)
    return { ...span, start, end: span.end + shift }
  })
  return { text: replaceSpans(now, spans, (span) => span.recorded ?? cut(now, span)), spans: moved }
}

/** A list with a rule goes in as it was compared, so that its items stay where the other rules look for them. */
export function restoringEdits(sides: Sides): Edit[] {
  const { document, rearranged, twins } = sides.after
  const spellings = spellingEdits(sides)
  const respelt = spellings.reduce<Json>((sofar, { address, to }) => withValueAt(sofar, address, to), document)
  const lists = rearranged.map(({ address, sent }) => ({ address, from: sent, to: valueAt(respelt, address) ?? null }))
  const edits: Edit[] = []
  for (const edit of [...lists, ...spellings]) {
    const outermost = lists.find(({ address }) => isWithin(edit.address, address))
    if ((outermost ?? edit) === edit) edits.push(edit)
  }
  const inTwins = twins
    .filter(({ isFolded }) => isFolded)
    .flatMap(({ text, data }) =>
      edits
        .filter(({ address }) => isWithin(address, data))
        .map((edit) => ({ ...edit, address: [...text, ...edit.address.slice(data.length)] })),
    )
  return [...edits, ...inTwins]
}

function spellingEdits({ before, after }: Sides): Edit[] {
  return after.marked.flatMap((marked): Edit[] => {
    const { address, whole } = marked
    const from = valueAt(after.document, address) ?? null
    const recorded = valueAt(before.document, address)
    if (whole?.why === 'redaction' && recorded !== undefined) return [{ address, from, to: recorded }]
    if (!marked.spans.some((span) => span.recorded !== undefined)) return []
    const { text } = restored(marked, textOf(from) ?? '')
    return [{ address, from, to: isJsonNumber(from) && !Number.isNaN(Number(text)) ? { number: text } : text }]
  })
}

/** Gives a new rule for each span that its own would not find again, because the words beside it have changed. */
export function movedRules({ after }: Sides, step: number, rules: Rule[]): Array<{ number: number; rule: Rule }> {
  return after.marked.flatMap((marked) => {
    if (!marked.spans.some(({ hasMoved }) => hasMoved)) return []
    const { text, spans } = restored(marked, textOf(valueAt(after.document, marked.address)) ?? '')
    return spans.flatMap(({ start, end, hasMoved, rule: number = 0 }) => {
      const rule = rules[number - 1]
      if (!hasMoved || (rule?.rule !== 'template' && rule?.rule !== 'link')) return []
      const pattern = templateOf(rule).core
      if (!wholeMatch(pattern, text.slice(start, end))) return []
      const { template, match } = locate(text, { start, end, pattern, isValue: rule.rule === 'link' }, spans)
      return { number, rule: { ...rule, template, match, ...(match ? { step } : {}) } }
    })
  })
}
