import { finder } from '@shared/diff/path'
import { textIn } from '@shared/json/bytes'
import { quote } from '@shared/json/text'
import { asArray, asObject, isJsonObject, type Json, printJson, tryParseJson } from '@shared/json/value'
import { isSecretName, REDACTED, redactedMark } from '@shared/secrets'
import type { RedactedValue, Redaction } from '@shared/sessions'
import { TOKEN_SHAPES } from '../session/mask'

/** A string member, also inside JSON that is itself held in a string. */
const NAMED_STRING = /"([\w.-]{1,64})\\{0,7}"\s{0,4}:\s{0,4}\\{0,7}"([^"\\]{8,4096})(?=\\{0,7}")/g
const BEARER = /(?<=\bBearer )[\w.~+/=-]{16,4096}/g
/** These are the protocol's own, and a replay needs them. */
const NOT_SECRET = /^(?:progressToken|key|keys|.*(?:page|next|continuation)_?token)$/i

/** Takes secrets out of frames. The same value always gets the same mark. */
export class Redactor {
  private readonly found = new Map<string, RedactedValue>()
  /** Each spelling under which a secret may stand in a frame, and the secret. */
  private readonly spellings = new Map<string, { secret: string; reason: string }>()

  constructor(private readonly redaction: Redaction) {
    for (const secret of redaction.secrets) this.add(secret, 'a known secret')
  }

  get values(): RedactedValue[] {
    return [...this.found.values()]
  }

  /** The first pass: a value that is a token in one frame is taken out of all the others too. */
  study(bytes: Uint8Array): void {
    if (!this.redaction.tokens) return
    const text = textIn(bytes)
    for (const shape of [TOKEN_SHAPES, BEARER])
      for (const [token] of text.matchAll(shape)) this.add(token, 'looks like a token')
    for (const [, name = '', value = ''] of text.matchAll(NAMED_STRING)) {
      if (isSecretName(name) && !NOT_SECRET.test(name) && !REDACTED.test(value)) this.add(value, `held in "${name}"`)
    }
  }

  /** Undefined when there is nothing to take out. */
  redact(bytes: Uint8Array): Buffer | undefined {
    if (this.spellings.size + this.redaction.paths.length === 0) return undefined
    // Latin-1 has one character for each byte, so the rest of a frame stays as it is, UTF-8 or not.
    const original = Buffer.from(bytes).toString('latin1')
    let text = this.withoutPaths(bytes)?.toString('latin1') ?? original
    for (const [spelling, { secret, reason }] of this.spellings)
      text = text.replaceAll(spelling, () => this.mark(secret, reason))
    return text === original ? undefined : Buffer.from(text, 'latin1')
  }

  private add(secret: string, reason: string): void {
    const escaped = (text: string): string => quote(text).slice(1, -1)
    const ascii = escaped(secret).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)
    const once = [escaped(secret), ascii, escaped(secret).replaceAll('/', '\\/')]
    for (const form of [...once.map(escaped), ...once, secret, encodeURI(Buffer.from(secret).toString())]) {
      const spelling = Buffer.from(form).toString('latin1')
      if (!this.spellings.has(spelling)) this.spellings.set(spelling, { secret, reason })
    }
  }

  private withoutPaths(bytes: Uint8Array): Buffer | undefined {
    const message = this.redaction.paths.length > 0 ? tryParseJson(textIn(bytes)) : undefined
    if (message === undefined) return undefined
    // Paths reach into JSON in text content, as those of differences do.
    const texts = asArray(asObject(asObject(message).get('result')).get('content'))
      .map(asObject)
      .flatMap((block) => {
        const text = block.get('text')
        const inner = typeof text === 'string' && /^\s*[{[]/.test(text) ? tryParseJson(text) : undefined
        return inner === undefined
          ? []
          : [{ block: block.set('text', inner), text: text as Json, before: printJson(inner) }]
      })
    const find = finder(message)
    const slots = this.redaction.paths.flatMap((path) => find(path).map((slot) => ({ ...slot, path })))
    for (const { value, set, path } of slots) set(this.mark(typeof value === 'string' ? value : printJson(value), path))
    for (const { block, text, before } of texts) {
      const inner = block.get('text') ?? null
      if (isJsonObject(inner) || Array.isArray(inner))
        block.set('text', printJson(inner) === before ? text : printJson(inner))
    }
    return slots.length > 0 ? Buffer.from(printJson(message)) : undefined
  }

  private mark(secret: string, reason: string): string {
    const hint = `${secret.slice(0, secret.length >= 12 ? 4 : 1)}… (${secret.length} characters)`
    const value = this.found.get(secret) ?? { mark: redactedMark(this.found.size + 1), hint, reason, count: 0 }
    this.found.set(secret, value)
    value.count++
    return value.mark
  }
}
