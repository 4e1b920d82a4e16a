import type { Server } from '@shared/server'
import { recordTo, remarkOnPlace, startSession } from '../session/start'
import type { SessionWriter, WriterOptions } from '../session/writer'
import type { Context } from './context'

/** Begins the session of a connection: in the file that the user named, or else in the data folder. */
export function beginSession(
  server: Server,
  record: string | undefined,
  details: WriterOptions,
  { warn, tell = () => {}, onSession }: Context,
): SessionWriter {
  const onTrouble = (trouble?: string): void => {
    if (trouble) warn?.(trouble)
  }
  const options = { onTrouble, ...details }
  const session = record === undefined ? startSession(server, options) : recordTo(record, server, options, tell)
  const remark = remarkOnPlace(session.path)
  if (remark) tell(remark)
  onSession?.(session, record !== undefined)
  return session
}
