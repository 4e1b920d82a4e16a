/** Tells a credential by its label, or by its shape. */
import { labelOf } from '@shared/secret-names'
import type { Span } from '../../secrets/encodings'
import { isOrdinaryWord, looksRandom } from '../../secrets/randomness'
import type { Scalar } from '../json-walk'
import { isStandIn } from './harmless'
import { eachLabelled, type Field, LABEL_HINT } from './labels'
import { shapesIn } from './shapes'
import { bracketsIn, elementsIn, outlineOf } from './structures'
import { tablesIn } from './tables'
import { type Detected, heldUnder, isJoinedWords, looksMadeUp } from './values'
import { labelledByWords } from './words-before'

export type { Detected } from './values'

/** The password in a word of a command line that is given as a list: `["-u", "ann:…"]` or `["-p…"]`. */
function inArgument({ key, previous, text }: Scalar): Detected {
  if (!/^(?:args|argv|arguments|cmd|command)$/i.test(key)) return []
  const before = /^(?:-u|--user)$/.test(previous) ? /^[^\s:]+:(?=.)/.exec(text) : /^-p(?=.)/.exec(text)
  const password = before ? text.slice(before[0].length) : ''
  if (!(looksMadeUp(password) || isJoinedWords(password)) || isStandIn(password)) return []
  return [{ start: text.length - password.length, end: text.length, found: 'a password in a command' }]
}

/** Whether a string or a number in JSON is a secret by what labels it. */
export function detectByLabel(scalar: Scalar): Detected {
  const { kind, text, holdsJson } = scalar
  if (kind === 'key' || holdsJson) return []
  const labels = scalar.labels()
  if (labels.length === 0) return text[0] === '-' || scalar.previous[0] === '-' ? inArgument(scalar) : []
  return labels.flatMap((label) => {
    // A number under `token` or `pass` is a count or an id.
    const isCount = kind === 'number' && (label.kind === 'token' || /^pass$/i.test(label.name))
    return isCount ? [] : heldUnder(label, text, 0)
  })
}

/** Whether a place is within a page's script. Places are asked for in order. */
function scriptTest(text: string): (at: number) => boolean {
  const tags = text.matchAll(/<(\/?)script\b/gi)
  let next = tags.next().value
  let isInside = false
  return (at) => {
    for (; next && next.index < at; next = tags.next().value) isInside = next[1] === ''
    return isInside
  }
}

/** In a script, `token:t` names a variable, and taking that out would break an app. */
function isLiteral(text: string, { start, end }: Span<string>): boolean {
  const value = text.slice(start, end)
  if (!/["'`]/.test(text[start - 1] ?? '')) return looksRandom(value, 20)
  return looksRandom(value) || (/^(?=.*\d)[^\s(){}]{6,}$/.test(value) && !isOrdinaryWord(value))
}

/** A name and its value on one line, with no brackets around them: `name=DB_PASSWORD value=…`. */
const NAME_THEN_VALUE =
  /(\b(?:name|key)["']?[:= ] ?["']?([\w./-]{1,64})["']?[,;]? {1,8}(?:--type \w+ )?-{0,2}value[:= ] ?["']?|(?:Parameter|Option)(?:Key|Name)=(\w{1,64}),\w{0,9}Value=)([^\s"',]{1,8192})/gi

/** The values that the structure of a text labels. */
export function labelledByStructure(text: string): Detected {
  const spans: Detected = []
  if (!LABEL_HINT.test(text)) return spans
  const read = (root: Field, withOwnKeys: boolean): void =>
    eachLabelled(root, ({ key, text: value = '', start }, label) => {
      // The words before a value are read with more care for where the value ends.
      if (!withOwnKeys && key === label.name) return
      for (const span of heldUnder(label, value, start)) spans.push(span)
    })
  for (const table of tablesIn(text)) read(table, true)
  if (text.includes('\n')) read(outlineOf(text), false)
  if (/[{[(]/.test(text)) read(bracketsIn(text), true)
  if (text.includes('<')) read(elementsIn(text), true)
  for (const { 1: before = '', 2: name, 3: parameter = '', 4: value = '', index } of text.matchAll(NAME_THEN_VALUE)) {
    const label = labelOf(name ?? parameter)
    if (label) spans.push(...heldUnder(label, value, index + before.length))
  }
  return spans
}

/** The credentials in a text that is not JSON. */
export function detectInText(text: string): Detected {
  if (text.length < 6) return []
  if (!LABEL_HINT.test(text)) return shapesIn(text)
  const labelled = labelledByWords(text).concat(labelledByStructure(text))
  const isInScript = scriptTest(text)
  labelled.sort((a, b) => a.start - b.start)
  return shapesIn(text).concat(labelled.filter((span) => !isInScript(span.start) || isLiteral(text, span)))
}
