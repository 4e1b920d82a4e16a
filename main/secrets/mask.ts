import type { HeaderList, SessionEvent, SessionHeader } from '@shared/frame'
import type { OAuthStep } from '@shared/oauth'
import { isSecretName, MASK } from '@shared/secrets'
import { secretSettingsOf, type Server } from '@shared/server'
import { hasVariable } from '@shared/variables'
import { findLabelled } from './labelled-words'
import { type ByteSpan, placesToNote } from './noted-secrets'
import { isOrdinaryWord } from './randomness'
import { isShortSecret, replaceSpans, SecretSet } from './secret-set'
import { tokensIn } from './token-shapes'

/** Shorter values, such as "true" or "1234", occur too often by chance to be hunted down. */
const SHORTEST_SECRET = 6
/** A shorter secret that a server was given is still looked for as a whole word, unless it is a switch or a small number. */
const SHORT_SECRET = /^(?!(?:true|false|none|null|unset|basic|oauth|auto)$)\S{4,}$/i

/** The word before the credential in an `Authorization` header of a server's settings. */
export const AUTH_SCHEME = /^(?:Bearer|Basic|Token) +/i

const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{0,128}:)[^\s/]{1,512}(?=@)/g
const URL_USER_ONLY = /(?<=\bhttps?:\/\/)[^\s/:@]{1,512}(?=@)/g
/** `name=value` in a query, a flag or a connection string, and `"name":"value"` in inline JSON. */
const NAMED_VALUE = /(?<![\w.-])([\w.-]{1,64})(=|"\s{0,4}:\s{0,4}")([^\s&;"=][^\s&;"]*)/g
const HEADER_ARGUMENT = /^((?:--?[\w-]+=)?)([\w-]+):\s*(\S.*)$/s

/** The credentials of a server that are long enough to be looked for inside other text. */
export const secretsOf = (server: Server, env: NodeJS.ProcessEnv = {}): string[] =>
  worthMasking(credentialsOf(server, env))

/** Finds the credentials that a server's settings hold, wherever they are written. */
export function credentialsOf(server: Server, env: NodeJS.ProcessEnv = {}): string[] {
  const isStdio = server.transport === 'stdio'
  const own = isStdio ? server.env : { ...server.headers, ...secretSettingsOf(server) }
  const inEnvironments = Object.values(server.environments ?? {}).flatMap((set) => Object.entries(set))
  const named = [...Object.entries(env), ...Object.entries(own ?? {}), ...inEnvironments]
  const found = [
    ...named.filter(([name]) => isSecretName(name)).map(([, value = '']) => value),
    ...secretsInWords(isStdio ? (server.args ?? []) : [server.url, server.proxy ?? '']),
    ...secretsInWords(isStdio ? Object.values(server.env ?? {}) : []),
    ...inEnvironments.flatMap(([, value]) => secretsInWords([value])),
  ]
  const bare = found.map((secret) => secret.replace(AUTH_SCHEME, ''))
  return bare.filter((secret) => !hasVariable(secret))
}

/** Leaves out repeats and short values, and puts the longest first. */
export function worthMasking(secrets: string[]): string[] {
  return [...new Set(secrets)].filter((secret) => secret.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length)
}

/** `name` is the flag or the variable that marked the value as a secret, if one did. */
type Replace = (secret: string, name?: string) => string

function secretsInWords(words: string[]): string[] {
  const secrets: string[] = []
  replaceInWords(words, (secret) => {
    secrets.push(secret)
    return secret
  })
  return secrets
}

/** Replaces the credentials that their places in a command line or a URL give away. */
export function replaceInWords(words: string[], replace: Replace): string[] {
  return words.map((word, index) => {
    const flag = words[index - 1] ?? ''
    if (/^--?[\w-]+$/.test(flag) && isSecretName(flag) && !word.startsWith('-')) return replace(word, flag)
    const [, prefix, name = '', value = ''] = HEADER_ARGUMENT.exec(word) ?? []
    return isSecretName(name) ? `${prefix}${name}: ${replace(value, name)}` : replaceInText(word, replace)
  })
}

