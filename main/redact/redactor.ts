/** Takes secrets out of whatever leaves Wirescope: sessions, HAR files, baselines and reports. */
import { quote } from '@shared/json/text'
import { asString, isJsonObject, type Json, kindOfJson, printJson } from '@shared/json/value'
import { type MarkedType, REDACTED } from '@shared/secrets'
import type { Redaction } from '@shared/sessions'
import { encodingOf, findInAnyEncoding, MOST_LAYERS, readingsOf, type Span, textOfBytes } from '../secrets/encodings'
import { type ByteSpan, notedBytes } from '../secrets/noted-secrets'
import { replaceSpans, SHORTEST_SOUGHT } from '../secrets/secret-set'
import { bufferOf } from '../util/bytes'
import { runFinder } from '../util/runs'
import { detectByName, type Detected, detectInText, KEY_BEGINS } from './detect'
import { type Finding, findInJson, isJsonText, type Scalar } from './json-walk'
import { type KindFinder, loadKnownKinds } from './known-kinds'
import { replaceAtPaths, scalarsOf } from './paths'
import { type Secret, SecretsFound } from './secrets-found'

/** Every key that secretlint knows is one such word. */
const eachLongWord = runFinder(/[\w+/=.:-]/, 20)
const MOST_REMEMBERED = 20_000
/** V8 copies a slice this short, where a longer one would keep the whole of its frame in memory. */
const LONGEST_REMEMBERED = 12
/** A longer word is a file in base64. */
const LONGEST_WORD = 8192
const WORDS_PER_SCAN = 2000
const KNOWN = 'a known secret'

/** A password that is an ordinary word, such as "text", is left where the protocol or the file's format needs that word. */
function isStructural({ kind, key, depth, layer }: Scalar, isMessage: boolean | undefined): boolean {
  if (kind === 'key') return true
  if (layer > 0 || isMessage === undefined) return false
  if (!isMessage)
    return kind === 'number' || /^(?:event|from|reason|method|id|transport|kind|startedAt|rule|path|tool)$/.test(key)
  return (
    /^(?:jsonrpc|method|type|role|mimeType|protocolVersion|progressToken|requestId)$/.test(key) ||
    (depth === 1 && key === 'id') ||
    (depth === 2 && (key === 'name' || key === 'code'))
  )
}

const SCHEMA_WORDS = /^(?:type|title|description|format|pattern|(?:min|max)\w*)$/

/** A schema with a default, examples or a list of values may hold the secret itself. */
const isSchema = (value: Json): boolean =>
  isJsonObject(value) &&
  /^(?:string|number|integer|boolean)$/.test(asString(value.get('type')) ?? '') &&
  [...value.keys()].every((key) => SCHEMA_WORDS.test(key))

/**
 * First it studies all that will go out, and then it redacts: a value that is a secret in one place is taken out of
 * all the others too, and always gets the same mark.
 */
export class Redactor {
  readonly found = new SecretsFound()
  /** How many spellings the given secrets have. Those secrets may be nowhere in what is studied. */
  private readonly knownCount: number
  private hasMetKnown = false
  /** Long words that secretlint has yet to see. It is given many at once, since each run has a fixed cost. */
  private readonly words = new Set<string>()
  /** Short texts that have been studied. Keys, methods and the like are in every frame. */
  private readonly studied = new Set<string>()
  /** Some secret is too short to be looked for, and so has to be detected again where it stands. */
  private hasShortSecret = false
  /** A private key is being printed, a line to a frame. */
  private isInKey = false

  private constructor(
    readonly redaction: Redaction,
    private readonly findKinds: KindFinder | undefined,
  ) {
    for (const secret of redaction.secrets) this.found.add(secret, KNOWN)
    this.knownCount = this.found.set.size
  }

  static async create(redaction: Redaction): Promise<Redactor> {
    return new Redactor(redaction, redaction.tokens ? await loadKnownKinds() : undefined)
  }

  /** For a caller that cannot wait for secretlint to load. It goes by names, shapes and what was noted. */
  static withoutKnownKinds(redaction: Redaction): Redactor {
    return new Redactor(redaction, undefined)
  }

