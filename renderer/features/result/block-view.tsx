import { Download } from 'lucide-react'
import { lazy, type ReactNode, Suspense, useMemo, useState } from 'react'
import { formatBytes } from '@shared/format'
import type { Block } from '@shared/presented'
import { Button, IconButton } from '../../ui/button'
import { LongDocView } from '../../ui/doc-view'
import { JsonTree } from '../../ui/json-tree'
import { Link, playing } from '../../ui/remote'
import { save } from '../../ui/toast'

const Markdown = lazy(() => import('../../ui/markdown'))

/** Longer Markdown takes too long to lay out, and is shown as its source until asked for. */
const LONGEST_MARKDOWN = 20_000
const HEX_BYTES = 256

type Media = Extract<Block, { bytes: Uint8Array }>

export function BlockView({
  name,
  block,
  onResource,
}: {
  name: string
  block: Block
  onResource?: (uri: string) => void
}): ReactNode {
  const text = 'doc' in block && 'text' in block.doc ? block.doc.text : ''
  const [isSource, setSource] = useState(text.length > LONGEST_MARKDOWN)
  const isLong = 'doc' in block && 'id' in block.doc
  const extension = 'bytes' in block ? (/\/(?:x-)?(\w{1,5})(?:$|[+;])/.exec(block.mimeType)?.[1] ?? 'bin') : ''
  return (
    <div className={isLong ? 'block long' : 'block'}>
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
              onClick={() => void save(`${name}.${extension}`, block.bytes)}
            />
          )}
        </div>
      )}
      {'bytes' in block ? (
        <MediaView block={block} />
      ) : block.kind === 'link' ? (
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
      ) : 'id' in block.doc ? (
        <LongDocView key={block.doc.id} label={name} doc={block.doc} />
      ) : block.kind === 'json' ? (
        <JsonTree text={text} />
      ) : block.kind === 'markdown' && !isSource ? (
        <Suspense>
          <Markdown text={text} />
        </Suspense>
      ) : (
        <pre>{text || <span className="muted">(empty text)</span>}</pre>
      )}
    </div>
  )
}

function MediaView({ block }: { block: Media }): ReactNode {
  const { kind, bytes, mimeType } = block
  const ref = useMemo(() => playing(bytes, mimeType), [bytes, mimeType])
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
