/** Where the secrets are in a request or an answer. */
import { type Address, childrenOf } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import { type Json, type JsonObject, parseJson, printJson } from '@shared/json/value'
import { markedType, REDACTED } from '@shared/secrets'
import { spansUnder } from '../../redact/marks'
import type { Redactor } from '../../redact/redactor'
import { textOf } from '../words'

export interface Secret extends Span {
  value: string
  mark: string
}

export const keyOf = (address: Address): string => JSON.stringify(address)

/** A value as the text that spans are taken in. */
export const spelling = (value: Json): string => textOf(value) ?? printJson(value)

function secretsIn(text: string, redacted: string): Secret[] {
  const [mark] = REDACTED.exec(redacted) ?? []
  if (mark === undefined) return []
  // Where the secrets cannot be told from the rest, all of the text is one.
  const whole = [{ mark, start: 0, end: text.length }]
  const spans = markedType(redacted) ? whole : (spansUnder(redacted, text) ?? whole)
  return spans.map((span) => ({
    ...span,
    value: text.slice(span.start, span.end).replace(/(?<=^\*{3}\d+\*{3}):\w+$/, ''),
  }))
}

/** In a session that was exported, each mark is a secret whose value is that mark. */
export class Secrets {
  readonly redacted: Json
  private readonly inValues = new Map<string, Secret[]>()
  private readonly inKeys = new Map<string, Secret[]>()

  constructor(document: JsonObject, redactor: Redactor) {
    const text = redactor.text(printJson(document))
    this.redacted = parseJson(text)
    if (REDACTED.test(text)) this.visit(document, this.redacted, [])
  }

  at(address: Address): Secret[] {
    return (this.inValues.size > 0 && this.inValues.get(keyOf(address))) || []
  }

  inKey(address: Address): Secret[] {
    return (this.inKeys.size > 0 && this.inKeys.get(keyOf(address))) || []
  }

  private visit(value: Json, redacted: Json, address: Address): void {
    if (typeof redacted === 'string') {
      const found = secretsIn(spelling(value), redacted)
      if (found.length > 0) this.inValues.set(keyOf(address), found)
      return
    }
    const others = childrenOf(redacted)
    childrenOf(value).forEach(([key, child], at) => {
      const [otherKey = key, other = null] = others[at] ?? []
      const found = secretsIn(String(key), String(otherKey))
      if (found.length > 0) this.inKeys.set(keyOf([...address, key]), found)
      this.visit(child, other, [...address, key])
    })
  }
}
