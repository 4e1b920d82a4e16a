/** Makes a text from a regular expression, without running it. Lookarounds are not honoured. */
import RandExp from 'randexp'

const CANDIDATES = 40
/** Bounds the work on a pattern such as `(a{9999}){9999}`. */
const MOST_STEPS = 20_000
const LONGEST = 10_000

/** The same arguments give the same text. Undefined if the pattern cannot be read, or none has a length in range. */
export function textMatching(pattern: string, least: number, most: number, seed: number): string | undefined {
  let state = seed * 7919 + 1
  let steps = 0
  try {
    const source = pattern.replace(/\\[pP]\{[\w=]+\}/g, oneOfClass)
    const maker = new RandExp(source)
    // Beyond ASCII only for a pattern that asks for it, or each `.` would be a strange letter.
    if (/[^ -~]|\\u/.test(source)) maker.defaultRange.add(0xa1, 0xd7ff)
    maker.randInt = (from, to) => {
      steps += 1 + from
      if (steps > MOST_STEPS) throw new RangeError('The pattern repeats too much.')
      state = (state * 48_271) % 2_147_483_647
      return from + (state % (Math.min(to - from, Math.max(least, 100)) + 1))
    }
    const candidates: string[] = []
    for (let at = 0; at < CANDIDATES && steps < MOST_STEPS / 2; at++) {
      maker.max = at % 2 === 0 ? Math.min(most, least + 8) : Math.ceil(least / 2) + 3
      const text = maker.gen()
      if (text.length >= least && text.length <= Math.min(most, LONGEST)) candidates.push(text)
    }
    // A later attempt takes what comes, since the plainest may be the very thing that a lookahead refuses.
    return seed > 1 ? candidates[0] : candidates.sort((a, b) => oddness(a) - oddness(b))[0]
  } catch {
    return undefined
  }
}

/** The library knows no Unicode classes, such as `\p{Lu}`, so one character stands in for each. */
const oneOfClass = (escape: string): string => new RegExp(escape, 'u').exec('aA1中あ가αя _,€')?.[0] ?? 'a'

/** Letters and digits read best, and about six of them. */
const oddness = (text: string): number => text.replace(/[\p{L}\d]/gu, '').length * 3 + Math.abs(text.length - 6)
