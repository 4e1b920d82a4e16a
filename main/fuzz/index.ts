/** Tests the tools that the user names with inputs made from their schemas. */
import { UserError } from '@shared/errors'
import { shapeOf } from '@shared/form/shape'
import { type JsonText, member } from '@shared/json/text'
import { asObject, type JsonObject, tryParseJson } from '@shared/json/value'
import type { Connection } from '../client/connection'
import { partOf } from '../util/watch'
import { Caller } from './caller'
import { type GenerateOptions, type ToolReport, ToolTest } from './test-tool'
import { listedTool, type Tool, toolOf } from './tool'

export interface Generating extends GenerateOptions {
  tools: string[]
  /** Arguments for the control calls. */
  given?: JsonObject
  /** A connection to the same server, in the same session, yet to be opened. */
  reconnect(): Connection
  onReport?(report: ToolReport): Promise<void>
}

/** Of several tools, each is spared the given arguments that only the others have. */
function toolsOf(definitions: JsonText[], given: JsonObject): Tool[] {
  const owned = definitions.map((definition) => {
    const schema = asObject(tryParseJson(member(definition, 'inputSchema') ?? '{}'))
    return asObject(shapeOf(schema, schema).keywords.get('properties'))
  })
  const isFor = (at: number, key: string): boolean => owned[at]!.has(key) || !owned.some((own) => own.has(key))
  return definitions.map((definition, at) => toolOf(definition, new Map([...given].filter(([key]) => isFor(at, key)))))
}

/** Takes an open connection, and closes it. Rejects, having called nothing, if a tool is not listed. */
export async function testTools(connection: Connection, options: Generating): Promise<ToolReport[]> {
  const { signal, given = new Map() } = options
  const caller = new Caller(connection, options.reconnect, signal)
  const release = connection.session.keepOpen()
  try {
    const { items, problem } = await connection.lists.read('tools', { signal })
    if (problem) throw Object.assign(new UserError(`The tools could not be listed. ${problem}`), { wasReached: true })
    const definitions = [...new Set(options.tools)].map((name) => listedTool(items, name))
    const reports: ToolReport[] = []
    for (const tool of toolsOf(definitions, given)) {
      const watch = partOf(options, reports.length, definitions.length)
      const report = await new ToolTest(caller, tool, { ...options, ...watch }).run()
      reports.push(report)
      await options.onReport?.(report)
    }
    return reports
  } finally {
    await caller.connection.close()
    release()
  }
}
