/** Takes secrets out of whatever leaves Wirescope: sessions, HAR files, baselines and reports. */
import { quote } from '@shared/json/text'
import { type Json, kindOfJson, printJson } from '@shared/json/value'
import { type MarkedType, REDACTED } from '@shared/secrets'
import type { Redaction } from '@shared/sessions'
import { encodingOf, findInAnyEncoding, MOST_LAYERS, readingsOf, type Span, textOfBytes } from '../secrets/encodings'
import { findLabelled } from '../secrets/labelled-words'
import { type ByteSpan, notedBytes } from '../secrets/noted-secrets'
import { isOrdinaryWord } from '../secrets/randomness'
import { replaceSpans, SHORTEST_SOUGHT } from '../secrets/secret-set'
import { bufferOf } from '../util/bytes'
import { runFinder } from '../util/runs'
import { detectByLabel, type Detected, detectInText } from './detect'
import { keysInAddress } from './detect/shapes'
import { type Finding, findInJson, isJsonText, type Scalar } from './json-walk'
import { type KindFinder, loadKnownKinds } from './known-kinds'
import { isInsideMark } from './marks'
import { withoutParts } from './parts'
import { replaceAtPaths, scalarsOf } from './paths'
import { eachRandom, PLAIN_OUTPUT, placeOf } from './places'
import { PlainLines } from './plain-lines'
import { type Secret, SecretsFound } from './secrets-found'
import { choicesFor, isListedChoice, type Staying } from './staying'
import { isSchema, isStructural } from './structural'
import { textsIn, withTexts } from './texts'

/** Every key that secretlint knows is one such word. */
const eachLongWord = runFinder(/[\w+/=.:-]/, 20)
const MOST_REMEMBERED = 20_000
/** V8 copies a slice this short, where a longer one would keep the whole of its frame in memory. */
const LONGEST_REMEMBERED = 12
/** A longer word is a file in base64. */
const LONGEST_WORD = 8192
const WORDS_PER_SCAN = 2000
const KNOWN = 'a known secret'

