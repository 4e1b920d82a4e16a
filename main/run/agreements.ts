/** What a file brings with it, a server or a setup command, runs only once the user has agreed to it. */
import { createHash } from 'node:crypto'
import { z } from 'zod'
import { dataPath } from '../util/paths'
import { storedFile, type StoredFile } from '../util/stored-file'

const schema = z.looseObject({ agreed: z.array(z.string()).default(() => []) })
const agreements = (): StoredFile<z.infer<typeof schema>> => storedFile(dataPath('agreed.json'), schema)

/** Any change to the command, its folder or its environment is a new question. */
const digestOf = (runnable: object): string => createHash('sha256').update(JSON.stringify(runnable)).digest('hex')

export async function agreeTo(runnable: object): Promise<void> {
  await agreements().update(({ agreed }) => {
    if (!agreed.includes(digestOf(runnable))) agreed.push(digestOf(runnable))
  })
}

export async function hasAgreedTo(runnable: object): Promise<boolean> {
  return (await agreements().read()).agreed.includes(digestOf(runnable))
}
