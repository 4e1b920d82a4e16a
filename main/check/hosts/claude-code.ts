import { formatNumber } from '@shared/format'
import {
  argumentName,
  atRoot,
  type Host,
  invalidSchema,
  NOT_AN_OBJECT,
  replacedCharacters,
  sameName,
  SHORTEN_NAME,
  SPLIT_CHOICE,
} from './host'

const source = {
  version: 'Claude Code 2.1.358',
  how: 'observed',
  url: 'https://github.com/anthropics/claude-code',
} as const

const LONGEST_NAME = 128
const LONGEST_DESCRIPTION = 4096

const plain = (name: string): string => name.replace(/[^\w-]/g, '_')

export const CLAUDE_CODE: Host = {
  nameFor: (server, tool) => `mcp__${plain(server)}__${plain(tool)}`,
  hidesAppTools: true,
  limits: [
    {
      name: 'no-object-schema',
      kind: 'tool-lost',
      source,
      fix: 'Give the tool an inputSchema with "type":"object".',
      test: ({ input }) => input?.type !== 'object' && NOT_AN_OBJECT,
    },
    invalidSchema(source, 'tool-lost', '2020-12'),
    argumentName(source, 'tool-lost'),
    {
      name: 'long-name',
      kind: 'tool-lost',
      source,
      fix: SHORTEN_NAME,
      test: ({ server, sentName }) =>
        sentName.length > LONGEST_NAME &&
        `With mcp__${plain(server)}__ before it, its name has ${sentName.length} characters, and the limit is ${LONGEST_NAME}.`,
    },
    sameName(source, 'first', '', 'and the first is kept'),
    replacedCharacters(
      source,
      /[^\w-]/,
      'letters, digits, underscores and hyphens, above all if a description mentions the name',
    ),
    {
      name: 'long-description',
      kind: 'description-cut',
      source,
      fix: `Keep the description to ${formatNumber(LONGEST_DESCRIPTION)} characters, with what matters most at its start.`,
      test: ({ description: { length } }) =>
        length > LONGEST_DESCRIPTION &&
        `It has ${formatNumber(length)} characters. The model gets the first ${formatNumber(LONGEST_DESCRIPTION)}, and "… [truncated]".`,
    },
    {
      name: 'root-union',
      kind: 'schema-changed',
      source,
      fix: SPLIT_CHOICE,
      test(tool) {
        const found = atRoot(tool, 'oneOf', 'anyOf', 'allOf')
        return (
          found && `The ${found} at its root becomes one flat list of arguments, and a sentence before the description.`
        )
      },
    },
  ],
}
