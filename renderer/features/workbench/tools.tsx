import { AppWindow, Flame } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { appUriOf, isVisibleTo } from '@shared/apps'
import type { ListItem } from '@shared/ipc/connections'
import { isObjectText, type JsonText, member, objectText, quote, stringAt } from '@shared/json/text'
import { MODERN_REVISION } from '@shared/revisions'
import type { SavedServer } from '@shared/server'
import { Checkbox } from '../../ui/inputs'
import { useConnection } from '../client/store'
import { CallForm, type FormRequest, type ItemProps } from './call-form'
import { Catalog, Mark } from './catalog'

function markOf({ effect, json }: ListItem): ReactNode {
  if (effect === 'destructive') return <Mark tone="warn" icon={Flame} text="destructive" />
  if (!isVisibleTo('model', json)) return <Mark tone="muted" icon={AppWindow} text="only for its app" />
  return appUriOf(json) !== undefined && <Mark tone="muted" icon={AppWindow} text="app" />
}

export function Tools({ server }: { server: SavedServer }): ReactNode {
  return <Catalog server={server} tab="Tools" mark={markOf} form={ToolForm} />
}

function ToolForm(props: ItemProps): ReactNode {
  const { server, item } = props
  const [wantsTask, setWantsTask] = useState(false)
  const given = member(item.json, 'inputSchema')
  const schema = isObjectText(given) ? given : '{}'
  // From 2026-07-28 it is the server that decides to make a task.
  const support =
    useConnection(server.id)?.greeting?.revision === MODERN_REVISION
      ? undefined
      : stringAt(item.json, 'execution', 'taskSupport')
  const isTask = support === 'required' || (support === 'optional' && wantsTask)
  const request = (args: JsonText): FormRequest => ({
    method: 'tools/call',
    params: objectText({ name: quote(item.id), arguments: args, task: isTask ? '{}' : undefined }),
    outputSchema: member(item.json, 'outputSchema'),
  })
  const extras = (support === 'optional' || support === 'required') && (
    <Checkbox checked={isTask} disabled={support === 'required'} onChange={setWantsTask}>
      As a task
    </Checkbox>
  )
  return <CallForm {...props} schema={schema} verb="Run" request={request} extras={extras} />
}
