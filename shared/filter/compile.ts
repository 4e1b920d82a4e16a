import { messageOf, UserError } from '../errors'
import { escapeRegExp } from '../regexp'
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

/** Terms are separated by spaces and must all hold. Throws a UserError that names a faulty term. */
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
const SEPARATORS = /\sof\s|[\s=⇒:[\]↵]/

function textTest(text: string): Test {
  const needle = text.toLowerCase()
  const holds = (haystack: string): boolean => haystack.toLowerCase().includes(needle)
  if (!SEPARATORS.test(needle)) return (subject) => subject.texts().some(holds)

  // A row shows `"sku":"A-1"` as `sku=A-1`, and that finds the member wherever it stands.
  const [, key, value = ''] = /^([^\s=]+)=(.*)$/s.exec(needle) ?? []
  const pair = key === undefined ? undefined : new RegExp(`${escapeRegExp(key)}"\\s*:\\s*"?${escapeRegExp(value)}`, 'i')
  const allPieces = needle.split(SEPARATORS)
  const words = allPieces.filter((piece) => !/^[\d,]*$/.test(piece))
  return (subject) => {
    const texts = subject.texts().map((haystack) => haystack.toLowerCase())
    if (texts.some((haystack) => haystack.includes(needle) || pair?.test(haystack))) return true
    // A summary is slow to make, so it is only searched if the messages hold all the pieces.
    // That of a list counts its items, and that number is in no message.
    const pieces = subject.method.endsWith('/list') ? words : allPieces
    const mayMatch = pieces.every((piece) => texts.some((haystack) => haystack.includes(piece)))
    return mayMatch && holds(subject.summary?.() ?? '')
  }
}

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
