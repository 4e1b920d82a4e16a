/** Takes credentials out of a server's settings, each from where it stands, and leaves `${secret:NAME}` there. */
import { secrecyOf } from '@shared/secrets'
import { mapTexts, secretSettingsOf, type Server } from '@shared/server'
import { fill, variablesIn } from '@shared/variables'
import { AUTH_SCHEME, replaceInWords } from '../secrets/mask'
import { isShortSecret } from '../secrets/secret-set'
import type { Secrets } from './vault'

export interface Sealed<Kind extends Server = Server> {
  server: Kind
  /** By variable, such as `secret:API_KEY`. */
  secrets: Secrets
}

/** A switch, or a blank for the user to fill in. */
const NOT_A_SECRET = /^(?:|true|false|yes|no|on|off|none|null|<.*>)$/i
/** Under a name that only may be a secret's, such as KEY or AUTH, anything shorter is taken for a setting. */
const SHORTEST_DOUBTFUL = 6
/** While a text is searched, each variable in it is one of these: a space or a colon in its name would mislead. */
const STAND_IN = /\ue000(\d+)\ue001/g

export function sealServer<Kind extends Server>(server: Kind): Sealed<Kind> {
  const secrets: Secrets = {}
  const taken = new Set(variablesIn(server))
  const variables: string[] = []
  const standIn = (variable: string): string => `\ue000${variables.push(variable) - 1}\ue001`
  const take = (value: string, place: string): string => {
    let variable = `secret:${place.replace(/[{}]|(?<=:)-/g, '')}`
    while (taken.has(variable)) variable += '+'
    taken.add(variable)
    secrets[variable] = value
    return standIn(variable)
  }

  const names = namesByPlace(server)
  const marks = new Map(Object.entries(server.secrecy ?? {}))
  const args = server.transport === 'stdio' ? (server.args ?? []) : []
  const found = mapTexts(server, (given, place) => {
    const text = fill(given, (variable, fallback) =>
      standIn(fallback === undefined ? variable : `${variable}:-${fallback}`),
    )
    const takeIfSecret = (value: string, name?: string): string => {
      const scheme = AUTH_SCHEME.exec(value)?.[0] ?? ''
      const rest = value.slice(scheme.length)
      const isDoubtful = name !== undefined && secrecyOf(name) !== 'certain' && rest.length < SHORTEST_DOUBTFUL
      const isSecret = marks.get(place) ? rest !== '' : !NOT_A_SECRET.test(rest) && !isDoubtful
      return isSecret && rest.search(STAND_IN) === -1 ? scheme + take(rest, place) : value
    }
    if (marks.get(place) === false) return text
    if (marks.get(place) || secrecyOf(names.get(place) ?? '')) return takeIfSecret(text, names.get(place))
    const position = /^argument (\d+)$/.exec(place)?.[1]
    if (position === undefined && !names.has(place) && place !== 'url' && place !== 'proxy') return text
    // An argument is known by the flag before it.
    const flag = /^--?[\w-]+$/.exec(args[Number(position) - 2] ?? '')?.[0] ?? ''
    const words = replaceInWords([flag.slice(0, 64), text], (value, name) =>
      value === flag ? value : takeIfSecret(value, name),
    )
    return words[1] ?? text
  })

  // A key is the same key wherever else it is written. A password such as "postgres" is, elsewhere, just a word.
  const keys = [...new Set(Object.values(secrets))].filter(isUnmistakable).sort((a, b) => b.length - a.length)
  const sealed = mapTexts(found, (text, place) => {
    const isOpen = marks.get(place) === false || place === 'command' || place === 'cwd'
    const hide = (rest: string, key: string): string => rest.replaceAll(key, () => take(key, place))
    return (isOpen ? text : keys.reduce(hide, text)).replace(STAND_IN, (whole, at: string) => {
      const variable = variables[Number(at)]
      return variable === undefined ? whole : `\${${variable}}`
    })
  })
  return { server: sealed, secrets }
}

const isUnmistakable = (secret: string): boolean => !isShortSecret(secret) && (secret.length >= 16 || /\d/.test(secret))

/** The places whose text has a name that says what it is. */
function namesByPlace(server: Server): Map<string, string> {
  const own = server.transport === 'stdio' ? server.env : { ...server.headers, ...secretSettingsOf(server) }
  return new Map([
    ...Object.keys(own ?? {}).map((name) => [name, name] as const),
    ...Object.entries(server.environments ?? {}).flatMap(([set, variables]) =>
      Object.keys(variables).map((name) => [`${set}.${name}`, name] as const),
    ),
  ])
}
