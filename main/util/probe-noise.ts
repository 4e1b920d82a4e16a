/**
 * Finds what a server writes to stderr because it was sent `server/discover`, which it does not know. Time cannot tell:
 * the probe is sent before the server's first line, and stderr is not in step with stdout. So a log entry counts only
 * if it quotes the probe.
 */
import { stripVTControlCharacters } from 'node:util'
import { type Envelope, envelopesOf, idKey, kindOf } from '@shared/envelope'
import type { Frame } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { NEWEST_LEGACY_REVISION } from '@shared/revisions'

export const PROBE = 'server/discover'

const MOST_LINES = 2000
const LONGEST_LINE = 1000
const LONGEST_PROBE = 100_000
/** How long after the refusal a line may still be about it. */
const LATE_MS = 2000
/** Fewer lines say more than the line that would stand for them. */
const LEAST_FOLDED = 4
/** So many complaints, so soon before the refusal, are worth a guess. */
const SUSPECTS = { least: 10, withinMs: 250 }

/** The Python SDK tries a request against each model that it knows, and logs every field that does not fit. */
const VALIDATION = /Failed to validate request|validation errors for ClientRequest/
const VALIDATED_FIELD = /^\w+Request\.[\w.]+$/
/** Rich leaves out a time that it has just written, so an entry may begin with spaces. */
const RICH_ENTRY = /^ {1,24}(?:DEBUG|INFO|WARNING|ERROR|CRITICAL) /
const TRACEBACK = /^[\s+|╭┌─]*(?:Exception Group )?Traceback |^ {2}File "/
const CONTINUATION = /^(?:\s+\S|[}\])],?$)/
const COMPLAINT = /warn|error|fail|invalid|unknown|unsupported|unexpected/i
const OF_A_REQUEST = /request|method|message|rpc/i

/** One entry of a log, with the numbers that its lines were given. */
interface Entry {
  lines: number[]
  quotesProbe: boolean
  isValidation: boolean
}

/** Takes the frames of a connection as they come. It follows the latest probe, and costs next to nothing afterwards. */
export class ProbeNoise {
  /** The number that the probe's own frame was given. */
  probe: number | undefined
  private id = ''
  private phase: 'idle' | 'asked' | 'refused' | 'served on' = 'idle'
  private refusedAt = Infinity
  private entries: Entry[] = []
  private lineCount = 0
  private lastText = ''
  /** The entry that the next line may belong to, until the server sends a message. */
  private growing: Entry | undefined
  private complaintTimes: number[] = []
  private isListening = false

  /** Returns whether the frame may have changed the outcome. */
  take(frame: Frame, number: number): boolean {
    const { from, bytes, t } = frame
    if (t - this.refusedAt > LATE_MS || this.lineCount >= MOST_LINES) this.isListening = false
    if (from === 'client') {
      const probe = this.isListening ? undefined : probeIn(bytes)
      if (probe?.id !== undefined) this.begin(probe.id, number)
      return false
    }
    if (!this.isListening) return false
    if (from === 'stderr') this.takeLine(number, plainText(bytes), t)
    else if (this.phase === 'served on') this.growing = undefined
    else for (const envelope of envelopesOf(bytes) ?? []) this.takeMessage(envelope, t)
    return true
  }

  /** A server that fails so soon may have crashed with the very entry that quotes the probe. */
  exited(code: number | null, t: number): void {
    if (code && this.phase === 'served on' && t - this.refusedAt <= LATE_MS) this.phase = 'refused'
    this.growing = undefined
    this.isListening = false
  }

  /** The lines that the probe caused, and that tell of no trouble. */
  get lines(): number[] {
    return this.entries.filter((entry) => this.isNoise(entry)).flatMap(({ lines }) => lines)
  }

  /** The same lines, if they are enough to fold. */
  get folded(): number[] {
    const { lines } = this
    return lines.length < LEAST_FOLDED ? [] : lines
  }

