import type { ReactNode } from 'react'
import { type JsonText, objectText, quote } from '@shared/json/text'
import type { SavedServer } from '@shared/server'
import { promptSchema } from '../form/strings-schema'
import { CallForm, type FormRequest, type ItemProps } from './call-form'
import { Catalog } from './catalog'

export function Prompts({ server }: { server: SavedServer }): ReactNode {
  return <Catalog server={server} tab="Prompts" form={PromptForm} />
}

function PromptForm(props: ItemProps): ReactNode {
  const { item } = props
  const schema = promptSchema(item.json)
  const request = (args: JsonText): FormRequest => ({
    method: 'prompts/get',
    params: objectText({ name: quote(item.id), arguments: args }),
  })
  return <CallForm {...props} schema={schema} verb="Get" request={request} />
}
