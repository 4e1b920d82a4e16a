/**
 * Makes a failing value smaller. fast-check can shrink only what it drew, and an edge case is not drawn. Here a try
 * that fails again costs a restart or a timeout and any other is cheap, so each search starts from the small end.
 */
import { isJsonNumber, isJsonObject, type Json, type JsonNumber, printJson } from '@shared/json/value'
import { withValue } from './changes'
import { floorOf, jsonNumber } from './numbers'
import { leadsElsewhere, mayNamePlace } from './texts'

type Fails<Value> = (candidate: Value) => Promise<boolean>

/** Each item of a longer list is not tried on its own. */
const FEW = 24

export const isSame = (a: Json | undefined, b: Json | undefined): boolean =>
  a === undefined || b === undefined ? a === b : printJson(a) === printJson(b)

/** The least size that fails, given that `most` does: by doubling, then by halving the gap. */
async function leastSize(most: bigint, fails: Fails<bigint>): Promise<bigint> {
  let passing = -1n
  let failing = most
  for (let size = 0n; size < failing; size = size * 2n || 1n) {
    if (await fails(size)) failing = size
    else passing = size
  }
  while (failing - passing > 1n) {
    const middle = (passing + failing) / 2n
    if (await fails(middle)) failing = middle
    else passing = middle
  }
  return failing
}

export async function shrinkList<Item>(items: Item[], fails: Fails<Item[]>): Promise<Item[]> {
  const shortest = async (whole: Item[], part: (length: number) => Item[]): Promise<Item[]> =>
    part(Number(await leastSize(BigInt(whole.length), (length) => fails(part(Number(length))))))
  const start = await shortest(items, (length) => items.slice(0, length))
  let kept = await shortest(start, (length) => start.slice(start.length - length))
  for (let at = kept.length > FEW ? 0 : kept.length - 2; at > 0; at--)
    if (await fails(kept.toSpliced(at, 1))) kept = kept.toSpliced(at, 1)
  return kept
}

async function shrinkText(text: string, fails: Fails<string>): Promise<string> {
  if (mayNamePlace(text)) return text
  const failsAs = async (characters: string[]): Promise<boolean> =>
    !leadsElsewhere(characters.join('')) && fails(characters.join(''))
  const kept = await shrinkList([...text], failsAs)
  const plain = kept.map(() => 'x')
  return (kept.some((character) => character !== 'x') && (await failsAs(plain)) ? plain : kept).join('')
}

async function shrinkNumber(value: JsonNumber, fails: Fails<JsonNumber>): Promise<JsonNumber> {
  const isNegative = value.number.startsWith('-')
  const size = floorOf({ number: value.number.slice(Number(isNegative)) }) ?? 0n
  const signed = (amount: bigint): JsonNumber => jsonNumber(isNegative ? -amount : amount)
  // Past 64 bits, a number is better read as it was spelt than as its least digits.
  const most = size < 2n ** 64n ? size : 2n ** 64n
  for (const whole of [most, most + 1n])
    if (isSame(signed(whole), value) || (await fails(signed(whole))))
      return signed(await leastSize(whole, (amount) => fails(signed(amount))))
  const half = { number: isNegative ? '-0.5' : '0.5' }
  return !isSame(half, value) && (await fails(half)) ? half : value
}

/** `usual` is what the control has in this place. What does not matter to the fault goes back to that. */
export async function shrink(value: Json, usual: Json | undefined, fails: Fails<Json>): Promise<Json> {
  if (isSame(value, usual)) return value
  if (typeof value === 'string') return shrinkText(value, fails)
  if (isJsonNumber(value)) return shrinkNumber(value, fails)
  if (Array.isArray(value)) {
    let items = await shrinkList(value, fails)
    for (const [at, item] of items.slice(0, FEW).entries()) {
      const known = Array.isArray(usual) ? usual[at] : undefined
      const failsWith = (other: Json): Promise<boolean> => fails(items.with(at, other))
      const isUsual = known !== undefined && (await failsWith(known))
      items = items.with(at, isUsual ? known : await shrink(item, known, failsWith))
    }
    return items
  }
  if (!isJsonObject(value)) return value

  const known = isJsonObject(usual) ? usual : new Map<string, Json>()
  let members = value
  for (const key of new Set([...value.keys(), ...known.keys()])) {
    const reset = withValue(members, [key], known.get(key))
    if (!isSame(members.get(key), known.get(key)) && (await fails(reset))) members = reset
  }
  for (const [key, member] of members) {
    const smaller = await shrink(member, known.get(key), (other) => fails(withValue(members, [key], other)))
    members = withValue(members, [key], smaller)
  }
  return members
}
