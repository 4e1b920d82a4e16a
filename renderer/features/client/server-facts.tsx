import type { ReactNode } from 'react'
import { describeTarget } from '@shared/command-line'
import { oneLine } from '@shared/format'
import { describeLimits } from '@shared/import'
import { MASK } from '@shared/secrets'
import type { Server } from '@shared/server'
import { fill } from '@shared/variables'

const masked = (text: string): string => fill(text, (variable) => (variable.startsWith('secret:') ? MASK : undefined))

/** Exactly what would be run or called, with control characters made visible. */
export function ServerFacts({ server }: { server: Server }): ReactNode {
  const isStdio = server.transport === 'stdio'
  const settings = Object.entries((isStdio ? server.env : server.headers) ?? {}).map(
    ([name, value]) => `${name}${isStdio ? '=' : ': '}${value}`,
  )
  const folder = isStdio ? (server.cwd ?? server.workspaceFolder) : undefined
  const lines = [
    ...settings,
    folder && `in ${folder}`,
    isStdio && server.sandbox && `in a sandbox: ${server.sandbox.image ?? 'bubblewrap'}`,
    server.envFile && `variables from ${server.envFile}`,
    ...describeLimits(server),
  ].filter((line): line is string => Boolean(line))
  return (
    <div>
      <pre>{oneLine(masked(describeTarget(server)).replaceAll('\t', '␉'), 20_000)}</pre>
      {lines.map((line, at) => (
        <pre key={at} className="muted">
          {oneLine(masked(line), 2000)}
        </pre>
      ))}
    </div>
  )
}
