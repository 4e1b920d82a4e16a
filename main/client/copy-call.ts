/** A call as text to paste into a terminal. Secrets stay out: a variable of the shell stands in for each. */
import { commandLine } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { type JsonText, member, quote, stringAt } from '@shared/json/text'
import type { Server } from '@shared/server'
import { fill } from '@shared/variables'
import { requestText } from '../protocol/messages'
import type { Connection } from './connection'

/** `secrets` names the `${env:…}` in the params that stand for secrets. Any other is the user's own text. */
export function asCommand(
  { name, environment }: Server,
  method: string,
  params: JsonText,
  secrets: string[] = [],
): string {
  const given = member(params, 'arguments') ?? '{}'
  const args = given === '{}' ? [] : ['--args', given]
  const subject = stringAt(params, method === 'resources/read' ? 'uri' : 'name') ?? ''
  const verb = { 'tools/call': 'call', 'prompts/get': 'prompt', 'resources/read': 'read' }[method]
  const frame = requestText(quote('copied'), method, params)
  // A name that begins with a dash would be taken for a flag.
  const words = verb && !subject.startsWith('-') ? [verb, subject, ...args] : ['send', frame]
  if (environment !== undefined) words.push(`--environment=${environment}`)
  words.push(...(name.startsWith('-') ? [`--server=${name}`] : ['--server', name]))
  return ['wirescope', ...words].map((word) => withSecrets(word, secrets)).join(' ')
}

/** One shell word, in which each `${…}` of ours is a `"$NAME"` of the shell's. */
function withVariables(text: string, isOurs = (_variable: string): boolean => true): string {
  const shellName = (variable: string): string => variable.replace(/^\w+:/, '').replace(/\W+/g, '_').toUpperCase()
  // NUL marks both ends of each variable, so the pieces at odd places are the variables.
  const pieces = fill(text, (variable) => (isOurs(variable) ? `\0${shellName(variable)}\0` : undefined)).split('\0')
  return pieces.map((piece, at) => (at % 2 === 1 ? `"$${piece}"` : piece && commandLine([piece]))).join('')
}

function withSecrets(word: string, secrets: string[]): string {
  if (!secrets.some((name) => word.includes(`\${env:${name}}`))) return commandLine([word])
  // A secret that was a number is given without quotes.
  const text = word.replace(/"(\$\{env:\w+\}):number"/g, '$1')
  return withVariables(text, (variable) => secrets.includes(variable.slice('env:'.length)))
}

export function asCurl(connection: Connection, method: string, params: JsonText, secrets: string[] = []): string {
  const { server } = connection
  if (server.transport === 'stdio' || !connection.isOpen || connection.transport.kind !== 'http') {
    throw new UserError('curl can only repeat a call to a connected Streamable HTTP server.')
  }
  const fixed = {
    'Content-Type': 'application/json',
    Accept: 'application/json, text/event-stream',
    ...connection.headersFor(method, params),
  }
  return [
    `curl -N -g ${withVariables(server.url)}`,
    ...Object.entries(fixed).map(([name, value]) => `-H ${withSecrets(`${name}: ${value}`, secrets)}`),
    ...Object.entries(server.headers ?? {}).map(([name, value]) => `-H ${withVariables(`${name}: ${value}`)}`),
    `--data-raw ${withSecrets(connection.draft(method, params), secrets)}`,
  ].join(' \\\n  ')
}
