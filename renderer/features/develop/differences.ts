import { diffWordsWithSpace } from 'diff'

const MOST_MS = 50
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
  return diffWordsWithSpace(before, after, { timeout: MOST_MS })?.map(({ added, removed, value }, at, all) => {
    if (added || removed) return { kind: added ? 'added' : 'removed', text: value }
    const [start, end] = [at > 0 ? startOf(value) : '', at < all.length - 1 ? endOf(value) : '']
    const gap = value.includes('\n') ? `${start && '\n'}…${end && '\n'}` : ' … '
    return { kind: 'same', text: start.length + end.length + gap.length < value.length ? start + gap + end : value }
  })
}
