import { AppWindow, Flame } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { appUriOf, isVisibleTo } from '@shared/apps'
import type { ListItem } from '@shared/ipc/connections'
import { isObjectText, member, objectText, quote, stringAt } from '@shared/json/text'
import { MODERN_REVISION } from '@shared/revisions'
import type { SavedServer } from '@shared/server'
import { Check } from '../../ui/inputs'
import { useConnection } from '../client/store'
import { CallForm } from './call-form'
import { CallResult } from './call-result'
import { Catalog, Mark } from './catalog'
import type { Subject } from './store'

export function Tools({ server }: { server: SavedServer }): ReactNode {
  return (
    <Catalog
      serverId={server.id}
      tab="Tools"
      lists={['tools']}
      mark={({ effect, json }) =>
        effect === 'destructive' ? (
          <Mark tone="warn" icon={Flame}>
            destructive
          </Mark>
        ) : (
          (appUriOf(json) !== undefined || !isVisibleTo('model', json)) && (
            <Mark tone="muted" icon={AppWindow}>
              {isVisibleTo('model', json) ? 'app' : 'only for its app'}
            </Mark>
          )
        )
      }
      form={(subject, item) => <ToolForm server={server} subject={subject} item={item} />}
      result={(subject, { json }) => (
        <CallResult server={server} subject={subject} appUri={appUriOf(json)} hint="Run the tool to see its result." />
      )}
    />
  )
}

function ToolForm({ server, subject, item }: { server: SavedServer; subject: Subject; item: ListItem }): ReactNode {
  const [wantsTask, setWantsTask] = useState(false)
  const schema = member(item.json, 'inputSchema')
  // From 2026-07-28 it is the server that decides to make a task.
  const support =
    useConnection(server.id)?.greeting?.revision === MODERN_REVISION
      ? undefined
      : stringAt(item.json, 'execution', 'taskSupport')
  const isTask = support === 'required' || (support === 'optional' && wantsTask)
  return (
    <CallForm
      server={server}
      subject={subject}
      item={item}
      schema={isObjectText(schema) ? schema : '{}'}
      verb="Run"
      request={(args) => ({
        method: 'tools/call',
        params: objectText({ name: quote(item.id), arguments: args, task: isTask ? '{}' : undefined }),
        outputSchema: member(item.json, 'outputSchema'),
      })}
      extras={
        (support === 'optional' || support === 'required') && (
          <Check checked={isTask} disabled={support === 'required'} onChange={setWantsTask}>
            As a task
          </Check>
        )
      }
    />
  )
}
