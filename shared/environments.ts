import { UserError } from './errors'
import { mapTexts, type Server } from './server'
import { fill } from './variables'

/**
 * A server as it is in one of its environments, with the others left out. The environment's variables answer
 * `${env:NAME}` and `${input:NAME}`, and a command also gets them as its own.
 */
export function inEnvironment<Kind extends Server>(given: Kind, name = given.environment): Kind {
  const { environments = {}, environment: _inUse, ...rest } = given
  const server = rest as Kind
  if (name === undefined) return server
  const set = new Map(Object.entries(environments)).get(name)
  if (!set) {
    const names = Object.keys(environments)
    const advice = names.length > 0 ? `It has: ${names.join(', ')}.` : 'It has none: add them in its editor.'
    throw new UserError(`${given.name} has no environment "${name}". ${advice}`)
  }
  const values = new Map(Object.entries(set))
  const valueOf = (variable: string, fallback?: string): string | undefined => {
    const value = values.get(/^(?:env|input):(.*)/.exec(variable)?.[1] ?? '')
    return value === '' ? (fallback ?? value) : value
  }
  const filled: Server = mapTexts(server, (text) => fill(text, valueOf))
  if (filled.transport !== 'stdio' || server.transport !== 'stdio') return filled as Kind
  // An entry such as TOKEN="Bearer ${env:TOKEN}" has taken its value already.
  const added = [...values].filter(([key]) => !server.env?.[key]?.includes(`\${env:${key}}`))
  return { ...filled, env: { ...filled.env, ...Object.fromEntries(added) } } as Kind
}
