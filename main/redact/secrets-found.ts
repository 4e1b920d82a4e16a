/** The secrets that a redactor knows of, each under all its spellings, and the marks that they were given. */
import { type MarkedType, REDACTED, redactedMark } from '@shared/secrets'
import type { RedactedValue } from '@shared/sessions'
import { isOrdinaryWord } from '../secrets/randomness'
import { SecretSet } from '../secrets/secret-set'

export interface Secret {
  value: string
  reason: string
  /** The number in its mark, which is 0 until it is first replaced. */
  number: number
  count: number
}

/** Shows too little of a value to give it away. */
export function hintOf(value: string): string {
  const shown = value.length >= 12 ? 4 : Number(value.length >= 4)
  return `${value.slice(0, shown)}… (${value.length} characters)`
}

export class SecretsFound {
  /** These are taken out wherever they are. */
  readonly set = new SecretSet<Secret>()
  /** These are ordinary words too, and are taken out only where they are secrets. */
  readonly words = new SecretSet<Secret>()
  /** Each secret of `set`, once. */
  readonly sought: Secret[] = []
  private readonly unsought = new Map<string, Secret>()
  readonly replaced: Secret[] = []
  private readonly givenNumbers = new Set<number>()
  private lastNumber = 0

  /** Whether what has been studied was redacted before. */
  get hasSeenMarks(): boolean {
    return this.lastNumber > 0
  }

  /** What has been replaced so far, in order. */
  values(most?: number): RedactedValue[] {
    return this.replaced
      .slice(0, most)
      .map(({ value, reason, number, count }) => ({ mark: redactedMark(number), hint: hintOf(value), reason, count }))
  }

  get size(): number {
    return this.set.size + this.words.size
  }

  get(text: string): Secret | undefined {
    return this.set.get(text) ?? this.words.get(text)
  }

  /** `readings` are other ways to read the same value. */
  add(text: string, reason: string, readings: string[] = [], isOrdinary = isOrdinaryWord(text)): Secret {
    const set = isOrdinary ? this.words : this.set
    let secret = this.set.get(text) ?? set.get(text)
    if (secret) return secret
    for (const reading of [text, ...readings]) secret ??= this.get(reading)
    // A slice would keep the whole of its frame in memory.
    const value = structuredClone(text)
    const isSought = secret !== undefined && this.set.get(secret.value) === secret
    secret ??= { value, reason, number: 0, count: 0 }
    if (!isOrdinary && !isSought) this.sought.push(secret)
    for (const reading of [value, ...readings]) set.add(reading, secret)
    return secret
  }

  /** The secret for a value at a path. One such as `true` or `[]` is replaced there, and not looked for elsewhere. */
  named(value: string, reason: string): Secret {
    const secret = this.get(value) ?? this.unsought.get(value)
    if (secret) return secret
    const added = { value, reason, number: 0, count: 0 }
    this.unsought.set(value, added)
    return added
  }

  /** Keeps new marks apart from those that a text has already. */
  reserveMarksIn(text: string): void {
    if (!text.includes('***')) return
    for (const [, number] of text.matchAll(/\*\*\*(\d{1,9})\*\*\*/g))
      this.lastNumber = Math.max(this.lastNumber, Number(number))
  }

  /** Adds a value that stands where a baseline has a mark. The value gets that mark, unless another value has it. */
  addBehindMark(value: string, mark: string | undefined): void {
    if (value === '' || REDACTED.test(value)) return
    // If nothing else has found an ordinary word, nothing would find its place again, and so it goes everywhere.
    const secret = this.get(value) ?? this.add(value, 'redacted in the baseline', [], false)
    const number = Number(/\d+/.exec(mark ?? '')?.[0] ?? 0)
    if (secret.number !== 0 || this.givenNumbers.has(number)) return
    this.givenNumbers.add(number)
    secret.number = number
  }

  mark(secret: Secret, type?: MarkedType): string {
    secret.number ||= ++this.lastNumber
    if (secret.count++ === 0) this.replaced.push(secret)
    return redactedMark(secret.number, type)
  }
}
