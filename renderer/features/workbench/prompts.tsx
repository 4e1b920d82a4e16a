import type { ReactNode } from 'react'
import { elements, type JsonText, member, objectText, quote, stringAt } from '@shared/json/text'
import type { SavedServer } from '@shared/server'
import { CallForm, type FormRequest, type ItemProps } from './call-form'
import { Catalog } from './catalog'
import { stringsSchema } from './completion'

export function Prompts({ server }: { server: SavedServer }): ReactNode {
  return <Catalog server={server} tab="Prompts" form={PromptForm} />
}

function PromptForm(props: ItemProps): ReactNode {
  const { item } = props
  const schema = stringsSchema(
    elements(member(item.json, 'arguments')).map((argument) => ({
      name: stringAt(argument, 'name') ?? '',
      description: stringAt(argument, 'description'),
      isRequired: member(argument, 'required') === 'true',
    })),
  )
  const request = (args: JsonText): FormRequest => ({
    method: 'prompts/get',
    params: objectText({ name: quote(item.id), arguments: args }),
  })
  return <CallForm {...props} schema={schema} verb="Get" request={request} />
}
