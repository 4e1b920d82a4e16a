/** The model that the user has chosen, and its key. */
import { UserError } from '@shared/errors'
import type { ModelSettings } from '@shared/settings'
import { isWebUrl } from '@shared/url'
import { readSettings } from '../config/settings'
import { forgetSecrets, readSecrets, writeSecrets } from '../config/vault'
import type { Model } from './model'

/** A key is kept for the origin that it was given for, so that a change of address does not carry it along. */
const keyOwner = (url: string): string => `model:${new URL(url).origin}`

export interface NamedModel {
  name: string
  model: Model
}

export async function saveModelKey(key: string): Promise<void> {
  const { model } = await readSettings()
  if (model) await (key ? writeSecrets(keyOwner(model.url), { key }) : forgetSecrets(keyOwner(model.url)))
}

/** Saved settings fill in what is not given. The result is undefined if that leaves no name or no address. */
export async function chosenModel(
  given: Partial<ModelSettings> & { key?: string } = {},
  fetch?: typeof globalThis.fetch,
): Promise<NamedModel | undefined> {
  const saved = (await readSettings()).model
  const { name = saved?.name, url = saved?.url } = given
  const savedProvider = url === saved?.url ? saved?.provider : undefined
  const provider = given.provider ?? savedProvider ?? 'openai-compatible'
  if (name === undefined || url === undefined) return undefined
  if (!isWebUrl(url)) throw new UserError(`The model's address should begin with http:// or https://, and is "${url}".`)
  const { modelOf } = await import('./model')
  const key = given.key ?? (await readSecrets(keyOwner(url))).key
  return { name, model: modelOf({ provider, url, name }, key, fetch) }
}
