/** Writes what a client sent, with a variable for each value that an answer gave it and for each secret. */
import { finder } from '@shared/diff/jsonpath'
import type { Address } from '@shared/diff/path'
import { picked } from '@shared/diff/template'
import { asObject, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import type { Place } from '@shared/replay'
import { withVariablesAt } from './written-values'
import type { Redactor } from '../../redact/redactor'
import { isFresh } from '../../run/fresh'
import { append } from '../../util/append'
import { textOf, unitsIn } from '../words'
import { keyOf, Secrets, spelling } from './secrets'
import { type Hole, isDistinct, keysOf, uncovered, type Variable, type Variables } from './variables'

export type Use = { place: Place; variable: Variable }

/** By their addresses, the holes that these places make in a document. */
export function holesAtPlaces(document: Json, uses: Use[]): Map<string, Hole[]> {
  const holes = new Map<string, Hole[]>()
  const find = finder(document)
  for (const { place, variable } of uses) {
    for (const { value, address } of find(place.path)) {
      if (address.at(-1) === variable.value)
        append(holes, `key ${keyOf(address)}`, { start: 0, end: variable.value.length, variable })
      const units = unitsIn(textOf(value) ?? '', (unit) => unit === variable.value)
      for (const { start, end } of picked(units, place.match)) append(holes, keyOf(address), { start, end, variable })
    }
  }
  return holes
}

/** Of holes that overlap, the one that is listed first stands. */
export function inOrder(holes: Hole[]): Hole[] {
  const kept: Hole[] = []
  for (const hole of holes) if (!kept.some(({ start, end }) => start < hole.end && hole.start < end)) kept.push(hole)
  return kept.sort((a, b) => a.start - b.start)
}

/** The variables that a rules file's own arguments hold. */
function writtenHoles(text: string): Hole[] {
  return Array.from(text.matchAll(/(?<!\$)\$\{([^{}]+)\}/g))
    .filter(([, name = '']) => name.startsWith('env:') || isFresh(name))
    .map(({ index, 0: value, 1: name = '' }) => ({
      start: index,
      end: index + value.length,
      variable: { name, value, type: 'string' },
    }))
}

export class RequestWriter {
  /** The variables that the request holds. */
  readonly sent = new Set<Variable>()

  constructor(
    private readonly variables: Variables,
    private readonly redactor: Redactor,
  ) {}

  /** With `hasVariables`, the document is from a rules file, whose `${env:…}` and fresh values stay what they are. */
  write(document: JsonObject, uses: Use[] = [], hasVariables = false): JsonObject {
    const { variables } = this
    const secrets = new Secrets(document, this.redactor)
    const placed = holesAtPlaces(document, uses)
    const holesIn = (text: string, address: Address, isKey: boolean): Hole[] => {
      const everywhere = (value: string): Variable | undefined =>
        variables.withValue(value).find((variable) => !variable.places && isDistinct(variable))
      const holes = inOrder([
        ...(hasVariables ? writtenHoles(text) : []),
        ...(placed.get(isKey ? `key ${keyOf(address)}` : keyOf(address)) ?? []),
        ...unitsIn(text, (value) => everywhere(value) !== undefined).map((unit) => ({
          ...unit,
          variable: everywhere(unit.value)!,
        })),
      ])
      const hidden = uncovered(isKey ? secrets.inKey(address) : secrets.at(address), holes, text).map((secret) => ({
        ...secret,
        variable:
          variables.ofSecret(secret.value) ??
          variables.withValue(secret.value)[0] ??
          variables.fromEnvironment(secret.value, keysOf(address).at(-1) ?? ''),
      }))
      for (const { variable } of [...holes, ...hidden]) this.sent.add(variable)
      return inOrder([...holes, ...hidden])
    }
    const visit = (value: Json, address: Address): Json => {
      if (secrets.at(address).length === 0 && Array.isArray(value))
        return value.map((item, at) => visit(item, [...address, at]))
      if (secrets.at(address).length > 0 || !isJsonObject(value))
        return withVariablesAt(value, holesIn(spelling(value), address, false))
      const members = Array.from(value, ([key, item]): [string, Json] => [
        spelling(withVariablesAt(key, holesIn(key, [...address, key], true))),
        visit(item, [...address, key]),
      ])
      return new Map(members)
    }
    return asObject(visit(document, []))
  }
}
