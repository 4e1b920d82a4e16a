/** Says why the app has died, from what it wrote on stderr. */
import type { ChildProcess } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { commandLine } from '@shared/command-line'

const LAST_LINES = 8
const NO_SANDBOX = /SUID sandbox helper|No usable sandbox|Failed to move to new namespace/
const NO_DISPLAY = /Missing X server|cannot open display|Failed to connect to Wayland/i

/** True on Ubuntu from 23.10, unless it was switched off. */
export function appArmorRestrictsNamespaces(): boolean {
  try {
    return readFileSync('/proc/sys/kernel/apparmor_restrict_unprivileged_userns', 'utf8').trim() === '1'
  } catch {
    return false
  }
}

function sandboxAdvice(electron: string): string {
  const helper = commandLine([join(dirname(electron), 'chrome-sandbox')])
  const cause = appArmorRestrictsNamespaces()
    ? 'AppArmor keeps user namespaces from programs that it has no profile for'
    : 'this system gives it no user namespace, as Ubuntu 24.04 and many containers do not'
  return [
    `Chromium's sandbox could not start, because ${cause}. Install the deb, or let the sandbox use its helper:`,
    `  sudo chown root:root ${helper}`,
    `  sudo chmod 4755 ${helper}`,
    "To run without the sandbox, which keeps servers' apps from your files: wirescope open -- --no-sandbox",
  ].join('\n')
}

export function explainDeath(
  { spawnfile, exitCode, signalCode }: ChildProcess,
  stderr: string,
  wasShown: boolean,
): string {
  const ending = `The app ended with ${signalCode ?? `code ${exitCode}`}.`
  const library = /error while loading shared libraries: ([^:]+)/.exec(stderr)?.[1]
  if (NO_SANDBOX.test(stderr)) return `${ending} ${sandboxAdvice(spawnfile)}`
  if (library) return `${ending} The system library ${library} is missing. Install the package that has it.`
  if (NO_DISPLAY.test(stderr)) return `${ending} It could not reach the display that DISPLAY or WAYLAND_DISPLAY names.`
  const lines = wasShown ? [] : stderr.split('\n').filter(Boolean).slice(-LAST_LINES)
  return lines.length > 0 ? [`${ending} It said:`, ...lines].join('\n') : ending
}
