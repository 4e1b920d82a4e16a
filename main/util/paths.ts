import { accessSync, constants, mkdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join, resolve } from 'node:path'
import envPaths from 'env-paths'

/** A path inside this installation. The package finds itself by name, so source, bundle and archive all agree. */
export function installedPath(...parts: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve('wirescope/package.json')), ...parts)
}

/** A path inside the folder that holds the user's servers and sessions. */
export function dataPath(...parts: string[]): string {
  return resolve(process.env.WIRESCOPE_HOME || envPaths('wirescope', { suffix: '' }).data, ...parts)
}

/** Makes the folder if it is missing. */
export function canWriteIn(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    accessSync(folder, constants.W_OK)
    return true
  } catch {
    return false
  }
}
