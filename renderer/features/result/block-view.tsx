import { Download } from 'lucide-react'
import { lazy, type ReactNode, Suspense, useMemo, useState } from 'react'
import { formatBytes } from '@shared/format'
import type { Block } from '@shared/presented'
import { Button, IconButton } from '../../ui/button'
import { LongDocView, shortText } from '../../ui/doc-view'
import { JsonTree } from '../../ui/json-tree'
import { Link, mediaRef } from '../../ui/remote'
import { save } from '../../ui/toast'

const Markdown = lazy(() => import('../../ui/markdown'))

/** Longer Markdown takes too long to lay out, and is shown as its source until asked for. */
const LONGEST_MARKDOWN = 20_000
const HEX_BYTES = 256

type Media = Extract<Block, { bytes: Uint8Array }>

interface BlockViewProps {
  name: string
  block: Block
  onResource?: (uri: string) => void
}

export function BlockView({ name, block, onResource }: BlockViewProps): ReactNode {
  const text = ('doc' in block && shortText(block.doc)) || ''
  const [isSource, setSource] = useState(text.length > LONGEST_MARKDOWN)
  const isLong = 'doc' in block && 'id' in block.doc
  const extension = 'bytes' in block ? (/\/(?:x-)?(\w{1,5})(?:$|[+;])/.exec(block.mimeType)?.[1] ?? 'bin') : ''
  return (
    <div className={isLong ? 'stack block long' : 'stack block'}>
      {(block.label || 'bytes' in block || block.kind === 'markdown') && (
        <div className="row muted">
          <small className="ellipsis" title={block.label}>
            {[block.label, 'bytes' in block && formatBytes(block.bytes.length)].filter(Boolean).join(' · ')}
          </small>
          {block.kind === 'markdown' && !isLong && (
            <Button look="quiet" aria-pressed={isSource} onClick={() => setSource(!isSource)}>
              Source
            </Button>
          )}
          {'bytes' in block && (
            <IconButton
              icon={Download}
              label={`Save the ${block.kind}`}
              onClick={() => save(`${name}.${extension}`, block.bytes)}
            />
          )}
        </div>
      )}
      <Content name={name} block={block} isSource={isSource} onResource={onResource} />
    </div>
  )
}

function Content({ name, block, isSource, onResource }: BlockViewProps & { isSource: boolean }): ReactNode {
  if ('bytes' in block) return <MediaView block={block} />
  if (block.kind === 'link')
    return (
      <p>
        <code>
          <Link url={block.uri} />
        </code>{' '}
        {onResource && (
          <Button look="quiet" onClick={() => onResource(block.uri)}>
            Open as a resource
          </Button>
        )}
        {block.description && (
          <span className="muted">
            <br />
            {block.description}
          </span>
        )}
      </p>
    )
  if ('id' in block.doc) return <LongDocView key={block.doc.id} label={name} doc={block.doc} />
  const { text } = block.doc
  if (block.kind === 'json') return <JsonTree text={text} />
  if (block.kind === 'markdown' && !isSource)
    return (
      <Suspense>
        <Markdown text={text} />
      </Suspense>
    )
  return <pre>{text || <span className="muted">(empty text)</span>}</pre>
}

function MediaView({ block }: { block: Media }): ReactNode {
  const { kind, bytes, mimeType } = block
  const ref = useMemo(() => mediaRef(bytes, mimeType), [bytes, mimeType])
  const [broken, setBroken] = useState<Uint8Array>()
  if (kind === 'image' && broken !== bytes)
    return <img ref={ref} alt="The server’s image" onError={() => setBroken(bytes)} />
  if (kind === 'audio' && broken !== bytes) return <audio ref={ref} controls onError={() => setBroken(bytes)} />
  return (
    <>
      {kind !== 'binary' && <p className="warn">These bytes are no {kind} that can be shown here.</p>}
      <pre>
        {bytes.subarray(0, HEX_BYTES).toHex().replace(/../g, '$& ')}
        {bytes.length > HEX_BYTES && '…'}
      </pre>
    </>
  )
}
