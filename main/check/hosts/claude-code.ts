import { formatNumber } from '@shared/format'
import { keywordProblem } from '../../schema/schema-problem'
import { type HostTool, type Limit, sharingName, some } from './host'
import { atRoot, propertiesOf } from './schema-walk'

const source = {
  version: 'Claude Code 2.1.358',
  how: 'observed',
  url: 'https://github.com/anthropics/claude-code',
} as const

const LONGEST_NAME = 128
const LONGEST_DESCRIPTION = 4096

const plain = (name: string): string => name.replace(/[^\w-]/g, '_')
const sentName = (server: string, { name }: HostTool): string => `mcp__${plain(server)}__${plain(name)}`

/** The top-level arguments whose names Anthropic's API does not take. */
export const refusedArguments = ({ input }: HostTool): string[] =>
  Object.keys(propertiesOf(input)).flatMap((key) => (/^[\w.-]{1,64}$/.test(key) ? [] : `"${key}"`))

/** Anthropic's API reads a schema as 2020-12, unless it names another dialect. */
export const problemIn2020 = ({ input }: HostTool): string | undefined =>
  input && (!input.$schema || String(input.$schema).includes('2020-12')) ? keywordProblem(input, '2020-12') : undefined

export const CLAUDE_CODE: Limit[] = [
  {
    name: 'no-object-schema',
    kind: 'tool-lost',
    source,
    fix: 'Give the tool an inputSchema with "type":"object".',
    test: () => (tool) => tool.input?.type !== 'object' && 'Its inputSchema is missing, or not of type "object".',
  },
  {
    name: 'invalid-schema',
    kind: 'tool-lost',
    source,
    fix: 'Make the inputSchema valid JSON Schema 2020-12.',
    test: () => (tool) => problemIn2020(tool) && `In its inputSchema, ${problemIn2020(tool)}.`,
  },
  {
    name: 'argument-name',
    kind: 'tool-lost',
    source,
    fix: 'Name each argument with 1 to 64 letters, digits, underscores, dots and hyphens.',
    test: () => (tool) =>
      refusedArguments(tool).length > 0 && `It has an argument named ${some(refusedArguments(tool))}.`,
  },
  {
    name: 'long-name',
    kind: 'tool-lost',
    source,
    fix: 'Shorten the name of the tool, or of the server.',
    test:
      ({ server }) =>
      (tool) =>
        sentName(server, tool).length > LONGEST_NAME &&
        `With mcp__${plain(server)}__ before it, its name has ${sentName(server, tool).length} characters, and the limit is ${LONGEST_NAME}.`,
  },
  {
    name: 'same-name',
    kind: 'tool-lost',
    source,
    fix: 'Give the tools names that differ in a letter or a digit.',
    test({ server, tools }) {
      const rivals = sharingName(tools, (tool) => sentName(server, tool))
      return (tool) => {
        const [first = tool] = rivals(tool)
        return first !== tool && `It and ${first.name} both become ${sentName(server, tool)}, and the first is kept.`
      }
    },
  },
  {
    name: 'name-characters',
    kind: 'renamed',
    severity: 'note',
    source,
    fix: 'Use only letters, digits, underscores and hyphens, above all if a description mentions the name.',
    test:
      ({ server }) =>
      (tool) =>
        plain(tool.name) !== tool.name && `It becomes ${sentName(server, tool)}.`,
  },
  {
    name: 'long-description',
    kind: 'description-cut',
    source,
    fix: `Keep the description to ${formatNumber(LONGEST_DESCRIPTION)} characters, with what matters most at its start.`,
    test:
      () =>
      ({ description: { length } }) =>
        length > LONGEST_DESCRIPTION &&
        `It has ${formatNumber(length)} characters. The model gets the first ${formatNumber(LONGEST_DESCRIPTION)}, and "… [truncated]".`,
  },
  {
    name: 'root-union',
    kind: 'schema-changed',
    source,
    fix: 'Put the choice inside one argument, or make a tool of each alternative.',
    test: () => (tool) => {
      const found = atRoot(tool.input, 'oneOf', 'anyOf', 'allOf')
      return (
        found.length > 0 &&
        `The ${some(found)} at its root becomes one flat list of arguments, and a sentence before the description.`
      )
    },
  },
]
