import type { ReactNode } from 'react'
import type { ListItem } from '@shared/ipc/connections'
import { elements, member, objectText, quote, stringAt } from '@shared/json/text'
import type { SavedServer } from '@shared/server'
import { CallForm } from './call-form'
import { CallResult } from './call-result'
import { Catalog } from './catalog'
import { stringsSchema, useCompletion } from './completion'
import type { Subject } from './store'

export function Prompts({ server }: { server: SavedServer }): ReactNode {
  return (
    <Catalog
      serverId={server.id}
      tab="Prompts"
      lists={['prompts']}
      form={(subject, item) => <PromptForm server={server} subject={subject} item={item} />}
      result={(subject) => <CallResult server={server} subject={subject} hint="Get the prompt to see its messages." />}
    />
  )
}

function PromptForm({ server, subject, item }: { server: SavedServer; subject: Subject; item: ListItem }): ReactNode {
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
      server={server}
      subject={subject}
      item={item}
      schema={schema}
      complete={complete}
      verb="Get"
      request={(args) => ({ method: 'prompts/get', params: objectText({ name, arguments: args }) })}
    />
  )
}
