import type { HostEffectKind, LimitSource, Severity } from '@shared/checks'
import type { Schema } from './schema-walk'

/** A tool, parsed for these judgements alone. */
export interface HostTool {
  name: string
  description: string
  input: Schema | undefined
  /** Its place in the list, from 0. */
  position: number
  /** It belongs to an MCP App, and is not meant for the model. */
  isForAppOnly: boolean
}

export interface Listed {
  /** What the host's config calls the server. */
  server: string
  tools: HostTool[]
}

/** One thing that a host does to some tools. */
export interface Limit {
  /** Unique within its host. */
  name: string
  kind: HostEffectKind
  /** In place of the usual one for its kind. */
  severity?: Severity
  source: LimitSource
  fix: string
  /** Given the list, gives the test of one tool. That says what happens to the tool, if anything does. */
  test(listed: Listed): (tool: HostTool) => string | undefined | false
}

/** For tools that a host gives one name: a tool's rivals, by that name, in the list's order. */
export function sharingName(tools: HostTool[], nameOf: (tool: HostTool) => string): (tool: HostTool) => HostTool[] {
  const groups = new Map<string, HostTool[]>()
  for (const tool of tools)
    groups
      .set(nameOf(tool), groups.get(nameOf(tool)) ?? [])
      .get(nameOf(tool))
      ?.push(tool)
  return (tool) => groups.get(nameOf(tool)) ?? [tool]
}

/** "a, b and 3 more". */
export function some(items: string[], most = 4): string {
  const shown = [...new Set(items)]
  if (shown.length > most + 1) return `${shown.slice(0, most).join(', ')} and ${shown.length - most} more`
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('')
}
