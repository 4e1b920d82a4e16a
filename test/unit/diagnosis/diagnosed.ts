/** A failure as Wirescope's own client tells it, as its session tells it, and as a host's log tells it. */
import { vi } from 'vitest'
import { checkSession } from '@main/check/check-session'
import { diagnose } from '@main/diagnosis/diagnose'
import { SignReader } from '@main/diagnosis/sign-reader'
import { describeDiagnosis } from '@shared/diagnosis'
import { record } from '../replay/record'

let sessions = 0

/** The diagnosis of a connection that fails, or of the request that `work` returns. */
export async function diagnosed(box, server, work, options) {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', box.env.DBUS_SESSION_BUS_ADDRESS)
  const name = `diagnosed-${++sessions}.jsonl`
  let diagnosis
  const run = async (client) => (diagnosis = (await work?.(client))?.diagnosis)
  await record(box, name, { name: 'remote', transport: 'auto', ...server }, run, options).catch((error) => {
    if (!error.loss) throw error
    diagnosis = error.loss.diagnosis
  })
  if (!diagnosis) return undefined
  const said = describeDiagnosis(diagnosis)
  const { report } = await checkSession(box.path(name), [])
  return { ...diagnosis, said, session: box.read(name), fromSession: report.diagnosis }
}

/** The diagnosis of a log that holds only these errors of the host's, and these lines of stderr. */
export function fromLog(server, errors, stderr = []) {
  const reader = new SignReader({
    server: { name: 'remote', transport: 'stdio', ...server },
    host: 'Desk',
    kind: 'imported',
  })
  for (const line of stderr) reader.message({ t: 0, from: 'stderr', bytes: Buffer.from(line) }, undefined, {})
  for (const message of errors) reader.event({ event: 'note', meaning: 'error', message }, [], 0)
  const { diagnosis } = diagnose(reader.about('start', errors.at(-1)), (text) => text)
  return diagnosis
}
