import { type ReactNode, useState } from 'react'
import { UserError } from '@shared/errors'
import type { ModelSettings } from '@shared/settings'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { closeDialog, Dialog, showDialog } from '../../ui/dialog'
import { bindTo } from '../../ui/fields'
import { Select, TextInput } from '../../ui/inputs'
import { useSecretStorage } from '../secrets/storage'
import { changeSettings, useSettings } from '../settings/store'

const USUAL_URLS = { 'openai-compatible': 'http://localhost:11434/v1', anthropic: 'https://api.anthropic.com/v1' }

export const chooseModel = (): void => showDialog(<ModelDialog saved={useSettings.getState().settings?.model} />)

function ModelDialog({ saved }: { saved: ModelSettings | undefined }): ReactNode {
  const [model, setModel] = useState<ModelSettings>(saved ?? { provider: 'openai-compatible', url: '', name: '' })
  const bind = bindTo(model, setModel)
  const [key, setKey] = useState('')
  const storage = useSecretStorage(key !== '', 'Keep the key only until Wirescope quits')
  const run = async (): Promise<void> => {
    const url = model.url.trim() || USUAL_URLS[model.provider]
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
      throw new UserError('The address must begin with http:// or https://.')
    await storage.commit()
    await changeSettings({ model: { ...model, url, name: model.name.trim() } })
    if (key !== '') await call('model.setKey', key.trim())
  }
  const forget = async (): Promise<void> => {
    await call('model.setKey', '')
    await changeSettings({ model: undefined })
    closeDialog()
  }
  return (
    <Dialog
      title="Model"
      submit={{ label: 'Save', run, isDisabled: model.name.trim() === '' }}
      footer={saved && <Button onClick={forget}>Forget it and its key</Button>}
    >
      <Select
        label="Protocol"
        options={{
          'openai-compatible': 'OpenAI-compatible: Ollama, llama.cpp, DeepSeek and others',
          anthropic: 'Anthropic',
        }}
        {...bind('provider')}
      />
      <TextInput
        label="Address"
        hint="Your tasks, the tools’ definitions and their results are sent here."
        placeholder={USUAL_URLS[model.provider]}
        {...bind('url')}
      />
      <TextInput label="Model name" {...bind('name')} />
      <TextInput
        label="API key"
        hint="Kept as a secret, and sent only to this address."
        type="password"
        placeholder={saved ? 'unchanged' : 'none'}
        value={key}
        onChange={setKey}
      />
      {storage.notice}
    </Dialog>
  )
}
