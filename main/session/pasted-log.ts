import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { PRIVATE, writeWholeFile } from '../util/write-file'
import { ForeignLog, sessionsIn } from './foreign'
import { formatOf, isReadmeWithConfig } from '../logs/formats'
import { newSessionPath } from './start'

async function keep(log: ForeignLog): Promise<string> {
  for (let size = 0; size < log.size; log.readOn()) size = log.size
  log.close()
  const path = newSessionPath('pasted')
  await writeWholeFile(path, [log.slice(0, log.size)], PRIVATE)
  return path
}

/** Keeps each server of a pasted log as a session of the data folder, and gives the first one's path. Undefined when the text is not a log. */
export async function keepPastedLog(text: string): Promise<string | undefined> {
  const start = text.slice(0, 16 * 1024).trimStart()
  const format = formatOf(start, '')
  if (!format || isReadmeWithConfig(start, '')) return undefined
  const folder = await mkdtemp(join(tmpdir(), 'wirescope-pasted-'))
  try {
    const file = join(folder, 'pasted.log')
    await writeWholeFile(file, text)
    const paths: string[] = []
    for (const address of sessionsIn(file)) paths.push(await keep(new ForeignLog(address, format)))
    return paths[0]
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