/** A report gives a value by itself, or quotes it in a sentence, without the key that it was under. */
const standsAlone = (text: string, { start, end }: Span<Secret>): boolean =>
  end - start === text.length ||
  (text[start - 1] === '"' && text[end] === '"' && !/": ?$/.test(text.slice(Math.max(0, start - 4), start - 1)))

/**
 * First it studies all that will go out, and then it redacts: a value that is a secret in one place is taken out of
 * all the others too, and always gets the same mark. An ordinary word goes only where it is a secret.
 */
export class Redactor {
  readonly found = new SecretsFound()
  readonly redaction: Redaction
  /** The paths to redact that have matched nothing so far. */
  readonly unmatched: Set<string>
  /** If set, it is shown each frame and line as that goes out. */
  staying: Staying | undefined
  /** The places, as a preview lists them, whose values the user has chosen to redact. */
  private readonly chosen: Set<string>
  /** The ordinary words that stand at a path to redact, each with its key: they go under that key anywhere. */
  private readonly keyedWords = new Set<string>()
  private readonly plainLines = new PlainLines((secret, reason) => this.learnAcrossLines(secret, reason))
  /** How many spellings the given secrets have. Those secrets may be nowhere in what is studied. */
  private readonly knownCount: number
  private hasMetKnown = false
  /** Long words that secretlint has yet to see. It is given many at once, since each run has a fixed cost. */
  private readonly words = new Set<string>()
  /** Short texts that have been studied. Keys, methods and the like are in every frame. */
  private readonly studied = new Set<string>()
  /** Some secret is too short to be looked for, and so has to be detected again where it stands. */
  private hasShortSecret = false

  private constructor(
    redaction: Redaction,
    private readonly findKinds: KindFinder | undefined,
  ) {
    this.redaction = { ...redaction, paths: redaction.paths.filter((path) => !isListedChoice(path)) }
    this.chosen = new Set(redaction.paths.filter(isListedChoice))
    this.unmatched = new Set(redaction.paths)
    for (const secret of redaction.secrets) this.found.add(secret, KNOWN)
    this.knownCount = this.found.size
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
    const hasFound = this.hasMetKnown || this.found.size > this.knownCount
    return !hasFound && this.redaction.paths.length === 0 && !this.staying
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
    if (!isJson && this.redaction.tokens) this.plainLines.add(text)
    if (isJson && this.redaction.paths.length > 0) replaceAtPaths(text, this.redaction.paths, this.studyValue)
    this.studyText(text, isJson)
  }

  /** Learns the key in a server's own address, where no name says what it is. */
  studyAddress(address: string): void {
    if (!this.redaction.tokens) return
    for (const key of keysInAddress(address)) this.found.add(key, 'in the server’s address', readingsOf(key).slice(1))
  }

  studyText(text: string, isJson = isJsonText(text)): void {
    this.found.reserveMarksIn(text)
    if (this.knownCount > 0)
      this.hasMetKnown ||= this.found.set.find(text).length + this.found.words.find(text).length > 0
    if (this.chosen.size > 0) eachRandom(text, isJson, this.studyRandom)
    if (!this.redaction.tokens) return
    if (!isJson) return this.studyPlain(text)
    findInJson(text, (scalar) => {
      this.learn(scalar.text, detectByLabel(scalar))
      if (!scalar.holdsJson && scalar.kind !== 'number') this.studyPlain(scalar.text)
      return []
    })
  }

  /** Where the secrets that it has found so far stand in a text, as it is spelt. */
  spansIn(text: string): Array<{ start: number; end: number }> {
    this.scanWords()
    return this.found.set.findVerbatim(text).concat(findLabelled(this.found.words, text))
  }

  /** A frame that has been studied, without its secrets. Undefined when it has none. All its other bytes stay. */
  frame(bytes: Uint8Array, isJson?: boolean): Buffer | undefined {
    return this.inBytes(bytes, isJson, true)
  }

  /** As `frame`, for the other lines of a session. */
  line(bytes: Uint8Array, isJson?: boolean): Buffer | undefined {
    return this.inBytes(bytes, isJson, false)
  }

  /**
   * Any text without its secrets, also those that only it shows. JSON stays JSON. Call this before cutting a text. A value that
   * is given alone has lost its label, so it goes also if it is an ordinary word that is a secret anywhere.
   */
  text(text: string): string {
    const isJson = isJsonText(text)
    this.studyText(text, isJson)
    this.scanWords()
    return this.replace(text, isJson, undefined)
  }

  /**
   * Plain data, such as a report, without secrets in any string that is not under one of `keptKeys`. What is left of a
   * secret that was cut short goes too, and any other part of one.
   */
  data<Data>(data: Data, keptKeys: string[] = []): Data {
    const texts = [...textsIn(data, keptKeys)]
    for (const text of texts) this.studyText(text)
    this.scanWords()
    const redacted = new Map(texts.map((text) => [text, this.replace(text, isJsonText(text), undefined, true)]))
    const whole = withTexts(data, keptKeys, (text) => redacted.get(text) ?? text)
    return withoutParts(whole, this.found, keptKeys)
  }

  private readonly studyValue = (value: Json, path: string, key: string): undefined => {
    this.unmatched.delete(path)
    // A path such as `$..password` also matches that argument's schema, whose words are no secrets.
    if (isSchema(value)) return
    for (const scalar of scalarsOf(value)) {
      if (scalar === '' || REDACTED.test(scalar)) continue
      // A name or a longer number that the user wants out is personal, wherever it is repeated.
      const isOrdinary = isOrdinaryWord(scalar) && !/^[A-Z][a-z]|^\d{5}/.test(scalar)
      this.found.add(scalar, path, [], isOrdinary)
      if (isOrdinary) this.keyedWords.add(`${key}:${scalar}`)
    }
  }

  private readonly studyRandom = (value: string, place: string): void => {
    if (this.isChosen('random', place)) this.found.add(value, `chosen at ${place}`, readingsOf(value).slice(1))
  }

  private isChosen(kind: 'random' | 'words', place: string): boolean {
    const choices = choicesFor(this.chosen, kind, place)
    for (const choice of choices) this.unmatched.delete(choice)
    return choices.length > 0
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
    const marked = hasPaths ? replaceAtPaths(original, paths, this.markOfValue) : original
    const text = hasPaths || this.mayHoldSecret(original) ? this.replace(marked, isJson, isMessage) : original
    this.staying?.read(text, isJson, isMessage, this.found.words)
    return text === original ? undefined : Buffer.from(text, encoding)
  }

  /** One search of a whole line clears most lines, and costs much less than a search of each of its strings. */
  private mayHoldSecret(text: string): boolean {
    let readings = 0
    const spans = findInAnyEncoding(text, (reading) => {
      readings++
      const { set, words } = this.found
      return words.size === 0
        ? set.findVerbatim(reading)
        : set.findVerbatim(reading).concat(words.findVerbatim(reading))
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

  /** A line alone lacks the label that the other lines gave, so even an ordinary word has to go everywhere. */
  private learnAcrossLines(secret: string, reason: string): void {
    if (!this.found.get(secret)) this.found.add(secret, reason, [], false)
  }

  private learn(text: string, detected: Detected): Array<Span<Secret>> {
    const unmarked = detected.filter((span) => !isInsideMark(text, span))
    return unmarked.map(({ start, end, found }) => {
      const value = text.slice(start, end)
      this.hasShortSecret ||= value.length < SHORTEST_SOUGHT
      return { start, end, found: this.found.add(value, found, readingsOf(value).slice(1)) }
    })
  }

  /** What is detected again where it stands. With `tokens` off, only a known secret counts. */
  private inPlace(text: string, detected: Detected): Array<Span<Secret>> {
    const isKnown = ({ start, end }: Span<string>): boolean => this.found.get(text.slice(start, end)) !== undefined
    return this.learn(text, this.redaction.tokens ? detected : detected.filter(isKnown))
  }

  private scanWords(): void {
    this.plainLines.flush()
    if (this.words.size === 0) return
    const text = [...this.words].join('\n')
    this.words.clear()
    this.findKinds?.(text, (secret, service) => this.found.add(secret, `looks like a token (${service})`))
  }

  /** `isMessage` is undefined for a text that is not a line of a session, and has no structure to keep. */
  private replace(text: string, isJson: boolean, isMessage: boolean | undefined, mayBeCut = false): string {
    const { set, words } = this.found
    if (this.found.size === 0) return text
    const inText = (plain: string, withShort: boolean, place: () => string): Array<Span<Secret>> => {
      const spans = set.find(plain, { withShort, cutAt: mayBeCut ? 'any end' : undefined })
      const ordinary = withShort ? words.find(plain) : []
      if (ordinary.length === 0 && !this.hasShortSecret) return spans
      if (ordinary.length > 0 && this.chosen.size > 0 && this.isChosen('words', place())) return spans.concat(ordinary)
      const detected = findInAnyEncoding(plain, (reading) => this.inPlace(reading, detectInText(reading)))
      const alone = isMessage === undefined && !isJson ? ordinary.filter((span) => standsAlone(plain, span)) : []
      return spans.concat(detected, findLabelled(words, plain), alone)
    }
    const inScalar = (scalar: Scalar): Array<Span<Secret>> => {
      const { kind, key, text: value } = scalar
      const mayChange = !isStructural(scalar, isMessage)
      if (scalar.holdsJson) return set.findVerbatim(value, false).filter(({ found }) => isJsonText(found.value))
      let spans = inText(value, mayChange, () => placeOf(text, scalar))
      if (kind === 'number') spans = spans.filter(({ start, end }) => mayChange && end - start === value.length)
      const word = kind === 'key' ? undefined : words.get(value)
      if (word && mayChange && this.keyedWords.has(`${key}:${value}`))
        spans.push({ start: 0, end: value.length, found: word })
      // A known word goes under any name that may be a secret's.
      const isKnownThere = word?.reason === KNOWN && mayChange && scalar.labels().some(({ name }) => name === key)
      if (word && isKnownThere) spans.push({ start: 0, end: value.length, found: word })
      const mayBeLabelled = this.hasShortSecret || words.findVerbatim(value).length > 0
      return mayBeLabelled ? spans.concat(this.inPlace(value, detectByLabel(scalar))) : spans
    }
    const findings: Array<Finding<Secret>> = isJson
      ? findInJson(text, inScalar)
      : inText(text, true, () => PLAIN_OUTPUT)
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