function replaceInText(text: string, replace: Replace, depth = 0): string {
  const named = text
    .replace(URL_PASSWORD, (password) => replace(password))
    .replace(URL_USER_ONLY, (user) => replace(user, 'user'))
    .replace(NAMED_VALUE, (whole, name: string, joint: string, value: string) => {
      if (isSecretName(name)) return name + joint + replace(value, name)
      // The value may name a secret in its turn: `--env=TOKEN=…`, `--url=https://host/?key=…`.
      return depth < 3 ? name + joint + replaceInText(value, replace, depth + 1) : whole
    })
  const tokens = tokensIn(named).map(({ start, end }) => ({ start, end, found: named.slice(start, end) }))
  return replaceSpans(named, tokens, replace)
}

/** Keeps credentials out of a session's header and events. Frames are never altered: their places in them are noted. */
export class Masker {
  readonly secrets: string[] = []
  private readonly sought = new SecretSet<true>()
  /** The same secrets in two parts: those that are masked anywhere, and those that are ordinary words too. */
  private readonly unmistakable = new SecretSet<true>()
  private readonly ordinary = new SecretSet<true>()

  learn(secrets: string[]): void {
    for (const secret of secrets) {
      if (this.secrets.includes(secret) || (secret.length < SHORTEST_SECRET && !SHORT_SECRET.test(secret))) continue
      this.secrets.push(secret)
      this.sought.add(secret, true)
      const part = isOrdinaryWord(secret) ? this.ordinary : this.unmistakable
      part.add(secret, true)
    }
  }

  /** Where the known secrets are in a frame or a line. Undefined when it has none. */
  placesIn(bytes: Uint8Array): ByteSpan[] | undefined {
    return placesToNote(bytes, this.sought)
  }

  /** Masks the known secrets, and whatever else looks like one. */
  text(text: string): string {
    return this.known(replaceInText(text, () => MASK))
  }

  server(server: Server): SessionHeader['server'] {
    const { name, transport } = server
    if (server.transport !== 'stdio') return { name, transport, url: this.text(server.url) }
    return { name, transport, command: this.text(server.command), args: this.words(server.args), cwd: server.cwd }
  }

  event(event: SessionEvent): SessionEvent {
    switch (event.event) {
      case 'spawn': {
        const env = Object.fromEntries(Object.keys(event.env).map((name) => [name, MASK]))
        return { ...event, args: this.words(event.args), env }
      }
      case 'http-request':
        return { ...event, url: this.text(event.url), headers: this.headers(event.headers) }
      case 'http-response':
        return { ...event, headers: this.headers(event.headers) }
      case 'http-end':
        return { ...event, text: event.text && this.known(event.text), error: event.error && this.text(event.error) }
      case 'sse':
        return { ...event, data: event.data && this.text(event.data) }
      case 'abandoned':
      case 'app-note':
      case 'experiment':
      case 'note':
        return { ...event, message: this.text(event.message) }
      case 'files':
        return { ...event, present: this.words(event.present), absent: this.words(event.absent) }
      case 'unsent':
        return { ...event, params: event.params && this.known(event.params) }
      case 'close':
        return { ...event, error: event.error && this.text(event.error) }
      default:
        return event
    }
  }

  step({ request, response, error, ...rest }: OAuthStep): OAuthStep {
    return {
      ...rest,
      request: request && this.known(request),
      response: response && this.known(response),
      error: error && this.text(error),
    }
  }

  /**
   * Masks the known secrets, and what is left of one in a text that was cut short for showing. An ordinary word is
   * masked only where it is labelled as a secret.
   */
  known(text: string): string {
    const spans = this.unmistakable.find(text, { cutAt: 'an ellipsis' }).concat(findLabelled(this.ordinary, text))
    return replaceSpans(text, spans, () => MASK)
  }

  /** A password such as "postgres" is a mere word in a package's name, or in the rest of the URL that it stands in. */
  private words(words: string[] = []): string[] {
    return replaceInWords(words, () => MASK).map((word, at) => {
      if (word !== words[at] && this.secrets.includes(words[at] ?? '')) return MASK
      const placed = secretsInWords([words[at] ?? ''])
      const spans = this.sought.find(word).filter(({ start, end }) => {
        const found = word.slice(start, end)
        const isInName = /[a-z]-$/.test(word.slice(Math.max(0, start - 2), start)) || word.startsWith('://', end)
        return !isShortSecret(found) || !(isInName || placed.includes(found))
      })
      return replaceSpans(word, spans, () => MASK)
    })
  }

  private headers(headers: HeaderList): HeaderList {
    return headers.map(([name, value]) => {
      const scheme = /^(?:Bearer|Basic|DPoP) /i.exec(value)?.[0] ?? ''
      return [name, isSecretName(name) ? scheme + MASK : this.text(value)]
    })
  }
}
