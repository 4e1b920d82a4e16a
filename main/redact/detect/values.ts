/** Decides, by a label and a value together, whether the value is a secret. */
import type { Label } from '@shared/secret-names'
import type { Span } from '../../secrets/encodings'
import { isOrdinaryWord, looksRandom, roughness, UUID } from '../../secrets/randomness'
import { isHarmless, isStandIn } from './harmless'

/** Each span's `found` is the reason, in words. */
export type Detected = Array<Span<string>>

/** Groups of one length, as in a licence key, a recovery code or an app's password. */
const isGrouped = (value: string): boolean =>
  /^[A-Za-z\d]{4}(?:[ -][A-Za-z\d]{4}){2,}$|^[A-Za-z\d]{5}(?:[ -][A-Za-z\d]{5}){2,}$/.test(value) &&
  !value.split(/[ -]/).every((group) => /^\D+$/.test(group) && isOrdinaryWord(group))

/** `db-password-v2` and `oauth2-client`. */
const NAME_WITH_VERSION = /^(?:[a-z]{1,12}\d?[-_.]){1,5}[a-z]{1,12}\d?$/

/** More than words: it has digits or signs in the way that a password or a key has. */
export function looksMadeUp(value: string): boolean {
  if (isGrouped(value)) return true
  if (value.length < 6 || /\s/.test(value) || !/[A-Za-z]/.test(value) || NAME_WITH_VERSION.test(value)) return false
  return (
    /[!@#$%^&*]/.test(value) ||
    roughness(value) >= (/\d/.test(value) ? 1 : 3) ||
    /^[A-Z][a-z]+(?:-[A-Z][a-z]+)+-\d+$/.test(value)
  )
}

/** Words that are joined into a password: `tiger-lily-88`, `mango-river-stone`. */
export const isJoinedWords = (value: string): boolean =>
  /^[A-Za-z]{3,12}(?:[-_.][A-Za-z]{3,12}){1,6}(?:[-_.]\d{1,4}|-[A-Za-z]{3,12})$/.test(value)

function isSecret(value: string, label: Label): boolean {
  const { secrecy, kind, name, isPlural } = label
  if (value === '' || (secrecy === 'possible' && !looksRandom(value)) || isHarmless(value, label)) return false
  if (label.isFaint) return value.length >= 20 && roughness(value) >= 6 && !UUID.test(value)
  // A bare "key" is most often that of a map or a store.
  if (secrecy === 'possible') return !(UUID.test(value) && /^(?:keys?|sk)$|kms/i.test(name))
  if (/^pins$/i.test(name) || (name === 'pass' && value.length < 4)) return false
  if (kind === 'code')
    return (
      /^\d{3}(?:[ -]?\d)+$/.test(value) || (/^\d{3}$/.test(value) && /cv[vc]/i.test(name)) || isCodeOfLetters(value)
    )
  if (/^-?\d+$/.test(value)) {
    if (secrecy === 'likely') return value.length >= 12
    return value.length >= (kind === 'token' || name === 'Pass' ? 6 : 4) && !isPlural
  }
  if (secrecy === 'likely') return looksMadeUp(value) || (kind === 'password' && isJoinedWords(value))
  if (kind === 'token')
    return (
      looksMadeUp(value) ||
      (/^[\w:|+=/-]{10,}$/.test(value) && (/\d|token|secret(?!s)|^[a-z]{15}/i.test(value) || roughness(value) > 1))
    )
  return kind === 'password' || !/\s/.test(value) || isGrouped(value) || /^[a-z ]+$/.test(value) || roughness(value) > 0
}

const isCodeOfLetters = (value: string): boolean =>
  !/^GPIO/i.test(value) &&
  (looksMadeUp(value) || /^(?=.*[\dA-Z])[A-Za-z\d]{4,5}-[A-Za-z\d]{4,5}$|^[a-z]{5}-[a-z]{5}$/.test(value))

const COOKIE_ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)=/i
export const SCHEME =
  /^(?:Bearer|Basic|Token|Bot|DPoP|Api-?Key|Key|Negotiate|NTLM|SSWS|OAuth|Splunk|Klaviyo-API-Key) +(?=\S)/i

function inCookies(value: string, label: Label): Array<[from: number, length: number]> {
  return [...value.matchAll(/(?<![^\s;])([^\s=;]+=)([^\s;]+)/g)]
    .filter(([, key = '', held = '']) => {
      const isSession = /sess|sid|auth|token|jwt|remember|srf/i.test(key)
      if (COOKIE_ATTRIBUTE.test(key) || isStandIn(held)) return false
      return isSession ? held.length >= 6 && !isOrdinaryWord(held) : held.length >= 12 && isSecret(held, label)
    })
    .map(({ 1: key = '', 2: held = '', index }) => [index + key.length, held.length])
}

/** The secret parts of a value that begins at `start` and has this label. */
export function heldUnder(label: Label, value: string, start: number): Detected {
  const span = (from: number, length: number): Span<string> => {
    return { start: start + from, end: start + from + length, found: `held in "${label.name}"` }
  }
  if (label.kind === 'cookie' && /^[^\s=]+=[^=]/.test(value))
    return inCookies(value, label).map((part) => span(...part))
  const from = label.kind === 'password' ? 0 : (SCHEME.exec(value)?.[0].length ?? 0)
  const held = value.slice(from).trimEnd()
  // These are the parameters of a challenge, or a text with labels of its own.
  if (label.kind !== 'password' && /^[a-z_]+=["a-z]/.test(held) && (from > 0 || held.includes(' '))) return []
  const isAfterScheme = from > 0 && label.secrecy === 'likely'
  if (isSecret(held, isAfterScheme ? { ...label, secrecy: 'certain', kind: 'token' } : label))
    return [span(from, held.length)]
  // A remark may follow the value.
  const first = /^\S+(?= [(#-])/.exec(held)?.[0] ?? ''
  return label.secrecy === 'certain' && looksMadeUp(first) && isSecret(first, label) ? [span(from, first.length)] : []
}
