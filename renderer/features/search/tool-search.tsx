import { type ReactNode, useState } from 'react'
import { countOf } from '@shared/format'
import { DataTable } from '../../ui/data-table'
import { TextInput } from '../../ui/inputs'
import { Truncated } from '../../ui/layout'
import { Empty } from '../../ui/notice'
import { openHit, useToolHits } from './use-tool-hits'

const MAX_SHOWN = 200

export function ToolSearch(): ReactNode {
  const [query, setQuery] = useState('')
  const { hits = [], tools = 0, servers = 0 } = useToolHits(query).value ?? {}
  const isBlank = query.trim() === ''
  const whyNoHits = isBlank ? 'No two servers have a tool of the same name.' : 'No tool matches.'
  return (
    <>
      <div className="bar">
        <TextInput
          type="search"
          aria-label="Search all tools"
          placeholder="What do you want to do? Names, descriptions and parameters are searched."
          value={query}
          onChange={setQuery}
          onKeyDown={(event) => event.key === 'Enter' && hits[0] && openHit(hits[0])}
        />
        <span className="muted unbroken">
          {countOf(tools, 'tool')} of {countOf(servers, 'server')}
        </span>
      </div>
      {hits.length === 0 ? (
        <Empty>{servers === 0 ? 'Connect servers, and all their tools can be searched here.' : whyNoHits}</Empty>
      ) : (
        <div className="scroll padded stack hub-page">
          {isBlank && <h2>Names that more than one server uses</h2>}
          <DataTable label="Tools found" heads={['Tool', 'Server', 'Description', 'Also in']}>
            {hits.slice(0, MAX_SHOWN).map((hit, at) => (
              <tr key={at}>
                <td>
                  <button type="button" className="link mono ellipsis" title={hit.name} onClick={() => openHit(hit)}>
                    {hit.name}
                  </button>
                </td>
                <Truncated as="td" text={hit.server} />
                <Truncated as="td" className="wide muted" text={hit.description} />
                <Truncated as="td" className="warn" text={hit.clashes.join(', ')} />
              </tr>
            ))}
          </DataTable>
        </div>
      )}
    </>
  )
}
