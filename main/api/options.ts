import { UserError } from '@shared/errors'
import { nearestWord } from '@shared/nearest'

/** Plain JavaScript has no compiler to catch a misspelt option. */
export function checkOptions(options: object, known: string[]): void {
  const stray = Object.keys(options).find((key) => !known.includes(key))
  if (stray !== undefined)
    throw new UserError(`There is no option "${stray}". The nearest is "${nearestWord(stray, known)}".`)
}
