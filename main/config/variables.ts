/** Fills in a server's `${…}` at connect time. */
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, resolve, sep } from 'node:path'
import { parseEnv } from 'node:util'
import { inEnvironment } from '@shared/environments'
import { UserError } from '@shared/errors'
import { isSecretName } from '@shared/secrets'
import { type Answers, mapTexts, type Question, type Server, textsOf } from '@shared/server'
import { fill, variablesIn } from '@shared/variables'
import { expandHome, loginEnvironment } from '../transport/launch'

/** Gets the values that are missing from the user. It rejects when there is no one to ask, or they decline. */
export type Ask = (questions: Question[]) => Promise<Answers>

export interface Resolved {
  server: Server
  /** Values that came from the vault or were given as secret, whatever they look like. */
  secrets: string[]
}

/** The env file of the result is an absolute path. */
export async function resolveServer(given: Server & { id?: string }, ask: Ask): Promise<Resolved> {
  const { server, secrets } = await withValues(given, ask)
  if (server.transport === 'stdio' || !server.headersHelper) return { server, secrets }
  return { server: await (await import('./headers-helper')).withHelperHeaders(server), secrets }
}

async function withValues(given: Server & { id?: string }, ask: Ask): Promise<Resolved> {
  const server = inEnvironment(given)
  if (variablesIn(server).length === 0 && server.envFile === undefined) return { server, secrets: [] }
  const [{ secretsOfServer }, { writeSecrets }, { readTextFile }] = await Promise.all([
    import('./secrets'),
    import('./vault'),
    import('../util/text-file'),
  ])
  const stored = await secretsOfServer(server)
  const values = new Map([...Object.entries(stored), ...builtIn(server)])
  let env = variablesIn(server).some((name) => name.startsWith('env:')) ? await loginEnvironment() : {}

  const lookUp = (variable: string, fallback?: string): string | undefined => {
    if (variable === 'workspaceFolderBasename')
      return values.has('workspaceFolder') ? basename(values.get('workspaceFolder') ?? '') : undefined
    const value = (variable.startsWith('env:') ? env[variable.slice(4)] : undefined) ?? values.get(variable)
    return value || (fallback ?? value)
  }
  const askForMissing = async (texts: string[]): Promise<void> => {
    const missing = new Set<string>()
    const noteIfMissing = (variable: string, fallback?: string): undefined => {
      if (lookUp(variable, fallback) === undefined) missing.add(variable.replace(/Basename$/, ''))
    }
    for (const text of texts) fill(text, noteIfMissing)
    if (missing.size === 0) return
    const answers = await ask(
      [...missing].map((variable) => questionFor(variable, server, (text) => fill(text, lookUp))),
    )
    for (const variable of missing) values.set(variable, answers.values[variable] ?? '')
    if (answers.remember && server.id) await writeSecrets(server.id, answers.values)
  }
  const pathOf = (path: string): string => pathFor(server, values, path)

  let fromFile: Record<string, string> = {}
  if (server.envFile !== undefined) {
    await askForMissing([server.envFile])
    fromFile = parseEnv(await readTextFile(pathOf(fill(server.envFile, lookUp)))) as Record<string, string>
    env = { ...env, ...fromFile }
  }
  for (const variable of variablesIn(server).filter((name) => name.startsWith('file:'))) {
    values.set(variable, (await readTextFile(pathOf(variable.slice(5)))).trim())
  }
  await askForMissing(textsOf(server))

  const filled: Server = mapTexts(server, (text) => fill(text, lookUp))
  filled.envFile &&= pathOf(filled.envFile)
  if (filled.transport === 'stdio' && server.transport === 'stdio') {
    filled.env = { ...fromFile, ...filled.env }
    const isList = (arg = ''): boolean => server.inputs?.[/^\$\{input:(.*)\}$/.exec(arg)?.[1] ?? '']?.multiple === true
    filled.args = filled.args?.flatMap((arg, at) =>
      isList(server.args?.[at]) ? arg.split(/\r?\n/).filter(Boolean) : arg,
    )
  }
  const secretVariables = variablesIn(server).filter((variable) => questionFor(variable, server, String).secret)
  return { server: filled, secrets: secretVariables.flatMap((variable) => lookUp(variable) ?? []) }
}

export function builtIn({ workspaceFolder }: Server): Map<string, string> {
  const values = new Map(Object.entries({ userHome: homedir(), pathSeparator: sep, '/': sep }))
  if (!workspaceFolder) return values
  const folder = expandHome(workspaceFolder)
  return values.set('workspaceFolder', folder).set('workspaceFolderBasename', basename(folder))
}

/** A server that was added by hand has no project or config file, so its files are looked for where it runs. */
function pathFor(server: Server, values: Map<string, string>, path: string): string {
  const cwd =
    server.transport === 'stdio' && server.cwd ? expandHome(fill(server.cwd, (name) => values.get(name))) : '.'
  const own = existsSync(resolve(cwd, expandHome(path))) || !existsSync(expandHome(path)) ? cwd : '.'
  return resolve(values.get('workspaceFolder') ?? (server.source ? dirname(server.source.path) : own), expandHome(path))
}

/** As much of `resolveServer` as takes no file and no question, and so cannot fail. */
export function withBuiltIns<Kind extends Server>(server: Kind): Kind {
  const values = builtIn(server)
  const filled = mapTexts(server, (text) => fill(text, (name) => values.get(name)))
  return { ...filled, envFile: filled.envFile && pathFor(server, values, filled.envFile) }
}

function questionFor(variable: string, { inputs }: Server, filled: (text: string) => string): Question {
  const [kind, name = ''] = variable.split(':')
  if (kind === 'env')
    return { variable, description: `${name} is not set in the environment.`, secret: isSecretName(name) }
  if (kind === 'secret') return { variable, description: `The secret ${name} is not stored here.`, secret: true }
  if (kind === 'workspaceFolder') return { variable, description: 'The folder of the project that this server is for.' }
  const input = inputs?.[name]
  return {
    ...input,
    variable,
    secret: input?.secret ?? isSecretName(name),
    default: input?.default && filled(input.default),
  }
}

/** For callers with no one to ask. */
export const refuseToAsk: Ask = (questions) => {
  const list = questions.map(({ variable, description = '' }) => `  \${${variable}}  ${description}`.trimEnd())
  const advice = 'Set each in the environment, or give it with --input NAME=VALUE.'
  return Promise.reject(new UserError(`The server needs values that are missing. ${advice}\n${list.join('\n')}`))
}

/** Answers from the given values and the environment, and with `mayAssume` from the defaults. The rest stay open. */
export function answerFrom(
  given: Map<string, string>,
  questions: Question[],
  mayAssume: boolean,
): { values: Record<string, string>; open: Question[] } {
  const values: Record<string, string> = {}
  for (const { variable, default: fallback } of questions) {
    const name = variable.replace(/^\w+:/, '')
    const assumed = fallback ?? (variable === 'workspaceFolder' ? process.cwd() : undefined)
    const value = given.get(variable) ?? given.get(name) ?? process.env[name] ?? (mayAssume ? assumed : undefined)
    if (value !== undefined) values[variable] = value
  }
  const open = questions.filter(({ variable }) => values[variable] === undefined)
  return { values, open }
}
