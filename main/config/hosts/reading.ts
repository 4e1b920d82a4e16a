/** What a host makes of a config file and of an entry in it. Nothing is started here. */
import { basename } from 'node:path'
import { splitWords } from '@shared/command-line'
import { asArray, asObject, asString, type Json, printJson } from '@shared/json/value'
import { placedTextsOf, type Server } from '@shared/server'
import type { Obstacle } from '@shared/trials'
import { isBuiltInVariable } from '@shared/variables'
import type { Mark, Profile, Sourced, VariableForm } from './profile'
import type { WrittenEntry, WrittenFile } from './written'

type Told = Pick<Obstacle, 'name' | 'cause' | 'fix'> & Partial<Obstacle>

/** An obstacle that follows from one fact about the host. Unless it says otherwise, it is fatal. */
export function obstacleFrom(fact: Sourced<unknown>, rule: Obstacle['rule'], told: Told): Obstacle {
  return { rule, evidence: [], isFatal: true, isGuess: fact.varies ?? false, source: fact.source, ...told }
}

const NO_BOM = 'Save it as UTF-8 without a BOM.'

const MARKS: Record<Mark, { what: (line: number) => string; fix: string }> = {
  bom: { what: () => 'begins with a byte order mark (BOM)', fix: NO_BOM },
  comments: { what: (line) => `has a comment on line ${line}`, fix: 'Take the comments out.' },
  'trailing-commas': { what: (line) => `has a trailing comma on line ${line}`, fix: 'Take that comma out.' },
}

export const hasSectionOf = ({ root, syntax }: WrittenFile, { file }: Profile): boolean =>
  syntax === file.syntax && file.sections.some((key) => asObject(root).has(key))

export function fileObstacles(written: WrittenFile, profile: Profile): Obstacle[] {
  const { file } = profile
  const name = basename(written.path)
  const refusal = (kind: string, what: string, fix: string): Obstacle =>
    obstacleFrom(file, 'host-config', {
      name: kind,
      cause: `${name} ${what}, so the host reads no server from it.`,
      fix,
    })
  const found = [...written.marks]
    .filter(([mark]) => file.refuses.includes(mark))
    .map(([mark, line]) => refusal(mark, MARKS[mark].what(line), MARKS[mark].fix))
  if (written.isUtf16 && file.refuses.includes('bom')) found.push(refusal('utf-16', 'is saved as UTF-16', NO_BOM))
  const [section] = file.sections
  if (!hasSectionOf(written, profile))
    found.push(refusal('section', `has no "${section}"`, `Put the servers under "${section}", spelt just so.`))
  return found
}

export function entryObstacles({ json, server, known }: WrittenEntry, { entry }: Profile): Obstacle[] {
  const obstacle = (name: string, cause: string, fix: string): Obstacle =>
    obstacleFrom(entry, 'host-config', { name, cause, fix })
  if (!known) {
    const key = server.transport === 'stdio' ? 'command' : 'url'
    if (asObject(json.get('transport')).has(key))
      return [
        obstacle(
          'nested',
          `The entry has its "${key}" inside "transport", where the host does not look.`,
          'Move the members of "transport" up into the entry.',
        ),
      ]
    return [
      obstacle(
        'keys',
        `The entry has no "${key}", and the host does not know the key that stands for it.`,
        `Call that key "${key}".`,
      ),
    ]
  }
  if (known.disabled && entry.keys)
    return [obstacle('switched-off', 'The entry is switched off.', 'Take "enabled" out.')]
  const type = asString(json.get('type'))
  if (server.transport !== 'stdio') {
    if (entry.transports.length === 0) {
      const fix =
        'Add it as a connector in the host’s settings, or write a command that bridges to it: "command": "npx", "args": ["-y", "mcp-remote", URL].'
      return [obstacle('url', 'The host’s config takes only commands, so it skips an entry with a URL.', fix)]
    }
    if (!entry.types || entry.types.includes(type ?? '')) return []
    const cause = `The entry has a URL and ${type ? `the type "${type}"` : 'no type'}, so the host skips it.`
    return [obstacle('type', cause, `Write "type": "${server.transport === 'sse' ? 'sse' : 'http'}".`)]
  }

  const found: Obstacle[] = []
  const command = asString(json.get('command'))
  if (command !== undefined && command !== server.command && !entry.splitsCommand) {
    const hasArguments = splitWords(command).length > 1
    const cause =
      'The host takes all of "command" for the name of a program, with its spaces and quotes, and finds none.'
    const fix = `Write "command": ${JSON.stringify(server.command)}${hasArguments ? ', and put each further word in "args"' : ''}.`
    found.push(obstacle('command-line', cause, fix))
  }
  if (entry.checksCommandType && type !== undefined && type !== 'stdio')
    found.push(
      obstacle(
        'type',
        `The entry has a command and the type "${type}", so the host skips it.`,
        'Write "type": "stdio".',
      ),
    )
  const { needsText = [] } = entry
  // Every host's manual shows a string and a list here, but only some hosts were seen to refuse anything else.
  const misshapen = (name: string, cause: string, fix: string): Obstacle => ({
    ...obstacle(name, cause, fix),
    isGuess: needsText.length === 0,
  })
  if (Array.isArray(json.get('command')))
    found.push(
      misshapen(
        'command-list',
        '"command" is a list, and the host takes only a string.',
        'Keep the program in "command", and put each further word in "args".',
      ),
    )
  if (typeof json.get('args') === 'string')
    found.push(
      misshapen(
        'args',
        '"args" is a string, and the host takes only a list.',
        'Make it a list, with a string for each word.',
      ),
    )
  const values = {
    args: asArray(json.get('args')).map((value, at): [string, Json] => [`Argument ${at + 1}`, value]),
    env: [...asObject(json.get('env'))],
  }
  const [place] = needsText.flatMap((key) => values[key]).find(([, value]) => typeof value !== 'string') ?? []
  if (place !== undefined)
    found.push(
      obstacle(
        'not-text',
        `${place} is not a string, so the host does not take the entry.`,
        'Put it in double quotes.',
      ),
    )
  return found
}

