/** Cursor and VS Code. Neither can be run by the survey, so these come from their source and from reports. */
import {
  arraysWithoutItems,
  atRoot,
  type Host,
  invalidSchema,
  replacedCharacters,
  reported,
  sameName,
  SHORTEN_NAME,
  SPLIT_CHOICE,
  tooMany,
} from './host'

const CURSOR_LIMITS = { name: 60, tools: 80 }

export const CURSOR: Host = {
  nameFor: (server, tool) => `${server}:${tool}`,
  limits: [
    {
      name: 'long-name',
      kind: 'tool-lost',
      source: reported('Cursor 1.6.14', 'awslabs/mcp#1283'),
      fix: SHORTEN_NAME,
      test: ({ server, sentName }) =>
        sentName.length > CURSOR_LIMITS.name &&
        `With "${server}:" before it, its name has ${sentName.length} characters, and the limit is ${CURSOR_LIMITS.name}.`,
    },
    tooMany(reported('Cursor, September 2025', 'Snowflake-Labs/mcp#77'), CURSOR_LIMITS.tools),
  ],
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

function fullName(server: string, tool: string): string {
  const prefix = server.toLowerCase().replace(/[^a-z\d_.-]+/g, '_')
  return `mcp_${prefix.slice(0, VSCODE_LIMITS.server)}_${tool}`.replace(/[^\w-]/g, '_')
}

export const VSCODE: Host = {
  nameFor: (server, tool) => fullName(server, tool).slice(0, VSCODE_LIMITS.name),
  limits: [
    {
      name: 'array-without-items',
      kind: 'list-refused',
      source: normalizer,
      fix: 'Give every array its "items". For any value, that is {}.',
      test: (tool) => arraysWithoutItems(tool, ({ type }) => type === 'array'),
    },
    invalidSchema(naming, 'tool-lost', 'draft-07'),
    sameName(naming, 'first', ', near their start', 'so only one can be called'),
    {
      name: 'long-name',
      kind: 'renamed',
      source: naming,
      fix: 'Shorten the name of the tool.',
      test: ({ server, name, sentName }) =>
        fullName(server, name).length > VSCODE_LIMITS.name &&
        `With its prefix it is over ${VSCODE_LIMITS.name} characters, so it becomes ${sentName}.`,
    },
    replacedCharacters(naming, /[^\w-]/, 'letters, digits, underscores and hyphens'),
    {
      name: 'root-keywords',
      kind: 'schema-changed',
      source: normalizer,
      fix: SPLIT_CHOICE,
      test(tool) {
        const found = atRoot(tool, 'oneOf', 'anyOf', 'allOf', 'not', 'if')
        return found && `The ${found} at its root is taken out, with all the arguments inside it.`
      },
    },
    tooMany(reported('VS Code 1.102', 'microsoft/vscode#255585'), VSCODE_LIMITS.tools),
  ],
}
