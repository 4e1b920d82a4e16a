import { diffWordsWithSpace } from 'diff'

const MAX_MS = 50
const LEAST_SHARED = 0.3
/** How much unchanged text stays on each side of a change. */
const CONTEXT = { lines: 1, characters: 80 }

export interface Piece {
  kind: 'same' | 'added' | 'removed'
  text: string
}

const startOf = (text: string): string =>
  text
    .split('\n', CONTEXT.lines + 1)
    .join('\n')
    .slice(0, CONTEXT.characters)
const endOf = (text: string): string =>
  text
    .slice(-CONTEXT.characters)
    .split('\n')
    .slice(-CONTEXT.lines - 1)
    .join('\n')

/** The changed words, with a little of what stands around them. Undefined when finding them takes too long. */
export function differences(before: string, after: string): Piece[] | undefined {
  const changes = diffWordsWithSpace(before, after, { timeout: MAX_MS })
  if (!changes) return undefined
  const unchanged = changes.filter(({ added, removed }) => !added && !removed)
  const sharedLength = unchanged.reduce((sum, { value }) => sum + value.trim().length, 0)
  // Between texts that share little, the words that happen to match only make both harder to read.
  if (changes.length > 4 && sharedLength < Math.max(before.length, after.length) * LEAST_SHARED)
    return [
      { kind: 'removed', text: before },
      { kind: 'same', text: '\n' },
      { kind: 'added', text: after },
    ]
  return changes.map(({ added, removed, value }, at, all) => {
    if (added || removed) return { kind: added ? 'added' : 'removed', text: value }
    const start = at > 0 ? startOf(value) : ''
    const end = at < all.length - 1 ? endOf(value) : ''
    const gap = value.includes('\n') ? `${start && '\n'}…${end && '\n'}` : ' … '
    return { kind: 'same', text: start.length + end.length + gap.length < value.length ? start + gap + end : value }
  })
}
