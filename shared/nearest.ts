import { oneLine } from './format'

const LONGEST_COMPARED = 100

/** How many letters must be added, dropped or changed to turn one word into the other. */
function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, at) => at)
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1]
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(row[j + 1]! + 1, next[j]! + 1, row[j]! + Number(a[i] !== b[j])))
    row = next
  }
  return row[b.length]!
}

/** The known word that a mistyped one was most likely meant to be. */
export function nearestWord(word: string, known: Iterable<string>): string | undefined {
  const plain = (text: string): string => text.slice(0, LONGEST_COMPARED).toLowerCase()
  const candidates = Array.from(known, (other) => ({ other, distance: editDistance(plain(word), plain(other)) }))
  return candidates.sort((a, b) => a.distance - b.distance)[0]?.other
}

export function unknownWord(what: string, word: string, known: string[]): string {
  const nearest = nearestWord(word, known)
  const hint = nearest === undefined ? '' : ` The nearest is "${oneLine(nearest, 80)}".`
  return `"${oneLine(word, 80)}" is not a known ${what}.${hint}`
}