  /** Whether there is nothing to take out of what it has studied. */
  get isIdle(): boolean {
    this.scanWords()
    return !this.hasMetKnown && this.found.set.size === this.knownCount && this.redaction.paths.length === 0
  }

  /** Learns the values at the places that were noted as secret while recording. */
  studyNoted(bytes: Uint8Array, spans: ByteSpan[]): void {
    for (const span of spans) {
      const [spelt = '', ...readings] = readingsOf(textOfBytes(notedBytes(bytes, span) ?? new Uint8Array()))
      if (spelt !== '') this.found.add(spelt, KNOWN, readings)
      this.hasMetKnown = true
    }
  }

  /** `isJson` may be given by a caller that has scanned the frame. */
  studyFrame(bytes: Uint8Array, isJson?: boolean): void {
    const text = textOfBytes(bytes)
    isJson ??= isJsonText(text)
    if (!isJson) this.studyKeyLine(text)
    else if (this.redaction.paths.length > 0) {
      replaceAtPaths(text, this.redaction.paths, (value, path) => {
        // A path such as `$..password` also matches that argument's schema, whose words are no secrets.
        if (isSchema(value)) return undefined
        for (const scalar of scalarsOf(value)) if (!REDACTED.test(scalar) && scalar) this.found.add(scalar, path)
        return undefined
      })
    }
    this.studyText(text, isJson)
  }

  studyText(text: string, isJson = isJsonText(text)): void {
    this.found.reserveMarksIn(text)
    if (this.knownCount > 0) this.hasMetKnown ||= this.found.set.find(text).length > 0
    if (!this.redaction.tokens) return
    if (!isJson) return this.studyPlain(text)
    findInJson(text, (scalar) => {
      this.learn(scalar.text, detectByName(scalar))
      if (!scalar.holdsJson && scalar.kind !== 'number') this.studyPlain(scalar.text)
      return []
    })
  }

  /** Where the secrets that it has found so far stand in a text, as it is spelt. */
  spansIn(text: string): Array<{ start: number; end: number }> {
    this.scanWords()
    return this.found.set.findVerbatim(text)
  }

  /** A frame that has been studied, without its secrets. Undefined when it has none. All its other bytes stay. */
  frame(bytes: Uint8Array, isJson?: boolean): Buffer | undefined {
    return this.inBytes(bytes, isJson, true)
  }

  /** As `frame`, for the other lines of a session. */
  line(bytes: Uint8Array, isJson?: boolean): Buffer | undefined {
    return this.inBytes(bytes, isJson, false)
  }

  /** Any text without its secrets, also those that only it shows. JSON stays JSON. Call this before cutting a text. */
  text(text: string): string {
    const isJson = isJsonText(text)
    this.studyText(text, isJson)
    this.scanWords()
    return this.replace(text, isJson, undefined)
  }

  /**
   * A copy of plain data, such as a report, without secrets in any string that is not under one of `keptKeys`. What is
   * left of a secret that was cut short goes too.
   */
  data<Data>(data: Data, keptKeys: string[] = []): Data {
    const isOpen = (key: string, value: unknown): value is string =>
      typeof value === 'string' && !keptKeys.includes(key)
    const json = JSON.stringify(data, (key, value: unknown) => {
      if (isOpen(key, value)) this.studyText(value)
      return value
    })
    this.scanWords()
    return JSON.parse(json, (key, value: unknown) =>
      isOpen(key, value) ? this.replace(value, isJsonText(value), undefined, true) : value,
    ) as Data
  }

  private readonly markOfValue = (value: Json, path: string): string | undefined => {
    if (value === '' || isSchema(value)) return undefined
    const secret = this.found.named(typeof value === 'string' ? value : printJson(value), path)
    return this.found.mark(secret, kindOfJson(value) as MarkedType)
  }

  private inBytes(bytes: Uint8Array, isJson: boolean | undefined, isMessage: boolean): Buffer | undefined {
    const { paths } = this.redaction
    if (this.isIdle) return undefined
    const encoding = encodingOf(bytes)
    const original = bufferOf(bytes).toString(encoding)
    isJson ??= isJsonText(original)
    const hasPaths = isJson && isMessage && paths.length > 0
    if (!hasPaths && !this.mayHoldSecret(original)) return undefined
    const marked = hasPaths ? replaceAtPaths(original, paths, this.markOfValue) : original
    const text = this.replace(marked, isJson, isMessage)
    return text === original ? undefined : Buffer.from(text, encoding)
  }

