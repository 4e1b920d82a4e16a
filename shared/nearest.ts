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
  return Array.from(known, (other) => ({ other, distance: editDistance(plain(word), plain(other)) })).sort(
    (a, b) => a.distance - b.distance,
  )[0]?.other
}
