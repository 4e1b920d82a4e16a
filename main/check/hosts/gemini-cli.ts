import { isPlainSchema } from '@shared/json/schema'
import { GEMINI_RUN } from '../../config/hosts/terminal-agents'
import { type Host, knownFrom, longNameCut, NOT_AN_OBJECT, replacedCharacters, sameName } from './host'
import { propertiesOf } from './schemas'

const LONGEST_NAME = 63
const KEPT_AT_EACH_END = 30

const fullName = (server: string, tool: string): string => `mcp_${server}_${tool}`.replace(/[^\w.:-]/g, '_')

export const GEMINI_CLI: Host = {
  nameFor(server, tool) {
    const name = fullName(server, tool)
    return name.length > LONGEST_NAME ? `${name.slice(0, KEPT_AT_EACH_END)}...${name.slice(-KEPT_AT_EACH_END)}` : name
  },
  limits: knownFrom(GEMINI_RUN, [
    {
      name: 'no-object-schema',
      kind: 'list-refused',
      fix: 'Give the tool an inputSchema with "type":"object", and an object as the schema of each argument.',
      test({ input }) {
        if (input?.type !== 'object') return NOT_AN_OBJECT
        const [key] = Object.entries(propertiesOf(input)).find(([, schema]) => !isPlainSchema(schema)) ?? []
        return key !== undefined && `The schema of its argument "${key}" is not an object.`
      },
    },
    sameName('last', ', near their start or their end', 'and the last is kept'),
    longNameCut(LONGEST_NAME, fullName),
    replacedCharacters(/[^\w.:-]/, 'letters, digits, underscores, dots and hyphens'),
  ]),
}
