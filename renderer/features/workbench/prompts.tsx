import type { ReactNode } from 'react'
import { elements, member, objectText, quote, stringAt } from '@shared/json/text'
import type { SavedServer } from '@shared/server'
import { CallForm, type ItemProps } from './call-form'
import { Catalog } from './catalog'
import { stringsSchema, useCompletion } from './completion'

export function Prompts({ server }: { server: SavedServer }): ReactNode {
  return (
    <Catalog
      server={server}
      tab="Prompts"
      lists={['prompts']}
      form={PromptForm}
      hint="Get the prompt to see its messages."
    />
  )
}

function PromptForm(props: ItemProps): ReactNode {
  const { subject, item } = props
  const name = quote(item.id)
  const schema = stringsSchema(
    elements(member(item.json, 'arguments')).map((argument) => ({
      name: stringAt(argument, 'name') ?? '',
      description: stringAt(argument, 'description'),
      isRequired: member(argument, 'required') === 'true',
    })),
  )
  const complete = useCompletion(subject, objectText({ type: quote('ref/prompt'), name }), schema)
  return (
    <CallForm
      {...props}
      schema={schema}
      complete={complete}
      verb="Get"
      request={(args) => ({ method: 'prompts/get', params: objectText({ name, arguments: args }) })}
    />
  )
}
