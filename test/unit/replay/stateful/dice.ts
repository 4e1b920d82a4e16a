import { createHash } from 'node:crypto'
import { seeded } from '../seeded'

/** Random choices that depend only on `labels`, so that a new choice elsewhere leaves these as they were. */
export function dice(...labels) {
  const below = seeded(createHash('sha256').update(labels.join(' ')).digest().readUInt32BE())
  const pick = (choices) => choices[below(choices.length)]
  return {
    pick,
    between: (least, most) => least + below(most - least + 1),
    chance: (percent) => below(100) < percent,
    letters: (alphabet, length) => Array.from({ length }, () => pick(alphabet)).join(''),
  }
}
