/** The models' APIs, for a program that hands them a server's tools as they are. Claude Desktop is one such. */
import type { LimitSource } from '@shared/checks'
import { reported } from '../../config/hosts/profile'
import {
  argumentName,
  arraysWithoutItems,
  atRoot,
  type Host,
  invalidSchema,
  type Limit,
  NOT_AN_OBJECT,
  UNIONS,
} from './host'

const toolName = (longest: number): Limit => ({
  name: 'name',
  kind: 'list-refused',
  fix: `Use 1 to ${longest} letters, digits, underscores and hyphens.`,
  test({ name }) {
    if (name.length > longest) return `Its name has ${name.length} characters, and the limit is ${longest}.`
    return !/^[\w-]+$/.test(name) && 'Its name may hold only letters, digits, underscores and hyphens.'
  },
})

const rootKeywords = (refused: string[]): Limit => ({
  name: 'root-keywords',
  kind: 'list-refused',
  fix: 'Make the root a plain object. Put a choice inside one argument, or make a tool of each alternative.',
  test(tool) {
    const found = atRoot(tool, refused)
    if (found) return `Its inputSchema has ${found} at its root.`
    return tool.input?.type !== 'object' && NOT_AN_OBJECT
  },
})

const OPENAI_SDK: LimitSource = {
  version: 'OpenAI API, as openai-python describes it at commit 9c23e2d',
  how: 'source',
  url: 'https://github.com/openai/openai-python/blob/9c23e2dda7b4d6f61f3123ad89e01ad0e80e6fa9/src/openai/types/shared/function_definition.py',
}

export const OPENAI: Host = {
  limits: [
    { ...toolName(64), source: OPENAI_SDK },
    {
      ...rootKeywords([...UNIONS, 'enum', 'not']),
      source: reported('OpenAI API, June 2025', 'nspady/google-calendar-mcp#39'),
    },
    {
      ...arraysWithoutItems('Give every array its "items", also beside "prefixItems".'),
      source: reported('OpenAI API, February 2026', 'digitalocean-labs/mcp-digitalocean#265'),
    },
  ],
}

export const ANTHROPIC: Host = {
  limits: [
    {
      ...toolName(128),
      source: reported('Anthropic API, August 2025', 'modelcontextprotocol/modelcontextprotocol#1345'),
    },
    { ...rootKeywords(UNIONS), source: reported('Anthropic API, April 2026', 'anthropics/claude-code#44788') },
    { ...argumentName('list-refused'), source: reported('Anthropic API, May 2026', 'n8n-io/n8n#30590') },
    {
      ...invalidSchema('list-refused', '2020-12'),
      source: reported('Anthropic API, April 2026', 'anthropics/claude-code#54439'),
    },
  ],
}

export const CLAUDE_DESKTOP: Host = {
  hidesAppTools: true,
  limits: [{ ...toolName(64), source: reported('Claude Desktop 1.9659', 'loomle/loomle#168') }],
}