  /** The first line of which it is too early to say whether it will be folded, or with how many others. */
  get firstUndecided(): number | undefined {
    if (!this.isListening) return undefined
    const isUndecided = (entry: Entry): boolean =>
      entry.quotesProbe ? entry === this.growing || !this.isNoise(entry) : entry === this.growing && entry.isValidation
    return this.entries.find(isUndecided)?.lines[0]
  }

  /** Whether stderr names the probe at all, also in a crash. */
  get isQuoted(): boolean {
    return this.entries.some(({ quotesProbe }) => quotesProbe)
  }

  /** How many complaints about a request came with the refusal, where none says which request. They are never folded. */
  get suspects(): number {
    if (this.isQuoted) return 0
    const { length } = this.complaintTimes.filter((t) => Math.abs(this.refusedAt - t) <= SUSPECTS.withinMs)
    return length < SUSPECTS.least ? 0 : length
  }

  /** The SDK's entry is a warning, after which it goes on. Of any other, only a further answer shows that. */
  private isNoise({ quotesProbe, isValidation }: Entry): boolean {
    return quotesProbe && (this.phase === 'served on' || (isValidation && this.phase === 'refused'))
  }

  private begin(id: string, number: number): void {
    Object.assign(this, new ProbeNoise())
    this.probe = number
    this.id = idKey(id)
    this.phase = 'asked'
    this.isListening = true
  }

  private takeMessage(envelope: Envelope, t: number): void {
    if (kindOf(envelope) !== 'answer') return
    if (this.phase === 'refused') {
      this.phase = 'served on'
      this.growing = undefined
    } else if (envelope.error === 'present' && [this.id, 'null'].includes(idKey(envelope.id ?? 'null'))) {
      this.phase = 'refused'
      this.refusedAt = t
    } else if (idKey(envelope.id ?? 'null') === this.id) {
      this.entries = []
      this.isListening = false
    } else {
      // The server has passed over the probe, and answers what came after it.
      this.phase = 'served on'
      this.refusedAt = t
    }
  }

  private takeLine(number: number, text: string, t: number): void {
    this.lineCount++
    if (COMPLAINT.test(text) && OF_A_REQUEST.test(text)) this.complaintTimes.push(t)
    let entry = this.entries.at(-1)
    if (!entry || this.lastText === '' || !continues(entry, text)) {
      const isValidation = VALIDATION.test(text) || VALIDATED_FIELD.test(text)
      entry = { lines: [], quotesProbe: false, isValidation }
      this.entries.push(entry)
      this.lastText = ''
    }
    entry.lines.push(number)
    // Rich wraps a line in the middle of a word.
    entry.quotesProbe ||= (this.lastText + text.trim()).includes(PROBE)
    this.lastText = text.trim()
    this.growing = entry
  }
}

function continues({ isValidation }: Entry, text: string): boolean {
  if (RICH_ENTRY.test(text) || TRACEBACK.test(text)) return false
  return CONTINUATION.test(text) || (isValidation && VALIDATED_FIELD.test(text))
}

/** The start of a line of stderr, with no colour codes. */
export const plainText = (bytes: Uint8Array): string =>
  stripVTControlCharacters(textIn(bytes, 0, Math.min(bytes.length, LONGEST_LINE))).trimEnd()

function probeIn(bytes: Uint8Array): Envelope | undefined {
  if (bytes.length > LONGEST_PROBE || !Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(PROBE))
    return undefined
  return envelopesOf(bytes)?.find(({ method }) => method === PROBE)
}

/** The one line that stands for them. */
export const describeNoise = (count: number): string =>
  `${count} lines about the ${PROBE} probe, which this server does not know. They are harmless.`

export const describeSuspects = (count: number): string =>
  `The server wrote ${count} complaints as it refused the ${PROBE} probe, which may have caused them. With --protocol ${NEWEST_LEGACY_REVISION} it is not sent.`
