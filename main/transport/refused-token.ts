/** What can be said of a token that a server has refused. A session keeps no token, so it keeps these notes. */
import type { Quirk } from '@shared/frame'
import { elements, member, numberAt, stringAt } from '@shared/json/text'
import { isJsonObject, tryParseJson } from '@shared/json/value'
import { claimsOf } from '../util/jwt'

export interface TokenNote {
  quirk: Quirk
  message: string
}

/** The latest time that a Date can hold, in seconds. */
const LAST_SECOND = 8.64e12

const MISTAKES: Array<[RegExp, string]> = [
  [/^Bearer +Bearer /i, 'has the word Bearer twice'],
  [
    /^(?:\S+ +)?(?:\$\{?[A-Za-z_][\w:]*\}?|%\w+%|\{\{[^{}]*\}\})$/,
    'holds the name of a variable in place of its value',
  ],
  [/^(?:\S+ +)?(?:<[^<>]*>|(?:your|my)[_-][a-z_-]*|undefined|null|None)$/i, 'holds a placeholder in place of a token'],
  [/^(?:\S+ +)?["'].*["']$/, 'has quotation marks around its token'],
  [/^\S+$/, 'has no scheme, such as Bearer, before its token'],
]

function audiencesIn(claims: string): string[] {
  const given = member(claims, 'aud') ?? '[]'
  return (given.startsWith('[') ? elements(given) : [given]).flatMap((audience) => stringAt(audience) ?? [])
}

/** An audience that is no address, such as an application's id, may well be the server's own. */
const isForeign = (audience: string, server: URL): boolean =>
  /^https?:/.test(audience) && !`${server.origin}${server.pathname}/`.startsWith(audience.replace(/\/?$/, '/'))

function notesOnClaims(claims: string, server: URL): TokenNote[] {
  const notes: TokenNote[] = []
  const expiry = numberAt(claims, 'exp')
  if (expiry !== undefined && expiry * 1000 < Date.now() && expiry > -LAST_SECOND) {
    const when = new Date(expiry * 1000).toISOString().replace(/\.\d+Z$/, 'Z')
    notes.push({ quirk: 'expired-token', message: `The token expired at ${when}.` })
  }
  const audiences = audiencesIn(claims)
  const isElsewhere = audiences.length > 0 && audiences.every((audience) => isForeign(audience, server))
  if (isElsewhere) {
    const message = `The token is meant for ${audiences.join(' and ')}, and the server is at ${server.origin}${server.pathname}.`
    notes.push({ quirk: 'foreign-token', message })
  }
  const issuer = stringAt(claims, 'iss')
  const scope = stringAt(claims, 'scope') ?? stringAt(claims, 'scp')
  const facts = [
    issuer ? `the issuer ${issuer}` : 'no issuer',
    !isElsewhere && (audiences.length > 0 ? `the audience ${audiences.join(' and ')}` : 'no audience'),
    scope ? `the scope "${scope}"` : 'no scope',
  ]
  return [...notes, { quirk: 'token-claims', message: `The token names ${facts.filter(Boolean).join(', ')}.` }]
}

/** `isFixed` says that the header comes from the server's settings, and not from a sign-in. */
export function notesOnRefusedToken(authorization: string, server: URL, isFixed: boolean): TokenNote[] {
  const notes: TokenNote[] = []
  const header = authorization.trim()
  if (isFixed) {
    notes.push({ quirk: 'fixed-authorization', message: 'The Authorization header came from the server’s settings.' })
    const [, mistake] = MISTAKES.find(([pattern]) => pattern.test(header)) ?? []
    if (mistake) notes.push({ quirk: 'malformed-token', message: `The header ${mistake}.` })
  }
  const claims = claimsOf(header)
  return isJsonObject(tryParseJson(claims)) ? [...notes, ...notesOnClaims(claims, server)] : notes
}
