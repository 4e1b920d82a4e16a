/** Opens a place in a file in the user's editor. */
import { once } from 'node:events'
import { stat } from 'node:fs/promises'
import { basename, isAbsolute, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import spawn from 'cross-spawn'
import { splitWords } from '@shared/command-line'
import { messageOf, UserError } from '@shared/errors'
import type { SourcePlace } from '@shared/source-places'
import { readSettings } from '../config/settings'
import { loginEnvironment, planLaunch } from '../transport/launch'
import { type Launch, Unreachable } from '../transport/transport'

const GOTO = ['--goto', '{file}:{line}:{column}']
const PLAIN = ['{file}:{line}:{column}']
const JETBRAINS = ['--line', '{line}', '{file}']
/** The editors are looked for in this order. An editor that needs a terminal cannot be started from a window. */
const EDITORS = new Map([
  ...['code', 'cursor', 'windsurf', 'codium', 'code-insiders'].map((name) => [name, GOTO] as const),
  ...['zed', 'subl'].map((name) => [name, PLAIN] as const),
  ...['idea', 'webstorm', 'pycharm'].map((name) => [name, JETBRAINS] as const),
  ...['gvim', 'mvim', 'emacsclient', 'gedit'].map((name): [string, string[]] => [name, ['+{line}', '{file}']]),
])

const usualWords = (command: string): string[] | undefined => EDITORS.get(basename(command).replace(/\.\w+$/, ''))

const launchOf = ([command = '', ...args]: string[]): Promise<Launch> =>
  planLaunch({ name: 'editor', transport: 'stdio', command, args })

async function editorLaunch(): Promise<Launch> {
  const chosen = splitWords((await readSettings()).editor ?? '')
  if (chosen.some((word) => word.includes('{file}'))) return launchOf(chosen)
  if (chosen[0]) return launchOf([...chosen, ...(usualWords(chosen[0]) ?? ['{file}'])])
  const { VISUAL = '', EDITOR = '' } = await loginEnvironment()
  for (const command of [splitWords(VISUAL)[0] ?? '', splitWords(EDITOR)[0] ?? '', ...EDITORS.keys()]) {
    const words = usualWords(command)
    try {
      if (words) return await launchOf([command, ...words])
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error
    }
  }
  throw new UserError('No editor was found. Give its command in Settings, such as: code --goto {file}:{line}')
}

/** The name comes from a server, so it must be a plain file on this computer, and it is never run or given to a shell. */
async function existingFile(given: string, folder: string | undefined): Promise<string> {
  if (/^(?:[\\/]{2}|file:\/\/(?!\/[^\\/]))/.test(given)) throw new UserError(`${given} is on another computer.`)
  const named = given.startsWith('file://') ? fileURLToPath(given.replace(/%(?![\da-f]{2})|%2f/gi, '%25')) : given
  if (!isAbsolute(named) && folder === undefined)
    throw new UserError(`${named} is a relative path, and the folder that the server ran in is not known.`)
  const path = resolve(folder ?? '.', named)
  if ((await stat(path).catch(() => undefined))?.isFile()) return path
  throw new UserError(`There is no file ${path} on this computer.`)
}

export async function openInEditor({ file, line, column = 1 }: SourcePlace, folder: string | undefined): Promise<void> {
  const path = await existingFile(file, folder)
  const values: Record<string, string> = { file: path, line: `${line}`, column: `${column}` }
  const { file: program, args, env } = await editorLaunch()
  const words = args.map((word) =>
    word.replace(/\{(file|line|column)\}/g, (_whole, name: string) => values[name] ?? ''),
  )
  const editor = spawn(program, words, { env, detached: true, stdio: 'ignore', windowsHide: true })
  editor.unref()
  await once(editor, 'spawn').catch((error: unknown) => {
    throw new UserError(`${program} could not be started: ${messageOf(error)}`)
  })
}
