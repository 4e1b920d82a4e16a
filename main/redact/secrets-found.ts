/** The secrets that a redactor knows of, each under all its spellings, and the marks that they were given. */
import { type MarkedType, redactedMark } from '@shared/secrets'
import type { RedactedValue } from '@shared/sessions'
import { spellingsOf } from '../secrets/noted-secrets'
import { SecretSet, type Span } from '../secrets/secret-set'

export interface Secret {
  value: string
  reason: string
  /** Of its mark. 0 until it is first replaced. */
  number: number
  count: number
}

export class SecretsFound {
  private readonly set = new SecretSet<Secret>()
  private readonly unsought = new Map<string, Secret>()
  private readonly replaced: Secret[] = []
  private readonly given = new Set<number>()
  private lastNumber = 0

  /** Counts spellings. */
  get size(): number {
    return this.set.size
  }

  get hasSeenMarks(): boolean {
    return this.lastNumber > 0
  }

  get count(): number {
    return this.replaced.length
  }

  /** What has been replaced so far, in order. */
  values(most?: number): RedactedValue[] {
    return this.replaced.slice(0, most).map(({ value, reason, number, count }) => {
      const start = value.slice(0, value.length >= 12 ? 4 : value.length >= 4 ? 1 : 0)
      return { mark: redactedMark(number), hint: `${start}… (${value.length} characters)`, reason, count }
    })
  }

  /** `readings` are other ways to read the same value. */
  add(text: string, reason: string, readings: string[] = []): Secret {
    let secret = this.set.get(text)
    if (secret) return secret
    for (const reading of readings) secret ??= this.set.get(reading)
    // A slice would keep the whole of its frame in memory.
    const value = structuredClone(text)
    secret ??= { value, reason, number: 0, count: 0 }
    for (const reading of [value, ...readings]) for (const form of spellingsOf(reading)) this.set.add(form, secret)
    return secret
  }

  /** The secret for a value at a path. One such as `true` or `[]` is replaced there, and not looked for elsewhere. */
  named(value: string, reason: string): Secret {
    const secret = this.set.get(value) ?? this.unsought.get(value)
    if (secret) return secret
    const added = { value, reason, number: 0, count: 0 }
    this.unsought.set(value, added)
    return added
  }

  find(text: string, withOrdinaryWords: boolean): Array<Span<Secret>> {
    return this.set.find(text, withOrdinaryWords)
  }

  findCut(text: string): Array<Span<Secret>> {
    return this.set.findCut(text)
  }

  /** Keeps new marks apart from those that a text has already. */
  reserveMarksIn(text: string): void {
    if (!text.includes('***')) return
    for (const [, number] of text.matchAll(/\*\*\*(\d{1,9})\*\*\*/g))
      this.lastNumber = Math.max(this.lastNumber, Number(number))
  }

  giveMark(secret: Secret, mark: string | undefined): void {
    const number = Number(/\d+/.exec(mark ?? '')?.[0] ?? 0)
    if (secret.number !== 0 || this.given.has(number)) return
    this.given.add(number)
    secret.number = number
  }

  mark(secret: Secret, type?: MarkedType): string {
    secret.number ||= ++this.lastNumber
    if (secret.count++ === 0) this.replaced.push(secret)
    return redactedMark(secret.number, type)
  }
}
