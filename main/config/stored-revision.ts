/** The commands that spoke an older revision and took the probe badly, so that the next run can spare them it. */
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Frame } from '@shared/frame'
import { type JsonText, member, numberAt, stringAt } from '@shared/json/text'
import type { StdioServer } from '@shared/server'
import type { Remembered, RevisionMemory } from '../client/revision-memory'
import { planLaunch, workingFolder } from '../transport/launch'
import { dataPath } from '../util/paths'
import { ProbeNoise } from '../util/probe-noise'
import { PRIVATE, writeWholeFile } from '../util/write-file'
import { quickHash } from '../util/hash'

const FOLDER = 'revisions'
/** An upgrade that changes no file that we look at, and nothing that the server says, is noticed after this long. */
const LIFETIME_MS = 24 * 60 * 60 * 1000
/** Where a project names the version of its SDK. */
const MANIFESTS = ['pyproject.toml', 'uv.lock', 'poetry.lock', 'requirements.txt', 'package.json', 'package-lock.json']
/** These choose among the installations of an SDK. */
const PACKAGE_PATHS = ['VIRTUAL_ENV', 'PYTHONPATH', 'NODE_PATH']

const hashOf = (text: string): string => quickHash(text).toString(16).padStart(8, '0')

const hashOfGreeting = (result: JsonText): string =>
  hashOf(['protocolVersion', 'serverInfo', 'capabilities'].map((key) => member(result, key)).join('\n'))

function stampOf(path: string, mayBeFolder = false): string {
  try {
    const stats = statSync(path)
    return stats.isFile() || mayBeFolder ? `${path} ${stats.size} ${stats.mtimeMs}` : ''
  } catch {
    return ''
  }
}

/** Whether a connection may go by what is remembered. A restart for an edited file goes by it too. */
export type Recall = 'never' | 'if unchanged' | 'despite edits'

/** The memory of one connection's server. Nothing here fails: a server that cannot be remembered is probed. */
export class StoredRevision implements RevisionMemory {
  /** With its variables filled in. An address is never remembered, since nothing shows that its server is the same. */
  server: StdioServer | undefined
  readonly noise = new ProbeNoise()

  constructor(private readonly policy: Recall) {}

  takeFrame(frame: Frame): void {
    if (this.server) this.noise.take(frame, 0)
  }

  async recall(): Promise<Remembered | undefined> {
    const { server, policy } = this
    if (!server || policy === 'never' || !existsSync(fileOf(server))) return undefined
    try {
      const entry = readFileSync(fileOf(server), 'utf8')
      const probedAt = numberAt(entry, 'probedAt') ?? 0
      const age = Date.now() - probedAt
      if (age < 0 || age > LIFETIME_MS) return undefined
      const { installation, scripts } = await stampsOf(server)
      if (stringAt(entry, 'installation') !== installation) return undefined
      if (policy === 'if unchanged' && stringAt(entry, 'scripts') !== scripts) return undefined
      return { probedAt, fits: (result) => stringAt(entry, 'greeting') === hashOfGreeting(result) }
    } catch {
      return undefined
    }
  }

  async keep(result: JsonText): Promise<void> {
    if (!this.server) return
    try {
      const entry = { probedAt: Date.now(), greeting: hashOfGreeting(result), ...(await stampsOf(this.server)) }
      await writeWholeFile(fileOf(this.server), `${JSON.stringify(entry)}\n`, PRIVATE)
      for (const file of readdirSync(dataPath(FOLDER)).map((name) => dataPath(FOLDER, name)))
        if (Date.now() - statSync(file).mtimeMs > LIFETIME_MS) rmSync(file)
    } catch {
      // The data folder may be read-only.
    }
  }

  forget(): void {
    try {
      if (this.server && existsSync(fileOf(this.server))) rmSync(fileOf(this.server))
    } catch {
      // What cannot be deleted is still held against the server's answer at each run.
    }
  }
}

function fileOf(server: StdioServer): string {
  const { command, args = [], env = {}, sandbox } = server
  const key = hashOf(JSON.stringify([command, args, workingFolder(server), env, sandbox]))
  return dataPath(FOLDER, `${key}.json`)
}

/** Installing a package into an environment changes the folder of its programs. */
async function stampsOf(server: StdioServer): Promise<{ installation: string; scripts: string }> {
  const { file, cwd, env } = await planLaunch(server)
  const manifests = MANIFESTS.map((name) => stampOf(join(cwd, name)))
  // An argument may name a file after its flag, or an object after its file.
  const paths = (server.args ?? []).map((arg) => resolve(cwd, arg.replace(/^--[\w-]+=|:\w+$/g, '')))
  return {
    installation: hashOf(
      [file, stampOf(dirname(file), true), ...manifests, ...PACKAGE_PATHS.map((name) => env[name])].join('\n'),
    ),
    scripts: hashOf([file, ...paths].map((path) => stampOf(path)).join('\n')),
  }
}
