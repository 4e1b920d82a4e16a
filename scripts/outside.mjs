// Third-party programs that only the survey and the benchmarks use. They are installed on demand, outside the project.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import envPaths from 'env-paths'
import { npm, run } from './setup.mjs'

const cache = join(envPaths('wirescope', { suffix: '' }).cache, 'outside')

/** Gives the package's folder. */
export function fromNpm(name, version, ...flags) {
  const prefix = join(cache, `${name.replace(/\W+/g, '-')}-${version}`)
  const folder = join(prefix, 'node_modules', name)
  if (!existsSync(folder))
    npm('install', '--prefix', prefix, '--no-audit', '--no-fund', '--loglevel=error', ...flags, `${name}@${version}`)
  return folder
}

/** Gives the path of a program from conda-forge. It needs micromamba. */
export function fromConda(program, ...packages) {
  const prefix = join(cache, packages[0].split('=')[0])
  if (!existsSync(prefix)) run('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', ...packages])
  return join(prefix, 'bin', program)
}

/** Gives the folder of Node for Windows. */
export function nodeForWindows() {
  const prefix = join(cache, 'nodejs-win-64')
  if (!existsSync(prefix))
    run('micromamba', ['create', '-y', '-q', '-p', prefix, '--platform', 'win-64', '-c', 'conda-forge', 'nodejs=20'])
  return prefix
}
