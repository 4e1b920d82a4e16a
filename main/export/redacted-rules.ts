/** Takes the secrets out of a rules file, and leaves each rule as sharp as it was. */
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser'
import { member, quote } from '@shared/json/text'
import { isJsonObject, type Json, parseJson, printJson, tryParseJson } from '@shared/json/value'
import { replyText } from '../protocol/reply'
import { type AnswerPair, markRules } from '../redact/mark-rules'
import type { Redactor } from '../redact/redactor'
import { replaceSpans } from '../secrets/secret-set'
import { editNotes, parseNotes } from '../session/notes'
import { appliesTo, type Step } from '../session/step'

/** The members of a rule that are written in a language of ours. */
const SYNTAX = /^(?:path|template|value|pattern)$/
/** Stands where such a member was while the rest is redacted. There is nothing in it to take for a secret. */
const BLANK = '[[[null]]]'

/** The strings of the rules and the shapes, in order. To a detector, `token={hex:32}` would be a token. */
function syntaxIn(text: string): Node[] {
  const tree = parseTree(text)
  const strings = (node: Node | undefined, isWanted: boolean): Node[] => {
    if (node?.type === 'property')
      return strings(node.children?.[1], isWanted || SYNTAX.test(node.children?.[0]?.value))
    if (node?.type === 'string') return isWanted ? [node] : []
    return node?.children?.flatMap((child) => strings(child, isWanted)) ?? []
  }
  const under = (key: string): Node | undefined => tree && findNodeAtLocation(tree, [key])
  return [...strings(under('rules'), false), ...strings(under('marks'), true)].sort((a, b) => a.offset - b.offset)
}

function blanked(text: string, nodes: Node[]): string {
  const spans = nodes.map(({ offset, length }) => ({ start: offset, end: offset + length, found: BLANK }))
  return replaceSpans(text, spans, (blank) => blank)
}

export function studyRules(text: string, redactor: Redactor): void {
  const rest = blanked(text, syntaxIn(text))
  for (const form of [rest, printJson(parseJson(rest, { lenient: true }))]) redactor.studyText(form)
}

/** JSON in a block's text is opened, as it is for the paths of rules. */
function opened(value: Json, key = ''): Json {
  if (Array.isArray(value)) return value.map((item) => opened(item))
  if (key === 'structuredContent') return value
  if (isJsonObject(value)) return new Map(Array.from(value, ([name, item]) => [name, opened(item, name)]))
  return key === 'text' && typeof value === 'string' && /^\s*[{[]/.test(value) ? (tryParseJson(value) ?? value) : value
}

function seenIn({ answer, asks, notifications = [] }: Step): Json {
  const messages = (all: Array<string | undefined>): Json[] =>
    all.map((params) => new Map([['params', tryParseJson(params ?? '{}') ?? null]]))
  return new Map([
    [answer && 'error' in answer ? 'error' : 'result', opened(tryParseJson(answer ? replyText(answer) : '{}') ?? null)],
    ['asked', messages(asks.map(({ params }) => params))],
    ['notifications', messages(notifications.map(({ text }) => member(text, 'params')))],
  ])
}

function* answersOf(steps: Array<[Step, Step]>): Iterable<AnswerPair> {
  for (const [original, exported] of steps) {
    if (!exported.isRedacted) continue
    yield { original: seenIn(original), redacted: seenIn(exported), isFor: (rule) => appliesTo(rule, exported) }
  }
}

/** A known secret in a path or a template becomes its mark, which a replay fills in. */
function markedSyntax({ value, parent }: Node, { found }: Redactor): string {
  const secretsIn = (text: string): ReturnType<typeof found.set.find> => found.set.find(text, { withShort: false })
  let text = String(value)
  // Only a name in brackets can hold a mark.
  if (parent?.children?.[0]?.value === 'path')
    text = text.replace(/(?<!\.)\.(\w+)(?=[.[]|$)/g, (whole, name: string) =>
      secretsIn(name).length > 0 ? `['${name}']` : whole,
    )
  return replaceSpans(text, secretsIn(text), (secret) => found.mark(secret))
}

/** `steps` has each step of the session with that of its export. */
export function redactedRules(given: string, file: string, steps: Array<[Step, Step]>, redactor: Redactor): string {
  const notes = parseNotes(given, file)
  const { rules, marks } = markRules(notes.rules, answersOf(steps))
  let text = given
  for (const [at, rule] of rules.entries())
    if (rule !== notes.rules[at]) text = editNotes(text, { replaceRule: at, rule }, file)
  if (Object.keys(marks).length > 0) text = editNotes(text, { marks: { ...notes.marks, ...marks } }, file)

  const nodes = syntaxIn(text)
  const rest = blanked(text, nodes)
  const [first = '', ...pieces] = (redactor.line(Buffer.from(rest))?.toString() ?? rest).split(BLANK)
  const filled = pieces.map((piece, at) => {
    const node = nodes[at]
    if (!node) return BLANK + piece
    const marked = markedSyntax(node, redactor)
    return (marked === node.value ? text.slice(node.offset, node.offset + node.length) : quote(marked)) + piece
  })
  return first + filled.join('')
}
