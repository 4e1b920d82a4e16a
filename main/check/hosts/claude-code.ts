import { formatNumber } from '@shared/format'
import { CLAUDE_CODE_RUN } from '../../config/hosts/terminal-agents'
import {
  argumentName,
  changedAtRoot,
  type Host,
  invalidSchema,
  knownFrom,
  longNameLost,
  NOT_AN_OBJECT,
  replacedCharacters,
  sameName,
  UNIONS,
} from './host'

const LONGEST_NAME = 128
const LONGEST_DESCRIPTION = 4096

const plain = (name: string): string => name.replace(/[^\w-]/g, '_')
const prefixFor = (server: string): string => `mcp__${plain(server)}__`

export const CLAUDE_CODE: Host = {
  nameFor: (server, tool) => prefixFor(server) + plain(tool),
  hidesAppTools: true,
  limits: knownFrom(CLAUDE_CODE_RUN, [
    {
      name: 'no-object-schema',
      kind: 'tool-lost',
      fix: 'Give the tool an inputSchema with "type":"object".',
      test: ({ input }) => input?.type !== 'object' && NOT_AN_OBJECT,
    },
    invalidSchema('tool-lost', '2020-12'),
    argumentName('tool-lost'),
    longNameLost(LONGEST_NAME, prefixFor),
    sameName('first', '', 'and the first is kept'),
    replacedCharacters(
      /[^\w-]/,
      'letters, digits, underscores and hyphens, above all if a description mentions the name',
    ),
    {
      name: 'long-description',
      kind: 'description-cut',
      fix: `Keep the description to ${formatNumber(LONGEST_DESCRIPTION)} characters, with what matters most at its start.`,
      test: ({ description: { length } }) =>
        length > LONGEST_DESCRIPTION &&
        `It has ${formatNumber(length)} characters. The model gets the first ${formatNumber(LONGEST_DESCRIPTION)}, and "… [truncated]".`,
    },
    changedAtRoot('root-union', UNIONS, 'becomes one flat list of arguments, and a sentence before the description'),
  ]),
}
