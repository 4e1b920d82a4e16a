import { type LucideIcon, RefreshCw, TriangleAlert } from 'lucide-react'
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react'
import { appUriOf } from '@shared/apps'
import { causeIn } from '@shared/diagnosis'
import type { ListItem } from '@shared/ipc/connections'
import { member, stringAt } from '@shared/json/text'
import { LISTS } from '@shared/lists'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button, IconButton } from '../../ui/button'
import { ProblemText } from '../../ui/diagnosis'
import { TextInput } from '../../ui/inputs'
import { Page } from '../../ui/layout'
import { ListBox } from '../../ui/list-box'
import { Empty, Notice } from '../../ui/notice'
import { Split } from '../../ui/split'
import { useConnection, useListed } from '../client/store'
import type { ItemProps } from './call-form'
import { CallResult } from './call-result'
import { keyOf, put, useWorkbench } from './store'

/** The lists that each tab shows, and what its result pane says before the first call. */
const KINDS = {
  Tools: { lists: ['tools'], hint: 'Run the tool to see its result.' },
  Resources: { lists: ['resources', 'templates'], hint: 'Read the resource to see it.' },
  Prompts: { lists: ['prompts'], hint: 'Get the prompt to see its messages.' },
} as const

interface CatalogProps {
  server: SavedServer
  tab: keyof typeof KINDS
  /** What stands at the right of an item in the list. */
  mark?: (item: ListItem) => ReactNode
  form: (props: ItemProps) => ReactNode
}

/** Shows its text where the list is wide enough, and otherwise its icon, so that the name keeps its room. */
export function Mark({ tone, icon: Icon, text }: { tone: string; icon: LucideIcon; text: string }): ReactNode {
  return (
    <small className={`row mark ${tone}`} title={text}>
      <Icon role="img" aria-label={text} />
      <span>{text}</span>
    </small>
  )
}

/** A searchable list, with the chosen item's form and result beside it. */
export function Catalog({ server, tab, mark, form: Form }: CatalogProps): ReactNode {
  const serverId = server.id
  const { lists, hint } = KINDS[tab]
  const [name, other] = lists
  const { noun, capability } = LISTS[name]
  // The lists are deferred, so that drawing a long one does not block the window.
  const first = useDeferredValue(useListed(serverId, name))
  const second = useDeferredValue(useListed(serverId, other ?? name))
  const state = useConnection(serverId)
  const [query, setQuery] = useState('')
  const items = useMemo(() => [...(first?.items ?? []), ...((other && second?.items) || [])], [first, second, other])
  const texts = useMemo(
    () =>
      items.map(({ id, title = '', description = '', json }) =>
        `${id} ${title} ${name === 'resources' ? (stringAt(json, 'name') ?? '') : ''} ${description}`.toLowerCase(),
      ),
    [items, name],
  )
  const shown = useMemo(() => {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean)
    const found = items.filter((_, at) => words.every((word) => texts[at]?.includes(word)))
    const isByName = ({ id }: ListItem): boolean => words.every((word) => id.toLowerCase().includes(word))
    return [...found.filter(isByName), ...found.filter((item) => !isByName(item))]
  }, [items, texts, query])

  const wanted = useWorkbench(({ selected }) => selected[`${serverId} ${tab}`])
  const select = ({ id }: ListItem): void => put('selected', `${serverId} ${tab}`, id)
  // What was opened from the traffic or a link need not be in the list.
  const notListed = name === 'resources' ? undefined : `The server does not list this ${noun}.`
  const unlisted: ListItem = { id: wanted ?? '', json: '{}', problem: notListed }
  const item = wanted === undefined ? items[0] : (items.find(({ id }) => id === wanted) ?? unlisted)
  const subject = { serverId, tab, id: item?.id ?? '' }
  const appUri = tab === 'Tools' && item ? appUriOf(item.json) : undefined
  const isOffered = member(state?.greeting?.capabilities, capability) !== undefined
  const whyNoList = isOffered
    ? `Listing ${noun}s…`
    : `The server does not declare the ${capability} capability. To ask anyway, list again.`
  const problem = first?.problem ?? second?.problem
  const listAgain = (): Promise<unknown> =>
    Promise.all(lists.map((list) => call('connections.refresh', serverId, list)))
  if (problem && !item) {
    const again = state?.phase === 'connected' && <Button onClick={listAgain}>List {noun}s again</Button>
    return (
      <Page>
        <Notice tone="bad" action={again}>
          <ProblemText text={problem} />
        </Notice>
      </Page>
    )
  }
  return (
    <Split id="catalog" sizes={['21%', '43%', '36%']}>
      <div className="pane catalog">
        <div className="row catalog-filter">
          <TextInput
            type="search"
            aria-label={`Filter ${noun}s`}
            placeholder={`Filter ${noun}s`}
            value={query}
            onChange={setQuery}
            onKeyDown={(event) => event.key === 'Enter' && shown[0] && select(shown[0])}
          />
          <IconButton
            icon={RefreshCw}
            label={`List ${noun}s again`}
            disabled={state?.phase !== 'connected'}
            onClick={listAgain}
          />
        </div>
        {problem && (
          <div className="catalog-filter">
            <Notice tone="bad">{causeIn(problem)}</Notice>
          </div>
        )}
        {shown.length === 0 && items.length > 0 && <p className="padded muted">No {noun} matches.</p>}
        <ListBox label={tab} items={shown} selected={item} onSelect={select}>
          {(listed) => (
            <>
              <span className="mono ellipsis" title={listed.id}>
                {name === 'resources' ? (listed.title ?? listed.id) : listed.id}
              </span>
              {listed.problem ? (
                <small className="bad">
                  <TriangleAlert role="img" aria-label="has a problem" />
                </small>
              ) : (
                mark?.(listed)
              )}
            </>
          )}
        </ListBox>
      </div>
      {item ? (
        <div key={keyOf(subject)} className="pane call-form">
          <Form server={server} subject={subject} item={item} />
        </div>
      ) : (
        <Empty>{first ? `The server lists no ${noun}s.` : whyNoList}</Empty>
      )}
      {item ? <CallResult server={server} subject={subject} hint={hint} appUri={appUri} /> : <div />}
    </Split>
  )
}
