import { UserError } from '@shared/errors'
import type { ModelSettings } from '@shared/settings'
import { chosenModel, type NamedModel } from '../agent/saved-model'

export interface ModelOptions {
  model?: string[]
  modelUrl?: string
  modelProvider?: ModelSettings['provider']
}

/** Those that the flags name, or else the saved one. A name may have its own address after an @. */
export async function modelsOf({
  model: names,
  modelUrl,
  modelProvider: provider,
}: ModelOptions): Promise<NamedModel[]> {
  const key = process.env.WIRESCOPE_MODEL_KEY || undefined
  const chosen = (names ?? [undefined]).map(async (given) => {
    const [, name = given, url = modelUrl] = /^(.+?)@(https?:.*)$/.exec(given ?? '') ?? []
    const model = await chosenModel({ name, url, provider, key })
    if (model) return model
    throw new UserError(
      'No model is set. Give --model and --model-url, or choose one in the window under All servers, Agent.',
    )
  })
  return Promise.all(chosen)
}
