/** Finds a credential in a frame. A finding must be surer than a redaction, where a false alarm costs nothing. */
import { WHOLE_TOKEN } from '../secrets/token-shapes'
import { bufferOf } from '../util/bytes'

/** More than the checks study of a message. A longer one is reported as not checked. */
const SEARCHED_BYTES = 5 * 1024 * 1024

const PRIVATE_KEY = /BEGIN [A-Z ]{0,20}PRIVATE KEY(?<key>[^]{0,16})/
const URL_PASSWORD = /:\/\/(?<user>[\w.-]{1,64}):(?<password>\w[^\s/@"\\]{5,127})@(?<host>[\w.-]{0,255})/
const CREDENTIAL = new RegExp(`\\b(?<token>${WHOLE_TOKEN})|${PRIVATE_KEY.source}|${URL_PASSWORD.source}`, 'g')

/** How documentation writes a token. The last is the start of the sample at jwt.io. */
const SAMPLE_TOKEN = /x{8}|X{8}|0{12}|1234567890|EXAMPLE|example|your|YOUR|\.eyJzdWIiOiIxMjM0NTY3ODkw/
const SAMPLE_PASSWORD =
  /^(?:(?:my|your|the|db|user|admin|root|super|some|test|strong|secure|top)[_-]?){0,2}(?:pass(?:word|wd|phrase)?|pwd|s[e3]cr[e3]t|token|(?:api|access|secret)[_-]?(?:key|token)|example|changeme|redacted|postgres|x{4,})?(?:[_-]?(?:here|password))?\d{0,4}!?$/i
const SAMPLE_HOST = /^your|(?:^|\.)example(?:\.(?:com|org|net))?$/i
/** A private key that has dots, a placeholder or nothing between its first and last lines. */
const SAMPLE_KEY = /^-+(?:\\+[nr]|\s)*(?:\.\.|[<[{(`]|-+END)/

/** Names the first credential in words that do not give it away. Placeholders, as in documentation, are passed over. */
export function credentialIn(bytes: Uint8Array): string | undefined {
  const text = bufferOf(bytes).toString('latin1', 0, SEARCHED_BYTES)
  for (const { groups: { token, key, user, password = '', host = '' } = {} } of text.matchAll(CREDENTIAL)) {
    if (token !== undefined && !SAMPLE_TOKEN.test(token)) return `a token that begins ${token.slice(0, 4)}`
    if (key !== undefined && !SAMPLE_KEY.test(key)) return 'a private key'
    if (user !== undefined && password !== user && !SAMPLE_PASSWORD.test(password) && !SAMPLE_HOST.test(host))
      return 'a password in an address'
  }
  return undefined
}
