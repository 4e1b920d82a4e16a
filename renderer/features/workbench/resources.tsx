import { Braces, Radio } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent } from 'react'
import { parseTemplate } from 'url-template'
import { countOf, formatBytes } from '@shared/format'
import type { ListItem } from '@shared/ipc/connections'
import { type JsonText, member, members, numberAt, objectText, quote, stringAt } from '@shared/json/text'
import { parseJson } from '@shared/json/value'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Checkbox } from '../../ui/inputs'
import { useConnection } from '../client/store'
import { BLANK_ENTRY, readEntry } from '../form/entry'
import { stringsSchema } from '../form/strings-schema'
import { CallForm, type FormRequest, type ItemProps } from './call-form'
import { Catalog, Mark } from './catalog'
import { keyOf, runCall, useWorkbench } from './store'

const isTemplate = ({ json }: ListItem): boolean => member(json, 'uriTemplate') !== undefined

export function Resources({ server }: { server: SavedServer }): ReactNode {
  const subscriptions = useConnection(server.id)?.subscriptions ?? {}
  const mark = (item: ListItem): ReactNode => {
    const updates = subscriptions[item.id]
    if (typeof updates === 'number')
      return <Mark tone="ok" icon={Radio} text={updates > 0 ? countOf(updates, 'update') : 'subscribed'} />
    return isTemplate(item) && <Mark tone="muted" icon={Braces} text="template" />
  }
  return <Catalog server={server} tab="Resources" mark={mark} form={ResourceForm} />
}

/** The variables of an RFC 6570 template. Those of a query may be left out. */
function variablesOf(template: string): Array<{ name: string; isRequired: boolean }> {
  return Array.from(template.matchAll(/\{([+#./;?&]?)([^{}]+)\}/g)).flatMap(([, operator = '', names = '']) =>
    names.split(',').map((name) => ({ name: name.replace(/\*$|:\d+$/, ''), isRequired: !/[?&;#]/.test(operator) })),
  )
}

function ResourceForm(props: ItemProps): ReactNode {
  const { server, subject, item } = props
  const state = useConnection(server.id)
  const schema = stringsSchema(isTemplate(item) ? variablesOf(item.id) : [])
  const uriOf = (args: JsonText): string =>
    isTemplate(item)
      ? parseTemplate(item.id).expand(
          Object.fromEntries(members(args).map(([name, value]) => [name, stringAt(value) ?? value])),
        )
      : item.id
  const request = (args: JsonText): FormRequest => ({
    method: 'resources/read',
    params: objectText({ uri: quote(uriOf(args)) }),
  })

  const args =
    readEntry(useWorkbench(({ entries }) => entries[keyOf(subject)]) ?? BLANK_ENTRY, parseJson(schema)).text ?? '{}'
  const uri = uriOf(args)
  const isConnected = state?.phase === 'connected'
  const updates = isConnected && Object.hasOwn(state.subscriptions, uri) ? state.subscriptions[uri] : undefined
  const readAgain = useEffectEvent(() => runCall(subject, request(args)))
  useEffect(() => {
    if (updates !== undefined) void readAgain()
  }, [updates])

  const size = numberAt(item.json, 'size')
  const facts = [stringAt(item.json, 'mimeType'), size !== undefined && formatBytes(size)].filter(Boolean).join(' · ')
  const canSubscribe = member(state?.greeting?.capabilities, 'resources', 'subscribe') === 'true'
  const subscribe = (isOn: boolean): Promise<void> => call('connections.subscribe', server.id, uri, isOn)
  const extras = canSubscribe && (
    <Checkbox checked={updates !== undefined} disabled={!isConnected} onChange={subscribe}>
      Subscribe
    </Checkbox>
  )
  return (
    <CallForm {...props} schema={schema} verb="Read" request={request} extras={extras}>
      <pre className="quoted">
        {uri}
        {facts && <span className="muted">{`\n${facts}`}</span>}
      </pre>
    </CallForm>
  )
}
