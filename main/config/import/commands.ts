/** Install links and `claude mcp add` lines, as READMEs give them. Each becomes a small config document. */
import { unescape } from 'node:querystring'
import { isUrl, splitAt, splitWords } from '@shared/command-line'
import { messageOf, UserError } from '@shared/errors'
import { asObject, type Json, parseJson } from '@shared/json/value'
import { looksLikeEntry } from './entry'
import { field } from './fields'
import type { Host } from './host'

const LINK =
  /(?:cursor:\/\/[\w.-]+\/mcp\/install|https:\/\/(?:www\.)?cursor\.com\/(?:\w\w\/)?install-mcp|vscode(?:-insiders)?:(?:\/\/)?mcp\/install|https:\/\/(?:insiders\.)?vscode\.dev\/redirect(?:\/mcp\/install)?)\?[^\s"<>]+/gi
const ADD_LINE = /^[ \t>$]*(?:(?:claude|codex|gemini) +mcp +add|code(?:-insiders)? +--add-mcp)/gim

export function documentsIn(text: string): Array<{ document: Json; host?: Host }> {
  const links = Array.from(text.matchAll(LINK), ([link]) => ({ document: readLink(link.replace(/[).,]+$/, '')) }))
  const starts = Array.from(text.matchAll(ADD_LINE), ({ index }) => index)
  const commands = starts.map((start, at) => {
    // A command ends at the first line break that is neither quoted nor continued.
    const [line = ''] = /^(?:'[^']*'|"(?:[^"\\]|\\[^])*"|[\\`^]\r?\n|.)*/.exec(text.slice(start, starts[at + 1])) ?? []
    const words = splitWords(line.replace(/^[ \t>$]*/, ''))
    return {
      document: readCommand(words),
      host: /^claude$/i.test(words[0] ?? '') ? ('claude-code' as const) : undefined,
    }
  })
  return [...links, ...commands]
}

function embeddedJson(text: string): Json {
  try {
    return parseJson(text, { lenient: true })
  } catch (error) {
    throw new UserError(`The JSON inside the link or command is broken (${messageOf(error)}). Copy all of it again.`)
  }
}

const withName = (config: Json, name: string | undefined, more: Array<[string, Json]> = []): Json =>
  name && looksLikeEntry(config) ? new Map([...asObject(config), ['name', name], ...more]) : config

function readLink(link: string): Json {
  const query = splitAt(link, '?')[1].replaceAll('&amp;', '&')
  // Not URLSearchParams: it would turn the + of raw Base64 into a space.
  const values = new Map(query.split('&').map((pair) => splitAt(pair, '=')))
  const value = (name: string): string | undefined => (values.has(name) ? unescape(values.get(name) ?? '') : undefined)
  const [url, config, inputs] = ['url', 'config', 'inputs'].map(value)
  if (/redirect\?/i.test(link) && url) return readLink(url)
  if (config === undefined) return embeddedJson(unescape(query))
  const json = config.startsWith('{') ? config : Buffer.from(config, 'base64').toString()
  const name = values.get('name') && unescape(values.get('name')?.replaceAll('+', ' ') ?? '')
  return withName(embeddedJson(json), name, inputs ? [['inputs', embeddedJson(inputs)]] : [])
}

const OPTIONS = new Map(
  Object.entries({
    env: '-e --env',
    header: '-H --header',
    transport: '-t --transport --type',
    url: '--url',
    tokenName: '--bearer-token-env-var',
    clientId: '--client-id --oauth-client-id',
    callbackPort: '--callback-port',
    resource: '--oauth-resource',
    timeout: '--timeout',
    includeTools: '--include-tools',
    excludeTools: '--exclude-tools',
    description: '--description',
    scope: '-s --scope',
  }).flatMap(([option, flags]) => flags.split(' ').map((flag) => [flag, option])),
)

function readCommand([program = '', ...words]: string[]): Json {
  if (/^code/i.test(program)) return embeddedJson(words[1] ?? '')
  const options: Array<[string, string]> = []
  const positional: string[] = []
  const switches: string[] = []
  const rest = words.slice(2)
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [flag, inline] = splitAt(word, '=')
    const option = OPTIONS.get(flag)
    const hasCommand = positional.length >= 2 && !isUrl(positional[1] ?? '') && words[1] === 'add'
    if (word === '--') positional.push(...rest.splice(0))
    else if (option) {
      options.push([option, inline || (rest.shift() ?? '')])
      while (option === 'env' && /^[A-Za-z_]\w*=/.test(rest[0] ?? '')) options.push([option, rest.shift() ?? ''])
    } else if (hasCommand || !word.startsWith('-')) positional.push(word)
    else switches.push(flag)
  }

  const [name = '', target = '', ...args] = positional
  // Claude Code asks for the secret when it is given this switch, and so do we.
  const secret = switches.includes('--client-secret') ? '${input:client-secret}' : null
  if (words[1] === 'add-json') {
    const config = embeddedJson(target)
    const oauth = new Map([...asObject(field(config, 'oauth')), ['clientSecret', secret]])
    return withName(config, name, secret ? [['oauth', oauth]] : [])
  }
  const all = (option: string): string[] => options.filter(([given]) => given === option).map(([, value]) => value)
  const pairs = (option: string, joint: string): Json =>
    new Map(
      all(option)
        .map((text) => splitAt(text, joint))
        .map(([key, value]) => [key.trim(), joint === ':' ? value.trim() : value]),
    )
  const last = (option: string): Json => all(option).at(-1) ?? null
  const oauth = new Map([
    ...['clientId', 'callbackPort', 'resource'].map((key) => [key, last(key)] as const),
    ['clientSecret', secret],
  ])
  const url = all('url')[0] ?? (isUrl(target) || /http|sse/.test(all('transport')[0] ?? '') ? target : undefined)
  const entry = new Map<string, Json>([
    ['type', all('transport')[0] ?? (all('url').length > 0 ? 'http' : null)],
    url === undefined ? ['command', [target, ...args]] : ['url', url],
    ['env', pairs('env', '=')],
    ['headers', pairs('header', ':')],
    ['bearerTokenEnvVar', last('tokenName')],
    ['oauth', [...oauth.values()].some(Boolean) ? oauth : null],
    ['timeoutMs', last('timeout')],
    ['includeTools', all('includeTools').join()],
    ['excludeTools', all('excludeTools').join()],
    // Nothing reads these keys, so the user is told that they were not used.
    ['--description', last('description')],
    ...switches.filter((flag) => flag !== '--client-secret').map((flag): [string, Json] => [flag, true]),
  ])
  return new Map([['mcpServers', new Map([[name, entry]])]])
}
