import { type HostTool, type Limit, sharingName } from './host'
import { isSchema, propertiesOf } from './schema-walk'

const source = {
  version: 'Gemini CLI 0.72.0',
  how: 'observed',
  url: 'https://github.com/google-gemini/gemini-cli',
} as const

const LONGEST_NAME = 63
const KEPT_AT_EACH_END = 30

const fullName = (server: string, { name }: HostTool): string => `mcp_${server}_${name}`.replace(/[^\w.:-]/g, '_')

function sentName(server: string, tool: HostTool): string {
  const name = fullName(server, tool)
  return name.length > LONGEST_NAME ? `${name.slice(0, KEPT_AT_EACH_END)}...${name.slice(-KEPT_AT_EACH_END)}` : name
}

export const GEMINI_CLI: Limit[] = [
  {
    name: 'no-object-schema',
    kind: 'list-refused',
    source,
    fix: 'Give the tool an inputSchema with "type":"object", and an object as the schema of each argument.',
    test:
      () =>
      ({ input }) => {
        if (input?.type !== 'object') return 'Its inputSchema is missing, or not of type "object".'
        const [key] = Object.entries(propertiesOf(input)).find(([, schema]) => !isSchema(schema)) ?? []
        return key !== undefined && `The schema of its argument "${key}" is not an object.`
      },
  },
  {
    name: 'same-name',
    kind: 'tool-lost',
    source,
    fix: 'Give the tools names that differ in a letter or a digit, near their start or their end.',
    test({ server, tools }) {
      const rivals = sharingName(tools, (tool) => sentName(server, tool))
      return (tool) => {
        const last = rivals(tool).at(-1) ?? tool
        return last !== tool && `It and ${last.name} both become ${sentName(server, tool)}, and the last is kept.`
      }
    },
  },
  {
    name: 'long-name',
    kind: 'renamed',
    source,
    fix: 'Shorten the name of the tool, or of the server.',
    test:
      ({ server }) =>
      (tool) =>
        fullName(server, tool).length > LONGEST_NAME &&
        `With its prefix it is over ${LONGEST_NAME} characters, so it becomes ${sentName(server, tool)}.`,
  },
  {
    name: 'name-characters',
    kind: 'renamed',
    severity: 'note',
    source,
    fix: 'Use only letters, digits, underscores, dots and hyphens.',
    test:
      ({ server }) =>
      (tool) =>
        /[^\w.:-]/.test(tool.name) && `It becomes ${sentName(server, tool)}.`,
  },
]
