/** Finds the fewest and smallest calls that bring a fault about on a server that has just started. */
import { UserError } from '@shared/errors'
import { asObject, type Json, type JsonObject, printJson } from '@shared/json/value'
import type { Caller } from './caller'
import type { Path } from './changes'
import type { Input } from './inputs'
import { isSame, shrink, shrinkList } from './shrink'
import { isAlike, isFatal, type Symptom } from './symptoms'
import type { Tool } from './tool'

export interface Fault {
  symptom: Symptom
  /** The calls that bring it about. Most often there is one. */
  inputs: Input[]
  /** The call at which it was first seen. */
  original: Input
  /** It came again after a restart. */
  isReproduced: boolean
  /** Shrinking ran to its end. */
  isShrunk: boolean
}

/** What the shrinking of one fault may spend. A number may be a size, and each try then doubles the answer. */
const MOST = { calls: 500, restarts: 40, hangs: 10, characters: 20_000_000 }

export const argumentsOf = (inputs: Input[]): string => printJson(inputs.map(({ args }) => args))

function valueAt(args: Json, path: Path): Json | undefined {
  let value: Json | undefined = args
  for (const key of path) value = Array.isArray(value) ? value[Number(key)] : asObject(value).get(String(key))
  return value
}

/** A smaller input may not be wrong in a new way, and one that should have been refused stays wrong in the same way. */
function smallerInput({ judge }: Tool, from: Input, args: JsonObject, { kind }: Symptom): Input | undefined {
  const { validity, problems } = judge(args)
  const { change } = from
  if (validity === 'valid') return kind === 'invalid-accepted' && change ? undefined : { args, validity }
  const before = new Set(judge(from.args).problems.map(({ pointer }) => pointer))
  if (from.validity === 'valid' || problems.some(({ pointer }) => !before.has(pointer))) return undefined
  if (!change) return { ...from, args }
  const isHeld =
    valueAt(args, change.path.slice(0, -1)) !== undefined && isSame(valueAt(args, change.path), change.value)
  return validity === 'invalid' && isHeld ? { ...from, args } : undefined
}

/** The caller's last call showed the symptom. Never rejects for a lost server. */
export async function reproduce(caller: Caller, tool: Tool, symptom: Symptom, timeoutMs: number): Promise<Fault> {
  const seen = [...caller.history]
  const original = seen.at(-1)!
  const fault: Fault = { symptom, inputs: [original], original, isReproduced: false, isShrunk: false }
  const spent = { calls: 0, restarts: 0, hangs: 0, characters: 0 }
  let isCutShort = false
  /** The last calls that failed, and whether the server had no others before them. */
  let latest = { symptom, inputs: fault.inputs, wasFresh: false }

  async function fails(inputs: Input[], isFresh: boolean): Promise<boolean> {
    if (isFresh) caller.forget()
    for (const [at, input] of inputs.entries()) {
      const { reaction, result } = await caller.call(tool, input, timeoutMs)
      spent.calls++
      if (result.status !== 'failed') spent.characters += result.json.length
      if (caller.history.length === 1) spent.restarts++
      if (isFatal(reaction) && reaction.kind === 'hang') spent.hangs++
      // A crash may come a moment after the answer to the call that caused it, and so at any later call.
      if (isAlike(reaction, symptom) && (isFatal(reaction) || at === inputs.length - 1)) {
        latest = { symptom: reaction, inputs, wasFresh: caller.history.length === at + 1 }
        if (latest.wasFresh) Object.assign(fault, { symptom: reaction, inputs, isReproduced: true })
        return true
      }
      if (isFatal(reaction)) return false
    }
    return false
  }

  const tried = new Map<string, boolean>()
  async function stillFails(inputs: Input[]): Promise<boolean> {
    const key = argumentsOf(inputs)
    if (tried.has(key)) return tried.get(key)!
    isCutShort ||=
      spent.calls >= MOST.calls + seen.length ||
      spent.restarts >= MOST.restarts ||
      spent.hangs >= MOST.hangs ||
      spent.characters >= MOST.characters
    if (!isCutShort) tried.set(key, await fails(inputs, inputs.length > 1))
    return tried.get(key) ?? false
  }

  try {
    let inputs = [original]
    if (!(await fails(inputs, true))) {
      // The one before it is the likeliest cause, and the cheapest to try.
      const tail = seen.slice(-2)
      const earlier = seen.length > 2 && (await fails(tail, true)) ? tail : seen
      if (earlier === seen && !(seen.length > 1 && (await fails(seen, true)))) return { ...fault, inputs: seen }
      const leadsToFault = async (some: Input[]): Promise<boolean> => some.length > 0 && stillFails([...some, original])
      inputs = [...(await shrinkList(earlier.slice(0, -1), leadsToFault)), original]
    }
    for (const [at, from] of inputs.entries()) {
      const smaller = (args: Json): Input | undefined => smallerInput(tool, from, asObject(args), symptom)
      const args = await shrink(from.args, tool.control, async (candidate) => {
        const input = isCutShort ? undefined : smaller(candidate)
        return input !== undefined && stillFails(inputs.with(at, input))
      })
      inputs = inputs.with(at, smaller(args) ?? from)
    }
    // The tries before it may have left something behind that the smallest input needs.
    const isConfirmed = latest.wasFresh && argumentsOf(latest.inputs) === argumentsOf(inputs)
    const isSound = isConfirmed || (await fails(inputs, true))
    fault.isShrunk = isSound && !isCutShort
  } catch (error) {
    if (!(error instanceof UserError)) throw error
  }
  return fault
}
