/**
 * The one way to find known secrets in a text, in all their encodings, and to replace them. The time that it takes does
 * not depend on how many secrets there are.
 */
import { findInAnyEncoding, type Span } from './encodings'

/** Anything shorter occurs too often by chance to be looked for. */
export const SHORTEST_SOUGHT = 3
/** How far back from the end of one secret another may begin, and still be found. */
const OVERLAP = 32

/** No report quotes more of a text than this. */
const LONGEST_CUT = 2000
/** What follows a text that may have been cut short. */
const CUT = /^(?:$|\.$|"|\.\.\.)/

/** A password such as "admin" or "1234" is also a part of other words, so it counts only where it stands alone. */
export const isShortSecret = (secret: string): boolean =>
  secret.length < 6 || /^(?:[A-Za-z]{1,11}|\d{1,11})$/.test(secret)

const isWordAt = (text: string, at: number): boolean => /[A-Za-z0-9]/.test(text[at] ?? '')

/** A rolling hash of the last three characters: what came before them is shifted out. */
const hashOn = (hash: number, code: number): number => ((hash << 5) ^ code) & 0x7fff

/** A secret, and the forms of it that unescaping does not lead back from. */
function spellingsOf(secret: string): string[] {
  if (/^[!-~]*$/.test(secret)) return [secret]
  // A form sends a space as a plus, a frame that is not UTF-8 is read as Latin-1, and stderr comes a line at a time.
  const lines = secret.includes('\n') ? secret.split('\n').map((line) => line.trim()) : []
  const keyLines = lines.filter((line) => /[\w+/]{16}|^[\w+/]{6,15}==?$/.test(line))
  return [secret, secret.replaceAll(' ', '+'), Buffer.from(secret).toString('latin1'), ...keyLines]
}

type CutAt = 'an ellipsis' | 'any end'

interface FindOptions {
  /** False leaves out the short secrets. */
  withShort?: boolean
  /** Also finds the first part of a secret where the text was cut short: at an ellipsis, or also at a quote or its end. */
  cutAt?: CutAt
}

/** A node of a radix tree. It stands for the first `length` characters of `text`. */
interface Node<Found> {
  text: string
  length: number
  found?: Found
  next?: Map<number, Node<Found>>
}

export class SecretSet<Found> {
  /** How many spellings there are. */
  size = 0
  private readonly root: Node<Found> = { text: '', length: 0 }
  /** Marks the hashes of the three characters that each secret begins with, which rules out most places in a text. */
  private readonly starts = new Uint8Array(0x8000)

  get(secret: string): Found | undefined {
    let node: Node<Found> | undefined = this.root
    while (node && node.length < secret.length) node = node.next?.get(secret.charCodeAt(node.length))
    return node?.length === secret.length && node.text.startsWith(secret) ? node.found : undefined
  }

  /** A secret that is there already keeps what it was first added with. */
  add(secret: string, found: Found): void {
    for (const spelling of spellingsOf(secret)) this.insert(spelling, found)
  }

  /** Finds the secrets however they are escaped or encoded. The spans come in any order. */
  find(text: string, { withShort = true, cutAt }: FindOptions = {}): Array<Span<Found>> {
    if (this.size === 0) return []
    return findInAnyEncoding(text, (reading) => {
      const whole = this.findVerbatim(reading, withShort)
      return cutAt ? whole.concat(this.findCut(reading, cutAt)) : whole
    })
  }

  private insert(secret: string, found: Found): void {
    let node = this.root
    while (node.length < secret.length) {
      const code = secret.charCodeAt(node.length)
      const children = (node.next ??= new Map<number, Node<Found>>())
      let child: Node<Found> = children.get(code) ?? { text: secret, length: secret.length }
      let shared = node.length + 1
      while (shared < child.length && child.text.charCodeAt(shared) === secret.charCodeAt(shared)) shared++
      if (shared < child.length) {
        const next = new Map([[child.text.charCodeAt(shared), child]])
        child = { text: child.text, length: shared, next }
      }
      children.set(code, child)
      node = child
    }
    if (node.found === undefined) this.size++
    node.found ??= found
    if (secret.length >= SHORTEST_SOUGHT)
      this.starts[[0, 1, 2].reduce((hash, at) => hashOn(hash, secret.charCodeAt(at)), 0)] = 1
  }

  /** Finds the secrets that are not encoded, in order. Two spans may overlap, but none lies inside another. */
  findVerbatim(text: string, withShort = true): Array<Span<Found>> {
    const spans: Array<Span<Found>> = []
    for (let at = this.nextStart(text, 0); at !== -1; at = this.nextStart(text, at + 1)) {
      const span = this.longestAt(text, at, withShort)
      const last = spans.at(-1)
      if (!span || (last && span.end <= last.end)) continue
      if (last?.found === span.found && at < last.end) last.end = span.end
      else spans.push(span)
      at = Math.max(at, span.end - OVERLAP)
    }
    return spans
  }

  /** The first parts of secrets that stop where a text may have been cut short. */
  private findCut(text: string, cutAt: CutAt): Array<Span<Found>> {
    if (cutAt === 'an ellipsis' && !text.includes('…')) return []
    const spans: Array<Span<Found>> = []
    for (let start = this.nextStart(text, 0); start !== -1; start = this.nextStart(text, start + 1)) {
      let node = this.root
      let length = 0
      for (; length < LONGEST_CUT; length++) {
        const code = text.charCodeAt(start + length)
        const next = length === node.length ? node.next?.get(code) : node
        if (next?.text.charCodeAt(length) !== code) break
        node = next
      }
      const end = start + length
      const after = text.slice(end, end + 3)
      const isUnmarkedCut = cutAt === 'any end' && CUT.test(after) && (length >= 8 || /\d/.test(text.slice(start, end)))
      const isCut = after[0] === '…' || isUnmarkedCut
      // The end of a word may begin like a secret by chance, but not for long, nor with a digit in it.
      const isChance = isWordAt(text, start - 1) && length < 8 && !/\d/.test(text.slice(start, end))
      const found = length >= 5 && isCut && !isChance ? this.get(node.text) : undefined
      if (found === undefined) continue
      spans.push({ start, end, found })
      start = end - 1
    }
    return spans
  }

  private nextStart(text: string, from: number): number {
    const { starts } = this
    let hash = 0
    for (let at = from; at < text.length; at++) {
      hash = hashOn(hash, text.charCodeAt(at))
      if (starts[hash] === 1 && at >= from + 2) return at - 2
    }
    return -1
  }

  private longestAt(text: string, start: number, withShort: boolean): Span<Found> | undefined {
    let span: Span<Found> | undefined
    for (let node = this.root; ;) {
      const child = node.next?.get(text.charCodeAt(start + node.length))
      if (!child) return span
      for (let at = node.length + 1; at < child.length; at++)
        if (child.text.charCodeAt(at) !== text.charCodeAt(start + at)) return span
      node = child
      if (node.found === undefined || node.length < SHORTEST_SOUGHT) continue
      const end = start + node.length
      const counts =
        !isShortSecret(text.slice(start, end)) || (withShort && !isWordAt(text, start - 1) && !isWordAt(text, end))
      if (counts) span = { start, end, found: node.found }
    }
  }
}

/** Replaces spans, given in any order. Of two that overlap, the later loses only the part that the earlier covers. */
export function replaceSpans<Found>(text: string, spans: Array<Span<Found>>, by: (found: Found) => string): string {
  let result = ''
  let done = 0
  for (const { start, end, found } of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= done) continue
    result += text.slice(done, Math.max(start, done)) + by(found)
    done = end
  }
  return result + text.slice(done)
}
