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
  const [above, below] = [floorOf(keywords.get('exclusiveMinimum')), ceilingOf(keywords.get('exclusiveMaximum'))]
  return {
    least: above === undefined ? ceilingOf(keywords.get('minimum')) : above + 1n,
    most: below === undefined ? floorOf(keywords.get('maximum')) : below - 1n,
  }
}

/** A keyword's value as a double, for lengths and fractions. */
export function amountOf(keywords: JsonObject, keyword: string): number | undefined {
  const value = keywords.get(keyword)
  return isJsonNumber(value) && Number.isFinite(Number(value.number)) ? Number(value.number) : undefined
}
