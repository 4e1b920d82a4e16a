/** A schema's numbers, with integers exact at any size. */
import { isJsonNumber, type Json, type JsonNumber, type JsonObject } from '@shared/json/value'

export const jsonNumber = (value: bigint | number): JsonNumber => ({ number: String(value) })

function rounded(value: Json | undefined, round: (value: number) => number): bigint | undefined {
  if (!isJsonNumber(value)) return undefined
  const [, digits] = /^(-?\d+)(?:\.0+)?$/.exec(value.number) ?? []
  if (digits !== undefined) return BigInt(digits)
  return Number.isFinite(Number(value.number)) ? BigInt(round(Number(value.number))) : undefined
}

export const floorOf = (value: Json | undefined): bigint | undefined => rounded(value, Math.floor)
const ceilingOf = (value: Json | undefined): bigint | undefined => rounded(value, Math.ceil)

/** The least and the greatest integer within a schema's bounds. */
export function integerRange(keywords: JsonObject): { least?: bigint; most?: bigint } {
  const above = floorOf(keywords.get('exclusiveMinimum'))
  const below = ceilingOf(keywords.get('exclusiveMaximum'))
  return {
    least: above === undefined ? ceilingOf(keywords.get('minimum')) : above + 1n,
    most: below === undefined ? floorOf(keywords.get('maximum')) : below - 1n,
  }
}

/** The integer within a range that is nearest to zero. */
export function nearestToZero({ least = 0n, most = 0n }: { least?: bigint; most?: bigint }): bigint {
  if (least > 0n) return least
  return most < 0n ? most : 0n
}
