/** Finds the list in a text, where that takes more than telling its rows from the lines around them. */
import type { ListSettings } from '@shared/replay'
import { entriesOf, phrasesOf } from '../lists/entries'
import { squeezed } from '../lists/padding'
import { withRecordedPaging } from '../lists/paging'
import { findList, type FoundList } from './lists'
import type { Context } from './proposal'
import { layoutOf } from './tables'

/** A list on one line is looked for in so many lines of a text. */
const MOST_LINES = 20
const SAYS_EMPTY = /^\W*(?:no|none|nothing|there (?:are|is) no)\b|\b(?:is empty|has no|have no)\b/i

export function findListInText(context: Context, text: string, given: string[]): FoundList | undefined {
  const runs = given.map((run) => withRecordedPaging(run, text))
  const filled = SAYS_EMPTY.test(text) ? findFilledList(context, text, runs) : undefined
  const layout = filled ? undefined : layoutOf(text, runs)
  return layout ? findHeadedList(context, text, runs, layout) : (filled ?? findPhrases(context, text, runs))
}

/** The first line with commas that gains items at one end. Any other that varies is taken for a sentence. */
function findPhrases(context: Context, text: string, runs: string[]): FoundList | undefined {
  const all = runs.map((run) => run.split('\n', MOST_LINES))
  for (const [head, line] of all.at(-1)?.entries() ?? []) {
    const isCandidate = phrasesOf(line).items.length > 2 && all[0]?.[head] !== line
    const found = isCandidate ? findList(context, text, runs, { by: 'phrase', head: head || undefined }) : undefined
    if (found?.settings.newest) return found
  }
  return undefined
}

/** The list that has taken the place of words such as "No notes found", if the runs show that it grows by itself. */
function findFilledList(context: Context, text: string, runs: string[]): FoundList | undefined {
  const lists = runs.filter((run) => !SAYS_EMPTY.test(run))
  const [first, ...later] = lists
  const layout = first === undefined ? undefined : layoutOf(first, lists)
  if (first === undefined || !layout || !findList(context, first, lists, layout)) return undefined
  const others = later.map(squeezed)
  const phrases = squeezed(first)
    .split('\n', (layout.head ?? 0) + 1)
    .flatMap((line) => line.split(/\S*\d\S*/))
  const [filled] = phrases
    .map((phrase) => phrase.trim())
    .filter((phrase) => others.every((other) => other.includes(phrase)) && !text.includes(phrase))
    .filter((phrase) => (layout.head ? /\p{L}/u.test(phrase) : phrase === phrases[0]?.trim()))
  if (!filled) return undefined
  return {
    settings: { ...layout, filled },
    aligned: runs.map((run) => (lists.includes(run) ? text : run)),
    lengths: lists.map((run) => entriesOf(run, layout)?.items.length ?? 0),
  }
}

/** A heading that looks like any other line is known only by the items that come right after it. */
function findHeadedList(context: Context, text: string, runs: string[], layout: ListSettings): FoundList | undefined {
  const found = findList(context, text, runs, layout)
  if (found?.settings.newest || layout.head) return found
  const [heading] = text.split('\n', 1)
  const headed =
    runs.every((run) => run.startsWith(`${heading}\n`)) && findList(context, text, runs, { ...layout, head: 1 })
  return headed && headed.settings.newest === 'first' ? headed : found
}
