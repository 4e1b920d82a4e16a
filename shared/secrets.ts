export const MASK = '***'

const SECRET_WORDS =
  /(?:^|_)(?:(?:api|access|secret|private)?keys?|[a-z]*token|[a-z]*secrets?|[a-z]*passw(?:or)?d|pass|passphrase|auth|authorization|bearer|credentials?|cookie|pat|sig|signature|jwt)(?:_|$)/

/** Names that say where a secret is or how it is used, rather than hold one. */
const ABOUT_A_SECRET = /_(?:file|path|dir|url|endpoint|sock|type|mode|timeout|port)$|^_*no_/

/** Whether the name of a variable, header, flag or parameter says that its value is a credential. */
export function isSecretName(name: string): boolean {
  const words = name
    .slice(0, 128)
    .replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]/g, '_')
    .toLowerCase()
  return SECRET_WORDS.test(words) && !ABOUT_A_SECRET.test(words)
}

/** What export leaves in a secret's place. Each secret has its own number, so a replay can still follow it. */
export const redactedMark = (number: number): string => `${MASK}${number}${MASK}`

export const REDACTED = /\*\*\*\d+\*\*\*/
