import { messageOf, UserError } from '../errors'
import { FIELDS, type Test } from './fields'

const MAX_FILTER_LENGTH = 2000

export interface Filter {
  /** Undefined for an empty filter, which passes everything. */
  test: Test | undefined
  /** A user's regex may take for ever, so its caller has to be able to stop it. */
  hasRegex: boolean
  /** It asks what the checks have flagged, so they must have run. */
  needsChecks: boolean
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`
const TERM = new RegExp(
  String.raw`(?<not>-(?=[^\s-]))?(?:` +
    String.raw`/(?<regex>(?:[^/\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+)/(?<flags>[imsu]*)(?!\S)` +
    String.raw`|(?<field>${[...FIELDS.keys()].join('|')})(?<operator>:?[<>]=?|:)(?<value>${QUOTED}(?!\S)|\S*)` +
    String.raw`|(?<text>${QUOTED}(?!\S)|\S+))`,
  'gi',
)

/** Terms are parted by spaces and must all hold. Throws a UserError that names a faulty term. */
export function compileFilter(query: string): Filter {
  if (query.length > MAX_FILTER_LENGTH)
    throw new UserError(`A filter may have ${MAX_FILTER_LENGTH} characters at most.`)
  const cheap: Test[] = []
  const costly: Test[] = []
  let hasRegex = false
  let needsChecks = false

  for (const { groups = {} } of query.matchAll(TERM)) {
    const { not, regex, flags, field = '', operator = '', value = '', text } = groups
    const signed = (test: Test): Test => (not ? (subject) => !test(subject) : test)
    const known = FIELDS.get(field.toLowerCase())
    if (known) {
      needsChecks ||= known === FIELDS.get('is') && unquote(value).toLowerCase().split('|').includes('flagged')
      // A field with no value yet is still being typed.
      if (value !== '') cheap.push(signed(known.compile(operator.replace(/^:(?=.)/, ''), unquote(value))))
    } else if (regex !== undefined) {
      hasRegex = true
      costly.push(signed(regexTest(regex, flags)))
    } else costly.push(signed(textTest(unquote(text ?? ''))))
  }

  const tests = [...cheap, ...costly]
  return {
    test: tests.length === 0 ? undefined : (subject) => tests.every((test) => test(subject)),
    hasRegex,
    needsChecks,
  }
}

function unquote(word: string): string {
  return new RegExp(`^${QUOTED}$`).test(word) ? word.slice(1, -1).replace(/\\(["\\])/g, '$1') : word
}

/** Writes a value so that the filter reads it back as one term. */
export function quoteValue(value: string): string {
  return /^[^\s"<>][^\s"]*$/.test(value) ? value : `"${value.replace(/["\\]/g, '\\$&')}"`
}

/** A row's summary joins pieces of its messages with these. A text without them is found in the messages themselves. */
const JOINTS = /\sof\s|[\s=⇒:[\]↵]/

function textTest(text: string): Test {
  const needle = text.toLowerCase()
  const holds = (haystack: string): boolean => haystack.toLowerCase().includes(needle)
  if (!JOINTS.test(needle))
    return (subject) => subject.rawTexts?.()?.some(holds) !== false && subject.texts().some(holds)

  // A row shows `"sku":"A-1"` as `sku=A-1`, and that finds the member wherever it stands.
  const [, key, value = ''] = /^([^\s=]+)=(.*)$/s.exec(needle) ?? []
  const pair = key === undefined ? undefined : new RegExp(`${escaped(key)}"\\s*:\\s*"?${escaped(value)}`, 'i')
  const all = needle.split(JOINTS).filter(Boolean)
  // The summary of a list counts its items, and that number is in no message.
  const uncounted = all.filter((piece) => !/^[\d,]*$/.test(piece))
  const hasOnlySpaces = !/ of |[=⇒:[\]↵]/.test(needle)
  return (subject) => {
    const { method } = subject
    const raw = subject.rawTexts?.()?.map((haystack) => haystack.toLowerCase())
    const pieces = method.endsWith('/list') ? uncounted : all
    if (raw && !pieces.every((piece) => raw.some((haystack) => haystack.includes(piece)))) return false
    // There may be millions of these, and the summary of one is its own text.
    if (
      raw &&
      hasOnlySpaces &&
      method === 'notifications/message' &&
      !raw.some((haystack) => haystack.includes(needle))
    )
      return false
    return (
      subject.texts().some((haystack) => holds(haystack) || pair?.test(haystack)) || holds(subject.summary?.() ?? '')
    )
  }
}

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

function regexTest(source: string, flags: string | undefined): Test {
  try {
    const regex = new RegExp(source, flags)
    const readsSummary = /[=⇒]/.test(source)
    return (subject) =>
      subject.texts().some((haystack) => regex.test(haystack)) ||
      (readsSummary && subject.summary !== undefined && regex.test(subject.summary()))
  } catch (error) {
    throw new UserError(`${messageOf(error)}. To search for this text as it is, put it in double quotes.`)
  }
}
