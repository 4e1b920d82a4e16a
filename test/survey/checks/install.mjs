/** Installs the third-party servers and hosts of the checks' survey, and says how each is started. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fromConda, fromNpm } from '../../../scripts/outside.mjs'

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'))

function binOf(name, version) {
  const folder = fromNpm(name, version, '--ignore-scripts')
  const { bin } = readJson(join(folder, 'package.json'))
  return join(folder, typeof bin === 'string' ? bin : Object.values(bin)[0])
}

export function installServers() {
  return readJson(new URL('servers.json', import.meta.url)).map(({ npm, conda, version, args = [], calls = {} }) => ({
    name: npm ?? conda,
    command: npm ? process.execPath : fromConda(conda, `${conda}=${version}`),
    args: npm ? [binOf(npm, version), ...args] : args,
    calls,
  }))
}

/** The versions are those that the limits in main/check/hosts name. */
export function installHosts() {
  const claude = fromNpm('@anthropic-ai/claude-code', '2.1.358', '--ignore-scripts')
  return {
    'claude-code': join(`${claude}-${process.platform}-${process.arch}`, 'claude'),
    codex: binOf('@openai/codex', '0.177.3'),
    'gemini-cli': binOf('@google/gemini-cli', '0.72.0'),
  }
}
