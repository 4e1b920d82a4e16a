/** The server that a scenario names, which runs only once the user has agreed to it. */
import { resolve } from 'node:path'
import { describeTarget } from '@shared/command-line'
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import { serverNamed, serversIn } from '../config/find-server'
import { hasAgreedTo } from '../run/agreements'
import type { ScenarioFile } from './file/model'
import { ScenarioFault } from './file/source'

/** All that the user is agreeing to, a line for each part. */
export function describeServerToApprove(server: Server): string[] {
  const names = Object.keys((server.transport === 'stdio' ? server.env : server.headers) ?? {})
  const lines = [describeTarget(server)]
  if (server.transport === 'stdio' && server.cwd) lines.push(`in ${server.cwd}`)
  if (names.length > 0) lines.push(`with ${names.join(', ')}`)
  return lines
}

/** A saved server needs no agreement, since the user saved it. */
export async function serverOfFile(file: ScenarioFile): Promise<{ server: Server; isAgreed: boolean } | undefined> {
  const { path, server: given } = file
  if (!given) return undefined
  try {
    const config = 'transport' in given ? undefined : given.config && resolve(given.config)
    const found = 'transport' in given ? given : serverNamed(await serversIn(config), given.name, given.config)
    const server = given.protocol ? { ...found, protocol: given.protocol } : found
    const isSaved = !('transport' in given) && config === undefined
    return { server, isAgreed: isSaved || (await hasAgreedTo(server)) }
  } catch (error) {
    throw error instanceof UserError ? new ScenarioFault(path, undefined, error.message) : error
  }
}
