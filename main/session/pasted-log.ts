import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { PRIVATE, writeWholeFile } from '../util/write-file'
import { ForeignLog } from './foreign'
import { formatOf } from '../logs/formats'
import { newSessionPath } from './start'

/** Keeps a pasted log as a session of the data folder, and gives its path. Undefined when the text is not a log. */
export async function keepPastedLog(text: string): Promise<string | undefined> {
  const format = formatOf(text.slice(0, 16 * 1024).trimStart(), '')
  if (!format) return undefined
  const folder = await mkdtemp(join(tmpdir(), 'wirescope-pasted-'))
  try {
    const file = join(folder, 'pasted.log')
    await writeWholeFile(file, text)
    const log = new ForeignLog(file, format)
    for (let size = 0; size < log.size; log.readOn()) size = log.size
    log.close()
    const path = newSessionPath('pasted')
    await writeWholeFile(path, [log.slice(0, log.size)], PRIVATE)
    return path
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
