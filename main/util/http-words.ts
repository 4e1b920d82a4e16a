/** What a server says when it refuses over HTTP, wherever it has put that. */
import { stringAt } from '@shared/json/text'

const MESSAGE_PATHS = [['error', 'message'], ['message'], ['detail'], ['title'], ['error']]

/** One parameter of a `WWW-Authenticate` header, with or without quotes. */
export function challengeValue(challenge: string | undefined, name: string): string | undefined {
  const parameters = (challenge ?? '').matchAll(
    /(?<![\w-])([\w-]{1,40}) ?= ?(?:"((?:[^"\\]|\\.){0,2000})"|([^\s,"]+))/g,
  )
  for (const [, key = '', quoted, bare] of parameters)
    if (key.toLowerCase() === name) return quoted?.replace(/\\(.)/g, '$1') ?? bare
  return undefined
}

/** An error of OAuth with its description, as in `invalid_grant: The code has expired`. */
export const oauthWords = (error: string | null | undefined, description: string | null | undefined): string =>
  [error, description].filter(Boolean).join(': ')

export const isWebPage = (body: string): boolean => /^\s{0,200}<(?:!doctype|html|head|body|!--)/i.test(body)

/** Express gives each of its error pages the title "Error", and says what is wrong in a `pre`. */
function wordsOfPage(page: string): string {
  const title = /<title[^>]{0,200}>([^<]{1,300})/i.exec(page)?.[1] ?? ''
  const stated = /<pre>([^<]{1,300})/i.exec(page)?.[1]
  return stated && ['', 'Error'].includes(title) ? stated : title.replace(/^\d{3} /, '')
}

/** The words are whole, so that a secret in them can be masked before they are cut. */
export function serverWords(body: string, challenge?: string): string {
  const described = stringAt(body, 'error_description')
  const inChallenge = challengeValue(challenge, 'error_description')
  const code = challengeValue(challenge, 'error')
  let words: string
  if (described) words = oauthWords(stringAt(body, 'error'), described)
  else if (inChallenge) words = oauthWords(code, inChallenge)
  else if (body.trimStart().startsWith('<')) words = wordsOfPage(body)
  else words = MESSAGE_PATHS.map((path) => stringAt(body, ...path)).find(Boolean) ?? body
  // A body and a challenge may each describe the error in their own way.
  if (inChallenge && !words.includes(inChallenge)) words += ` (${inChallenge})`
  return words.trim() || (code ?? '')
}
