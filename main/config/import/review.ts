/** What is done to every imported server, whatever its source: one spelling for variables, and a look for mistakes. */
import { isDeepStrictEqual } from 'node:util'
import { named } from '@shared/command-line'
import type { ImportedServer, Reading } from '@shared/import'
import { mapTexts, type Server, type ServerInput, textsOf } from '@shared/server'
import { isBuiltInVariable, variablesIn } from '@shared/variables'
import type { Readings } from './entry'
import type { Host } from './host'
import { untap } from './untap'

export interface Setting {
  host: Host
  path?: string
  workspaceFolder?: string
  inputs?: Record<string, ServerInput>
}

const ownVariables = (text: string): string =>
  text
    .replace(/(?<!\$)\{(env|file):([^{}]+)\}/g, '${$1:$2}')
    .replace(/\$\{\{\s*(?:secrets|env)\.(\w+)\s*\}\}/g, '${env:$1}')
    .replace(/\$\{\{\s*inputs\.([\w-]+)\s*\}\}|\$\{user_config\.([\w-]+)\}/g, '${input:$1$2}')
    .replace(/\$\{(?:__dirname|CLAUDE_PLUGIN_ROOT|CLAUDE_PROJECT_DIR|workspaceRoot)\}/g, '${workspaceFolder}')

const bracedVariables = (text: string): string =>
  text.replace(/\$\{([A-Za-z_]\w*)(:-[^{}]*)?\}/g, (whole, name: string, fallback = '') =>
    isBuiltInVariable(name) ? whole : `\${env:${name}${fallback}}`,
  )

const bareVariables = (text: string): string => text.replace(/\$([A-Za-z_]\w*)/g, '${env:$1}')
/** Outside Gemini, a dollar sign in the middle of a word is far more likely part of a password. */
const likelyBareVariables = (text: string): string => text.replace(/(?<=^|[ =])\$([A-Z_][A-Z\d_]*)\b/g, '${env:$1}')

const ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '\b': '\\b', '\f': '\\f' }
const isMangledPath = (text: string): boolean => /^(?:[\w-]+=)?(?:[A-Za-z]:|\.{1,2})[\t\n\r\b\f\\]/.test(text)
const withBackslashes = (text: string): string =>
  isMangledPath(text) ? text.replace(/[\t\n\r\b\f]/g, (char) => ESCAPES[char] ?? char) : text

export function review(given: Readings, setting: Setting, warnings: string[]): ImportedServer {
  const { host } = setting
  const expand = (text: string): string => {
    if (host === 'claude-desktop' || host === 'codex') return text
    return host === 'gemini' ? bareVariables(bracedVariables(text)) : bracedVariables(text)
  }
  const readings = given.map(({ label, server }) => ({
    label,
    server: mapTexts(untap(server), (text) => expand(ownVariables(text))),
  }))
  const [taken, ...others] = readings as Readings

  const offer = (label: string, change: (text: string) => string, warning: string): void => {
    const server = mapTexts(taken.server, change)
    if (isDeepStrictEqual(server, taken.server)) return
    others.push({ label, server })
    warnings.push(warning)
  }
  offer(
    'Take $NAME from the environment',
    (text) => likelyBareVariables(bracedVariables(text)),
    'It has what looks like a variable, in a form that its host does not expand. It was taken as plain text.',
  )
  offer(
    'Read \\t and \\n in paths as backslashes',
    withBackslashes,
    'A path holds a tab or a line break, because JSON reads \\t and \\n that way. Double the backslashes in the file.',
  )
  if (given.length === 1 && others.length > 0) taken.label = 'As the host reads it'

  const texts = textsOf(taken.server)
  const placeholder = texts.find((text) => /^(?:Bearer )?(?:<[^<>]+>|your[-_ ].*)$|^\/path\/to\//i.test(text))
  if (placeholder) warnings.push(`"${placeholder}" looks like a placeholder. Edit the server before you connect.`)
  if (texts.some((text) => text.includes('\ufffd'))) {
    warnings.push('Some characters were not UTF-8, and show as \ufffd. Save the file as UTF-8 and import it again.')
  }
  const placed = [taken, ...others].map((reading) => place(reading, setting))
  return { readings: placed as Readings, isNamed: taken.server.name !== '', warnings }
}

/** Ties a server to where it came from, and drops what is empty. */
function place({ label, server: unnamed }: Reading, { path, workspaceFolder, inputs = {} }: Setting): Reading {
  const server = named(unnamed)
  const used = variablesIn(server)
  const own = Object.entries(inputs).filter(([id]) => used.includes(`input:${id}`))
  const full: Server = {
    ...server,
    workspaceFolder,
    inputs: Object.fromEntries(own),
    source: path === undefined ? undefined : { path, name: server.name },
  }
  const isEmpty = (value: unknown): boolean =>
    value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0)
  // An empty list of allowed tools allows none.
  const isKept = ([key, value]: [string, unknown]): boolean =>
    key === 'includeTools' ? value !== undefined : !isEmpty(value)
  return { label, server: Object.fromEntries(Object.entries(full).filter(isKept)) as Server }
}
