/** Whether each tool's definition is one that hosts and models can use. */
import { type JsonText, member } from '@shared/json/text'
import { NEWEST_LEGACY_REVISION } from '@shared/revisions'
import { mirrorsOf } from '../../protocol/body-headers'
import type { Check } from '../check'
import { onlyInDraft07, schemaProblem } from '../../schema/schema-problem'
import { clientsSpeaking, hostsOn } from '../official-clients'
import { anyObject, schemaRoots } from '../shapes/content'
import { boolean, either, misfitOf } from '../shapes/shape'
import { compileFailure, LOSES_LIST } from './client-schemas'

const DESTROYING = /^(?:delete|remove|drop|destroy|erase|purge|write|update)(?![a-z])/

/** A property whose schema is true or false has a check of its own. */
const SCHEMA_ROOTS = schemaRoots(either(anyObject, boolean))

/** Why one of a tool's schemas is invalid, and what hosts do about it. */
function invalidity(key: keyof typeof SCHEMA_ROOTS, schema: JsonText, revision: string): string | undefined {
  const clients = clientsSpeaking(revision)
  const atRoot = misfitOf(SCHEMA_ROOTS[key], schema, revision, clients)
  const rootProblem = atRoot?.problem.startsWith('.type') ? 'its type is not "object"' : atRoot?.problem.slice(1)
  const problem = schemaProblem(schema) ?? rootProblem
  if (problem === undefined) return undefined
  if (atRoot) return `${problem}.${hostsOn(atRoot.refusedBy, LOSES_LIST)}`
  return `${problem}.${(key === 'outputSchema' && compileFailure(schema, clients)?.effects) || ''}`
}

export const TOOL_CHECKS: Check[] = [
  {
    name: 'missing-schema',
    severity: 'error',
    section: 'tool',
    consequence: 'Many hosts refuse the whole tool list.',
    fix: 'Give every tool an inputSchema. With no arguments, that is {"type":"object"}.',
    tool: ({ name, fields }, { revision }) =>
      fields.get('inputSchema')?.[0] !== '{' &&
      `${name} has no inputSchema.${hostsOn(clientsSpeaking(revision), LOSES_LIST)}`,
  },
  {
    name: 'invalid-schema',
    severity: 'error',
    section: 'tool',
    consequence: 'Hosts drop the tool, or the model’s API refuses the whole conversation.',
    fix: 'Make it valid JSON Schema, with "type":"object" at the top of the inputSchema.',
    tool: ({ name, json, fields }, { isModern, revision = NEWEST_LEGACY_REVISION }) => {
      for (const key of ['inputSchema', 'outputSchema'] as const) {
        const schema = fields.get(key)
        const problem = schema?.[0] === '{' && invalidity(key, schema, revision)
        if (problem) return `The ${key} of ${name} is invalid: ${problem}`
      }
      const { problem } = isModern ? mirrorsOf(json) : {}
      return problem && `${name}: ${problem}`
    },
  },
  {
    name: 'undeclared-dialect',
    severity: 'warning',
    section: 'dialect',
    consequence:
      'From 2025-11-25, a schema with no $schema is read as JSON Schema 2020-12, so some hosts drop the tool.',
    fix: 'Write the tuple with prefixItems, or name draft-07 in $schema.',
    tool: ({ name, fields }, { revision = '' }) => {
      if (revision < '2025-11-25') return undefined
      for (const key of ['inputSchema', 'outputSchema']) {
        const problem = onlyInDraft07(fields.get(key) ?? '')
        if (problem) return `The ${key} of ${name} names no dialect, and ${problem}.`
      }
      return undefined
    },
  },
  {
    name: 'duplicate-tool-name',
    severity: 'warning',
    section: 'toolNames',
    consequence: 'Only one of them can be called, and some model APIs refuse the list.',
    fix: 'Give each tool a name of its own.',
    tool: ({ name }, { listing }) => listing.has(name) && `${name} is listed twice.`,
  },
  {
    name: 'illegal-tool-name',
    severity: 'warning',
    section: 'toolNames',
    consequence: 'Model APIs refuse the name, so hosts rename the tool or drop it.',
    fix: 'Use 1 to 128 letters, digits, underscores, hyphens and dots.',
    tool: ({ name }) => !/^[\w.-]{1,128}$/.test(name) && `"${name.slice(0, 140)}" is not a legal tool name.`,
  },
  {
    name: 'missing-description',
    severity: 'note',
    section: 'tool',
    consequence: 'The model has only the name to go by, and picks the tool badly.',
    fix: 'Say in a sentence or two what the tool does and when to use it.',
    tool: ({ name, description }) => description.trim() === '' && `${name} has no description.`,
  },
  {
    name: 'contradictory-annotations',
    severity: 'warning',
    section: 'tool',
    consequence: 'A host may run the tool without asking the user.',
    fix: 'Set readOnlyHint only on a tool that changes nothing.',
    tool: ({ name, fields }) => {
      const hint = (key: string): boolean => member(fields.get('annotations'), key) === 'true'
      if (!hint('readOnlyHint')) return undefined
      if (hint('destructiveHint')) return `${name} is marked both read-only and destructive.`
      if (!DESTROYING.test(name)) return undefined
      return { severity: 'note', message: `${name} is marked read-only, and its name says otherwise.` }
    },
  },
]
