import { UserError } from '@shared/errors'
import { type Settings, settingsSchema } from '@shared/settings'
import { mistakesInForm } from '../util/mistakes'
import { dataPath } from '../util/paths'
import { storedFile, type StoredFile } from '../util/stored-file'

const file = (): StoredFile<Settings> => storedFile(dataPath('settings.json'), settingsSchema)

export const readSettings = (): Promise<Settings> => file().read()

/** Throws, and changes nothing, if the outcome would not be valid. */
export const changeSettings = (changes: (now: Settings) => Partial<Settings>): Promise<Settings> =>
  file().update((settings) => {
    const changed = changes(settings)
    const { data, error } = settingsSchema.safeParse({ ...settings, ...changed })
    if (error) throw new UserError(mistakesInForm(error))
    return Object.assign(settings, changed, data)
  })
