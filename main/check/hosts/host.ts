/** What a limit of a host is, and the limits that several hosts have. */
import type { HostEffectKind, LimitSource, Severity } from '@shared/checks'
import { type PlainSchema, walkSchema } from '@shared/json/schema'
import { keywordProblem } from '../../schema/schema-problem'
import { mayBeArray, placesWhere, propertiesOf } from './schemas'

/** A tool as one host takes it. */
export interface HostTool {
  name: string
  description: string
  input: PlainSchema | undefined
  /** What the host's config calls the server. */
  server: string
  /** Its place in the list, from 0, and the length of the list. */
  position: number
  total: number
  /** The name that the host gives it. */
  sentName: string
  /** The tools that get this same name, itself among them, in the order of the list. */
  namesakes: HostTool[]
}

/** One thing that a host does to some tools. */
export interface Limit {
  /** Unique within its host. */
  name: string
  kind: HostEffectKind
  /** In place of the usual one for its kind. */
  severity?: Severity
  fix: string
  /** Says what happens to the tool, if anything does. */
  test(tool: HostTool): string | undefined | false
}

type Naming = (server: string, tool: string) => string

export interface Host {
  nameFor?: Naming
  /** It keeps the tools of an MCP App from the model, as the app asks, so nothing can go wrong with such a tool. */
  hidesAppTools?: boolean
  limits: Array<Limit & { source: LimitSource }>
}

const SHORTEN_NAME = 'Shorten the name of the tool, or of the server.'
export const UNIONS = ['oneOf', 'anyOf', 'allOf']
export const NOT_AN_OBJECT = 'Its inputSchema is missing, or not of type "object".'

/** "a, b and 3 more". */
export function listOf(items: string[], most = 4): string {
  const shown = [...new Set(items)]
  if (shown.length > most + 1) return `${shown.slice(0, most).join(', ')} and ${shown.length - most} more`
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('')
}

/** Those of the keywords that stand at the root of the input schema, in words. It is empty if there are none. */
export const atRoot = ({ input }: HostTool, keywords: string[]): string =>
  listOf(keywords.filter((keyword) => input?.[keyword] !== undefined))

export const arraysWithoutItems = (fix: string, isArray = mayBeArray): Limit => ({
  name: 'array-without-items',
  kind: 'list-refused',
  fix,
  test({ input = {} }) {
    const found = placesWhere(walkSchema(input), (schema) => isArray(schema) && !schema.items)
    return found.length > 0 && `${listOf(found)} is an array with no "items".`
  },
})

export const changedAtRoot = (name: string, keywords: string[], outcome: string): Limit => ({
  name,
  kind: 'schema-changed',
  fix: 'Put the choice inside one argument, or make a tool of each alternative.',
  test(tool) {
    const found = atRoot(tool, keywords)
    return found && `The ${found} at its root ${outcome}.`
  },
})

export const longNameLost = (longest: number, prefixFor: (server: string) => string): Limit => ({
  name: 'long-name',
  kind: 'tool-lost',
  fix: SHORTEN_NAME,
  test: ({ server, sentName }) =>
    sentName.length > longest &&
    `With ${prefixFor(server)} before it, its name has ${sentName.length} characters, and the limit is ${longest}.`,
})

export const longNameCut = (longest: number, fullName: Naming, fix = SHORTEN_NAME): Limit => ({
  name: 'long-name',
  kind: 'renamed',
  fix,
  test: ({ server, name, sentName }) =>
    fullName(server, name).length > longest &&
    `With its prefix it is over ${longest} characters, so it becomes ${sentName}.`,
})

export const replacedCharacters = (replaced: RegExp, allowed: string): Limit => ({
  name: 'name-characters',
  kind: 'renamed',
  severity: 'note',
  fix: `Use only ${allowed}.`,
  test: ({ name, sentName }) => replaced.test(name) && `It becomes ${sentName}.`,
})

export const sameName = (kept: 'first' | 'last', where: string, outcome: string): Limit => ({
  name: 'same-name',
  kind: 'tool-lost',
  fix: `Give the tools names that differ in a letter or a digit${where}.`,
  test(tool) {
    const winner = tool.namesakes.at(kept === 'first' ? 0 : -1) ?? tool
    return winner !== tool && `It and ${winner.name} both become ${tool.sentName}, ${outcome}.`
  },
})

export const tooMany = (most: number): Limit => ({
  name: 'many-tools',
  kind: 'too-many',
  fix: 'Offer fewer tools, or let users choose groups of them.',
  test: ({ position, total }) =>
    position >= most && `It is tool ${position + 1} of ${total}, and the limit for all servers together is ${most}.`,
})

/** Anthropic's API reads a schema as 2020-12, unless it names another dialect. VS Code reads every one as draft-07. */
export const invalidSchema = (kind: HostEffectKind, dialect: '2020-12' | 'draft-07'): Limit => ({
  name: 'invalid-schema',
  kind,
  fix: `Make the inputSchema valid JSON Schema ${dialect}.`,
  test({ input = {} }) {
    const isRead = dialect === 'draft-07' || !input.$schema || JSON.stringify(input.$schema).includes(dialect)
    const problem = isRead && keywordProblem(input, dialect)
    return problem && `In its inputSchema, ${problem}.`
  },
})

/** Anthropic's API takes only some names for the top-level arguments. */
export const argumentName = (kind: HostEffectKind): Limit => ({
  name: 'argument-name',
  kind,
  fix: 'Name each argument with 1 to 64 letters, digits, underscores, dots and hyphens.',
  test({ input }) {
    const refused = Object.keys(propertiesOf(input)).filter((key) => !/^[\w.-]{1,64}$/.test(key))
    return refused.length > 0 && `It has an argument named ${listOf(refused.map((key) => `"${key}"`))}.`
  },
})

export const knownFrom = (source: LimitSource, limits: Limit[]): Host['limits'] =>
  limits.map((limit) => ({ ...limit, source }))
