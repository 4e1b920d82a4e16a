import { UserError } from '@shared/errors'

export const isJsonNumberText = (text: string): boolean => /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/.test(text)

/** The library for JSONPath rounds an integer past 2^53, and would take its neighbours for it. */
export function requireExact(text: string): void {
  const rounded = text.match(/(?<![\w.])\d{16,}(?![\w.])/g)?.find((digits) => !Number.isSafeInteger(Number(digits)))
  if (rounded)
    throw new UserError(`${rounded} is too large to be compared exactly in a path. Use equals, includes, min or max.`)
}
