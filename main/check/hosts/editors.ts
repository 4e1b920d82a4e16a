/** Cursor and VS Code. Neither can be run by the survey, so these come from their source and from reports. */
import { keywordProblem } from '../../schema/schema-problem'
import { type HostTool, type Limit, sharingName, some } from './host'
import { atRoot, hasType, placesWhere, schemasIn } from './schema-walk'

const CURSOR_LIMITS = { name: 60, tools: 80 }

export const CURSOR: Limit[] = [
  {
    name: 'long-name',
    kind: 'tool-lost',
    source: { version: 'Cursor 1.6.14', how: 'reported', url: 'https://github.com/awslabs/mcp/issues/1283' },
    fix: 'Shorten the name of the tool, or of the server.',
    test:
      ({ server }) =>
      ({ name }) =>
        server.length + name.length >= CURSOR_LIMITS.name &&
        `With "${server}:" before it, its name has ${server.length + 1 + name.length} characters, and the limit is ${CURSOR_LIMITS.name}.`,
  },
  {
    name: 'many-tools',
    kind: 'too-many',
    source: {
      version: 'Cursor, September 2025',
      how: 'reported',
      url: 'https://github.com/Snowflake-Labs/mcp/issues/77',
    },
    fix: 'Offer fewer tools, or let users choose groups of them.',
    test: overCount(CURSOR_LIMITS.tools),
  },
]

function overCount(most: number): Limit['test'] {
  return ({ tools }) =>
    ({ position }) =>
      position >= most &&
      `It is tool ${position + 1} of ${tools.length}, and the limit for all servers together is ${most}.`
}

const VSCODE_LIMITS = { name: 64, server: 13, tools: 128 }

const naming = {
  version: 'VS Code, source read in December 2026',
  how: 'source',
  url: 'https://github.com/microsoft/vscode/blob/main/src/vs/workbench/contrib/mcp/common/mcpServer.ts',
} as const
const normalizer = {
  version: 'Copilot Chat at commit 1700547',
  how: 'source',
  url: 'https://github.com/microsoft/vscode-copilot-chat/blob/1700547f76f4a154cb27130be5b522fb27906648/src/extension/tools/common/toolSchemaNormalizer.ts',
} as const

const fullName = (server: string, { name }: HostTool): string =>
  `mcp_${server
    .toLowerCase()
    .replace(/[^a-z\d_.-]+/g, '_')
    .slice(0, VSCODE_LIMITS.server)}_${name}`.replace(/[^\w-]/g, '_')
const sentName = (server: string, tool: HostTool): string => fullName(server, tool).slice(0, VSCODE_LIMITS.name)

export function arraysWithoutItems({ input }: HostTool, isArray = hasType): string | false {
  const found = placesWhere(schemasIn(input), (schema) => isArray(schema, 'array') && !schema.items)
  return found.length > 0 && `${some(found)} is an array with no "items".`
}

export const VSCODE: Limit[] = [
  {
    name: 'array-without-items',
    kind: 'list-refused',
    source: normalizer,
    fix: 'Give every array its "items". For any value, that is {}.',
    test: () => (tool) => arraysWithoutItems(tool, ({ type }, wanted) => type === wanted),
  },
  {
    name: 'invalid-schema',
    kind: 'tool-lost',
    source: naming,
    fix: 'Make the inputSchema valid JSON Schema draft-07.',
    test:
      () =>
      ({ input }) => {
        const problem = input && keywordProblem(input, 'draft-07')
        return problem && `In its inputSchema, ${problem}.`
      },
  },
  {
    name: 'same-name',
    kind: 'tool-lost',
    source: naming,
    fix: 'Give the tools names that differ in a letter or a digit, near their start.',
    test({ server, tools }) {
      const rivals = sharingName(tools, (tool) => sentName(server, tool))
      return (tool) => {
        const [first = tool] = rivals(tool)
        return (
          first !== tool && `It and ${first.name} both become ${sentName(server, tool)}, so only one can be called.`
        )
      }
    },
  },
  {
    name: 'long-name',
    kind: 'renamed',
    source: naming,
    fix: 'Shorten the name of the tool.',
    test:
      ({ server }) =>
      (tool) =>
        fullName(server, tool).length > VSCODE_LIMITS.name &&
        `With its prefix it is over ${VSCODE_LIMITS.name} characters, so it becomes ${sentName(server, tool)}.`,
  },
  {
    name: 'name-characters',
    kind: 'renamed',
    severity: 'note',
    source: naming,
    fix: 'Use only letters, digits, underscores and hyphens.',
    test:
      ({ server }) =>
      (tool) =>
        /[^\w-]/.test(tool.name) && `It becomes ${sentName(server, tool)}.`,
  },
  {
    name: 'root-keywords',
    kind: 'schema-changed',
    source: normalizer,
    fix: 'Put the choice inside one argument, or make a tool of each alternative.',
    test: () => (tool) => {
      const found = atRoot(tool.input, 'oneOf', 'anyOf', 'allOf', 'not', 'if')
      return found.length > 0 && `The ${some(found)} at its root is taken out, with all the arguments inside it.`
    },
  },
  {
    name: 'many-tools',
    kind: 'too-many',
    source: {
      version: 'VS Code 1.102',
      how: 'reported',
      url: 'https://github.com/microsoft/vscode/issues/255585',
    },
    fix: 'Offer fewer tools, or let users choose groups of them.',
    test: overCount(VSCODE_LIMITS.tools),
  },
]
