import { win32 } from 'node:path'
import { commandLine } from '@shared/command-line'
import { ownScript } from '../transport/launch'
import { dataPath } from '../util/paths'
import { PRIVATE, writeWholeFile } from '../util/write-file'

const isWindows = process.platform === 'win32'

export const launcherPath = (): string => dataPath('bin', isWindows ? 'wirescope.cmd' : 'wirescope')

const isAscii = (text: string): boolean => /^[ -~]*$/.test(text)

/**
 * cmd reads a script in the console's code page, and not as UTF-8. What is not ASCII is mostly the user's name, which
 * a path from the script's own folder leaves out. For any other, the code page is changed while the lines are read, and
 * changed back for the server.
 */
export function cmdScript(folder: string, settings: Record<string, string>, command: string[]): string {
  const literal = (text: string): string => text.replaceAll('%', '%%')
  const spelt = (text: string): string => {
    const near = win32.relative(folder, text)
    return isAscii(text) || !isAscii(near) ? literal(text) : `%~dp0${literal(near)}`
  }
  const lines = Object.entries(settings).map(([name, value]) => `set "${name}=${spelt(value)}"`)
  let run = `${command.map((word) => `"${spelt(word)}"`).join(' ')} %*`
  if (![...lines, run].every(isAscii)) {
    // chcp would swallow the host's first message, were it given the same input.
    lines.unshift(
      `for /f "tokens=2 delims=:." %%p in ('chcp ^<nul') do set "OLD_CODE_PAGE=%%p"`,
      'chcp 65001 <nul >nul',
    )
    run = `chcp %OLD_CODE_PAGE% <nul >nul & set "OLD_CODE_PAGE=" & ${run}`
  }
  return ['@echo off', 'setlocal DisableDelayedExpansion', ...lines, run, ''].join('\r\n')
}

function shellScript(settings: Record<string, string>, command: string[]): string {
  const exports = Object.entries(settings).map(([name, value]) => `${name}=${value}`)
  return `#!/bin/sh\n${commandLine(['export', ...exports])}\nexec ${commandLine(command)} "$@"\n`
}

/** A host's config names this script, which needs no PATH. The app writes it anew, so a move or an upgrade is followed. */
export async function writeLauncher(): Promise<void> {
  const { file, args, env } = ownScript('cli.cjs', [])
  const settings = { ...env, WIRESCOPE_HOME: dataPath() }
  const command = [file, ...args]
  const script = isWindows ? cmdScript(dataPath('bin'), settings, command) : shellScript(settings, command)
  await writeWholeFile(launcherPath(), script, { ...PRIVATE, mode: 0o700 })
}
