/** The models' APIs, for a program that hands them a server's tools as they are. */
import { problemIn2020, refusedArguments } from './claude-code'
import { arraysWithoutItems } from './editors'
import { type Limit, some } from './host'
import { atRoot } from './schema-walk'

const nameOf =
  (longest: number): Limit['test'] =>
  () =>
  ({ name }) =>
    name.length > longest
      ? `Its name has ${name.length} characters, and the limit is ${longest}.`
      : !/^[\w-]+$/.test(name) && 'Its name may hold only letters, digits, underscores and hyphens.'

const rootWithout =
  (...keywords: string[]): Limit['test'] =>
  () =>
  ({ input }) => {
    const found = atRoot(input, ...keywords)
    if (found.length > 0) return `Its inputSchema has ${some(found)} at its root.`
    return input?.type !== 'object' && 'Its inputSchema is missing, or not of type "object".'
  }

const reported = (version: string, issue: string): Limit['source'] => ({
  version,
  how: 'reported',
  url: `https://github.com/${issue.replace('#', '/issues/')}`,
})

const ROOT_FIX = 'Make the root a plain object. Put a choice inside one argument, or make a tool of each alternative.'

export const OPENAI: Limit[] = [
  {
    name: 'name',
    kind: 'list-refused',
    source: {
      version: 'OpenAI API, as openai-python describes it at commit 9c23e2d',
      how: 'source',
      url: 'https://github.com/openai/openai-python/blob/9c23e2dda7b4d6f61f3123ad89e01ad0e80e6fa9/src/openai/types/shared/function_definition.py',
    },
    fix: 'Use 1 to 64 letters, digits, underscores and hyphens.',
    test: nameOf(64),
  },
  {
    name: 'root-keywords',
    kind: 'list-refused',
    source: reported('OpenAI API, June 2025', 'nspady/google-calendar-mcp#39'),
    fix: ROOT_FIX,
    test: rootWithout('oneOf', 'anyOf', 'allOf', 'enum', 'not'),
  },
  {
    name: 'array-without-items',
    kind: 'list-refused',
    source: reported('OpenAI API, February 2026', 'digitalocean-labs/mcp-digitalocean#265'),
    fix: 'Give every array its "items", also beside "prefixItems".',
    test: () => (tool) => arraysWithoutItems(tool),
  },
]

export const ANTHROPIC: Limit[] = [
  {
    name: 'name',
    kind: 'list-refused',
    source: reported('Anthropic API, August 2025', 'modelcontextprotocol/modelcontextprotocol#1345'),
    fix: 'Use 1 to 128 letters, digits, underscores and hyphens.',
    test: nameOf(128),
  },
  {
    name: 'root-keywords',
    kind: 'list-refused',
    source: reported('Anthropic API, April 2026', 'anthropics/claude-code#44788'),
    fix: ROOT_FIX,
    test: rootWithout('oneOf', 'anyOf', 'allOf'),
  },
  {
    name: 'argument-name',
    kind: 'list-refused',
    source: reported('Anthropic API, May 2026', 'n8n-io/n8n#30590'),
    fix: 'Name each argument with 1 to 64 letters, digits, underscores, dots and hyphens.',
    test: () => (tool) =>
      refusedArguments(tool).length > 0 && `It has an argument named ${some(refusedArguments(tool))}.`,
  },
  {
    name: 'invalid-schema',
    kind: 'list-refused',
    source: reported('Anthropic API, April 2026', 'anthropics/claude-code#54439'),
    fix: 'Make the inputSchema valid JSON Schema 2020-12.',
    test: () => (tool) => problemIn2020(tool) && `In its inputSchema, ${problemIn2020(tool)}.`,
  },
]
