/** A call as text to paste into a terminal. Secrets stay out: a variable of the shell stands in for each. */
import { commandLine } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { type JsonText, member, quote, stringAt } from '@shared/json/text'
import type { Server } from '@shared/server'
import { fill } from '@shared/variables'
import { requestText } from '../protocol/messages'
import type { Connection } from './connection'

export function asCommand({ name, environment }: Server, method: string, params: JsonText): string {
  const given = member(params, 'arguments') ?? '{}'
  const args = given === '{}' ? [] : ['--args', given]
  const subject = stringAt(params, method === 'resources/read' ? 'uri' : 'name') ?? ''
  const verb = { 'tools/call': 'call', 'prompts/get': 'prompt', 'resources/read': 'read' }[method]
  const frame = requestText(quote('copied'), method, params)
  // A name that begins with a dash would be taken for a flag.
  const words = verb && !subject.startsWith('-') ? [verb, subject, ...args] : ['send', frame]
  if (environment !== undefined) words.push(`--environment=${environment}`)
  return commandLine(['wirescope', ...words, ...(name.startsWith('-') ? [`--server=${name}`] : ['--server', name])])
}

/** One shell word, in which each `${…}` of ours is a `"$NAME"` of the shell's. */
function withVariables(text: string): string {
  const shellName = (variable: string): string => variable.replace(/^\w+:/, '').replace(/\W+/g, '_').toUpperCase()
  // NUL marks both ends of each variable, so the pieces at odd places are the variables.
  const pieces = fill(text, (variable) => `\0${shellName(variable)}\0`).split('\0')
  return pieces.map((piece, at) => (at % 2 === 1 ? `"$${piece}"` : piece && commandLine([piece]))).join('')
}

export function asCurl(connection: Connection, method: string, params: JsonText): string {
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
    ...Object.entries(fixed).map(([name, value]) => commandLine(['-H', `${name}: ${value}`])),
    ...Object.entries(server.headers ?? {}).map(([name, value]) => `-H ${withVariables(`${name}: ${value}`)}`),
    commandLine(['--data-raw', connection.draft(method, params)]),
  ].join(' \\\n  ')
}