/** A dollar sign in the middle of a word is far more likely part of a password. */
export const VARIABLE = /\$\{([^{}$]{1,200})\}|(?<=^|[ =])\$([A-Z_][A-Z\d_]*)\b/g
const SHELL = /(?:^|[\\/])(?:(?:ba|z|da|fi)?sh|pwsh|powershell|cmd|wsl|ssh)(?:\.exe)?$/i

export function formOf(variable: string): VariableForm {
  if (variable[1] !== '{') return 'bare'
  const inside = variable.slice(2, -1)
  if (inside.startsWith('env:')) return 'prefixed'
  // Claude Code sets this one for the server, and so does not have it as it reads the file.
  if (inside === 'CLAUDE_PROJECT_DIR') return 'editor'
  return isBuiltInVariable(inside) || /^\w+:[^-]/.test(inside) ? 'editor' : 'braced'
}

/** The name of a variable of the environment, in any form. */
export const nameOf = (variable: string): string => variable.replace(/^\$\{?(?:env:)?/, '').replace(/[:}].*/s, '')

/** The variables that the host passes on as they are written, by their place. */
export function unexpandedIn({ json, server }: WrittenEntry, { variables }: Profile): Map<string, string[]> {
  // Reading an entry makes variables too, as for Codex's `env_vars`.
  const written = printJson(json)
  const found = new Map<string, string[]>()
  for (const [place, text] of placedTextsOf(server)) {
    const left = Array.from(text.matchAll(VARIABLE), ([variable]) => variable).filter(
      (variable) => written.includes(variable) && !variables.forms.includes(formOf(variable)),
    )
    if (left.length > 0) found.set(place, left)
  }
  return found
}

/** A shell expands its own arguments, and so does a bridge such as mcp-remote, from the entry's `env`. */
function isForTheServer(variable: string, place: string, server: Server): boolean {
  if (server.transport !== 'stdio' || !place.startsWith('argument ')) return false
  return SHELL.test(server.command) || Object.hasOwn(server.env ?? {}, nameOf(variable))
}

/** They are not fatal in themselves: only a run shows whether the server minds. */
export function variableObstacles(entry: WrittenEntry, profile: Profile): Obstacle[] {
  const { forms } = profile.variables
  return [...unexpandedIn(entry, profile)].flatMap(([place, variables]) => {
    const variable = variables.find((each) => !isForTheServer(each, place, entry.server))
    if (variable === undefined) return []
    const name = nameOf(variable)
    let fix = 'Write the value itself.'
    if (formOf(variable) !== 'editor' && forms.includes('braced')) fix = `Write \${${name}}.`
    else if (formOf(variable) !== 'editor' && forms.includes('prefixed')) fix = `Write \${env:${name}}.`
    const cause = `The host does not expand ${variable} in ${place}, so that is passed on as it is written.`
    return obstacleFrom(profile.variables, 'host-config', { name: `variable ${place}`, cause, fix, isFatal: false })
  })
}
