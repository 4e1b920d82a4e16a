/** Cursor and VS Code. Neither can be run by the survey, so these come from their source and from reports. */
import { reported } from '../../config/hosts/profile'
import {
  arraysWithoutItems,
  changedAtRoot,
  type Host,
  invalidSchema,
  longNameCut,
  longNameLost,
  replacedCharacters,
  sameName,
  tooMany,
  UNIONS,
} from './host'

const CURSOR_LIMITS = { name: 60, tools: 80 }

export const CURSOR: Host = {
  nameFor: (server, tool) => `${server}:${tool}`,
  limits: [
    {
      ...longNameLost(CURSOR_LIMITS.name, (server) => `"${server}:"`),
      source: reported('Cursor 1.6.14', 'awslabs/mcp#1283'),
    },
    { ...tooMany(CURSOR_LIMITS.tools), source: reported('Cursor, September 2025', 'Snowflake-Labs/mcp#77') },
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
      ...arraysWithoutItems('Give every array its "items". For any value, that is {}.', ({ type }) => type === 'array'),
      source: normalizer,
    },
    { ...invalidSchema('tool-lost', 'draft-07'), source: naming },
    { ...sameName('first', ', near their start', 'so only one can be called'), source: naming },
    { ...longNameCut(VSCODE_LIMITS.name, fullName, 'Shorten the name of the tool.'), source: naming },
    { ...replacedCharacters(/[^\w-]/, 'letters, digits, underscores and hyphens'), source: naming },
    {
      ...changedAtRoot('root-keywords', [...UNIONS, 'not', 'if'], 'is taken out, with all the arguments inside it'),
      source: normalizer,
    },
    { ...tooMany(VSCODE_LIMITS.tools), source: reported('VS Code 1.102', 'microsoft/vscode#255585') },
  ],
}
