/** The secrets in the arguments that the user gave. A generated value is none, whatever name it is sent under. */
import type { Json } from '@shared/json/value'
import { replaceSecrets, variableFor, type Variables } from '../redact/for-file'
import { Redactor } from '../redact/redactor'

export interface GivenSecrets {
  variables: Variables
  /** A call's arguments, with `${env:NAME}` for each of these secrets. They may be written for a scenario. */
  hide(args: Json): Json
  /** What a server said, without any secret. */
  redact(text: string): string
}

/** `known` are the server's own secrets. */
export async function givenSecrets(given: Json, known: string[]): Promise<GivenSecrets> {
  const variables: Variables = new Map()
  const redactor = await Redactor.create({ secrets: known, tokens: true, paths: [] })
  replaceSecrets(given, redactor, (secret, key) => variableFor(secret, key, variables))
  const names = new Map(
    [...variables].flatMap(([name, secret]) =>
      [secret, secret.replaceAll('${', () => '$${')].map((text) => [text, name]),
    ),
  )
  const standIn = (text: string): string | undefined => (names.has(text) ? `\${env:${names.get(text)}}` : undefined)
  return {
    variables,
    hide: (args) => (names.size === 0 ? args : replaceSecrets(args, redactor, standIn)),
    redact: (text) => redactor.text(text),
  }
}
