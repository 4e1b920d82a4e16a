/** The secrets that were kept out of a scenario or a rules file. On this machine, they stand in for its `${env:…}`. */
import { resolve } from 'node:path'
import { keeping, readSecrets, type Secrets, writeSecrets } from './vault'

export const FILE_PREFIX = 'file:'

const ownerOf = (file: string): string => FILE_PREFIX + resolve(file)

export const keptVariables = (file: string): Promise<Secrets> => readSecrets(ownerOf(file))

export const keepVariables = (file: string, values: Secrets): Promise<void> => writeSecrets(ownerOf(file), values)

/** Tells the user what became of the secrets that these variables stand for. */
export async function describeKept(names: string[]): Promise<string> {
  const where = await keeping()
  const isStored = where === 'keychain' || where === 'file'
  const list = new Intl.ListFormat('en-GB').format(names)
  const subject =
    names.length === 1 ? 'A secret was kept out of the file. It is' : 'Secrets were kept out of the file. They are'
  const place = isStored ? 'in this machine’s secret store' : 'remembered until Wirescope is closed'
  return `${subject} ${place}. In CI, and on other machines, set ${list} in the environment.`
}
