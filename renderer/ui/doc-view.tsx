import { ChevronDown, ChevronUp, Download } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { countOf, formatNumber } from '@shared/format'
import type { Doc, LongDoc } from '@shared/presented'
import { call } from '../bridge'
import { IconButton } from './button'
import { Editor } from './editor'
import { TextInput } from './inputs'
import { save } from './toast'
import { useLoaded } from './use-loaded'
import { type ListHandle, VirtualList } from './virtual-list'

export const LINE_HEIGHT = 18
const MARGIN = 60

/** Undefined for a long document, whose text stays in the engine. */
export const shortText = (doc: Doc | undefined): string | undefined => (doc && 'text' in doc ? doc.text : undefined)

export const saveDoc = (name: string, doc: Doc): Promise<void> => save(name, 'id' in doc ? doc.id : doc.text)

/** Fills the free space of a flex column. */
export function DocView({ label, doc }: { label: string; doc: Doc }): ReactNode {
  if ('id' in doc) return <LongDocView key={doc.id} label={label} doc={doc} />
  return <Editor label={label} text={doc.text} language={doc.isJson ? 'json' : 'plaintext'} />
}

export function LongDocView({ label, doc, isPlain }: { label: string; doc: LongDoc; isPlain?: boolean }): ReactNode {
  const list = useRef<ListHandle>(null)
  const [[first, length], setRange] = useState([0, 0])
  const [wanted, setWanted] = useState('')
  const [found, setFound] = useState<number | 'nothing'>()
  const from = Math.max(0, first - (first % MARGIN) - MARGIN)
  const { value: page, error } = useLoaded(`${from} ${length}`, () =>
    call('docs.lines', doc.id, from, length + 3 * MARGIN),
  )

  const find = async (direction: 1 | -1): Promise<void> => {
    if (wanted === '') return
    const startAt = typeof found === 'number' ? found + direction : first
    const line = await call('docs.find', doc.id, wanted, startAt, direction)
    setFound(line ?? 'nothing')
    if (line !== undefined) list.current?.reveal(line, 'middle')
  }
  return (
    <div className="pane long-doc" role="group" aria-label={label}>
      {!isPlain && (
        <div className="row gap-4">
          <TextInput
            aria-label={`Find in ${label}`}
            placeholder={`Find in ${countOf(doc.lines, 'line')}`}
            value={wanted}
            aria-invalid={found === 'nothing'}
            onChange={(text) => {
              setWanted(text)
              setFound(undefined)
            }}
            onKeyDown={(event) => event.key === 'Enter' && find(event.shiftKey ? -1 : 1)}
          />
          {found !== undefined && (
            <span className="badge">{found === 'nothing' ? 'no match' : `line ${formatNumber(found + 1)}`}</span>
          )}
          <IconButton icon={ChevronUp} label="Previous match" onClick={() => find(-1)} />
          <IconButton icon={ChevronDown} label="Next match" onClick={() => find(1)} />
          <IconButton icon={Download} label="Save all of it" onClick={() => saveDoc(`${label}.txt`, doc)} />
        </div>
      )}
      {error && <p className="bad padded">{error}</p>}
      <VirtualList
        handle={list}
        className="mono"
        aria-label={`Lines of ${label}`}
        count={doc.lines}
        rowHeight={LINE_HEIGHT}
        onRange={setRange}
        row={(at) => (
          <div key={at} className="line" aria-current={at === found || undefined}>
            {page?.rows[at - page.first]}
          </div>
        )}
      />
    </div>
  )
}