  /** One search of a whole line clears most lines, and costs much less than a search of each of its strings. */
  private mayHoldSecret(text: string): boolean {
    let readings = 0
    const spans = findInAnyEncoding(text, (reading) => {
      readings++
      return this.found.set.findVerbatim(reading)
    })
    // The search of one string can look through more layers than are left over here.
    return spans.length > 0 || readings > MOST_LAYERS || this.hasShortSecret
  }

  private studyPlain(text: string): void {
    if (text.length < 6) return
    if (text.length <= LONGEST_REMEMBERED) {
      if (this.studied.has(text)) return
      if (this.studied.size < MOST_REMEMBERED) this.studied.add(text)
    }
    findInAnyEncoding(text, (plain) => {
      this.learn(plain, detectInText(plain))
      eachLongWord(plain, (word) => word.length <= LONGEST_WORD && this.words.add(word))
      return []
    })
    if (this.words.size >= WORDS_PER_SCAN) this.scanWords()
  }

  /** A server may print a private key to stderr, where each of its lines is a frame. */
  private studyKeyLine(line: string): void {
    if (!this.redaction.tokens) return
    const body = this.isInKey && /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{4}[A-Za-z0-9+/]*={0,2}$/.exec(line.trimEnd())?.[0]
    if (body) this.found.add(body, 'a private key')
    const isBetween = this.isInKey && /^(?:[\w-]+: .*)?$/.test(line.trim())
    this.isInKey = !line.includes('-----END') && (Boolean(body) || isBetween || KEY_BEGINS.test(line))
  }

  private learn(text: string, detected: Detected): Array<Span<Secret>> {
    return detected.map(({ start, end, found }) => {
      const value = text.slice(start, end)
      this.hasShortSecret ||= value.length < SHORTEST_SOUGHT
      return { start, end, found: this.found.add(value, found, readingsOf(value).slice(1)) }
    })
  }

  private scanWords(): void {
    if (this.words.size === 0) return
    const text = [...this.words].join('\n')
    this.words.clear()
    this.findKinds?.(text, (secret, service) => this.found.add(secret, `looks like a token (${service})`))
  }

  /** `isMessage` is undefined for a text that is not a line of a session, and has no structure to keep. */
  private replace(text: string, isJson: boolean, isMessage: boolean | undefined, mayBeCut = false): string {
    const { set } = this.found
    if (set.size === 0) return text
    const inText = (plain: string, withOrdinaryWords = true): Array<Span<Secret>> => {
      const spans = set.find(plain, { withOrdinaryWords, cutAt: mayBeCut ? 'any end' : undefined })
      if (!this.hasShortSecret) return spans
      return spans.concat(findInAnyEncoding(plain, (reading) => this.learn(reading, detectInText(reading))))
    }
    const inScalar = (scalar: Scalar): Array<Span<Secret>> => {
      const mayChange = !isStructural(scalar, isMessage)
      if (scalar.holdsJson) return set.findVerbatim(scalar.text, false).filter(({ found }) => isJsonText(found.value))
      if (scalar.kind === 'number')
        return set.findVerbatim(scalar.text).filter(({ start, end }) => mayChange && end - start === scalar.text.length)
      const spans = inText(scalar.text, mayChange)
      return this.hasShortSecret ? spans.concat(this.learn(scalar.text, detectByName(scalar))) : spans
    }
    const findings: Array<Finding<Secret>> = isJson ? findInJson(text, inScalar) : inText(text)
    if (findings.length === 0) return text
    const spans = findings.map((finding) => ({ start: finding.start, end: finding.end, found: finding }))
    return replaceSpans(text, spans, ({ found, quoting }) => {
      if (quoting === undefined) return this.found.mark(found)
      let mark = quote(this.found.mark(found, 'number'))
      for (let layer = 0; layer < quoting; layer++) mark = quote(mark).slice(1, -1)
      return mark
    })
  }
}
