import { UserError } from '@shared/errors'
import type { ModelSettings } from '@shared/settings'
import type { NamedModel } from '../agent/saved-model'

export interface ModelOptions {
  model?: string[]
  modelUrl?: string
  modelProvider?: ModelSettings['provider']
}

/** What the flags say of each model. The rest is as it was saved. A name may have its own address after an @. */
export function modelSettingsOf({
  model: names,
  modelUrl,
  modelProvider: provider,
}: ModelOptions): Array<Partial<ModelSettings> & { key?: string }> {
  const key = process.env.WIRESCOPE_MODEL_KEY || undefined
  return (names ?? [undefined]).map((given) => {
    const [, name = given, url = modelUrl] = /^(.+?)@(https?:.*)$/.exec(given ?? '') ?? []
    return { name, url, provider, key }
  })
}

export async function modelsOf(options: ModelOptions): Promise<NamedModel[]> {
  const { chosenModel } = await import('../agent/saved-model')
  const models = await Promise.all(modelSettingsOf(options).map((settings) => chosenModel(settings)))
  if (models.every((model) => model !== undefined)) return models
  throw new UserError(
    'No model is set. Give --model and --model-url, or choose one in the window under All servers, Agent.',
  )
}
