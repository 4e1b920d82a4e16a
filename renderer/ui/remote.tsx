/** What a server points at is fetched or opened only on a click. */
import { Image } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { isUrl } from '@shared/command-line'
import { call } from '../bridge'
import { Button } from './button'

export function Link({ url, children = url }: { url: string; children?: ReactNode }): ReactNode {
  if (!isUrl(url)) return <span title={url}>{children}</span>
  return (
    <button type="button" role="link" className="link" title={url} onClick={() => call('links.open', url)}>
      {children}
    </button>
  )
}

/** A ref that shows bytes in an image or a player. */
export function mediaRef(bytes: Uint8Array, type: string): (element: { src: string } | null) => () => void {
  return (element) => {
    const url = URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>], { type }))
    if (element) element.src = url
    return () => URL.revokeObjectURL(url)
  }
}

export function RemoteImage({ url, label }: { url: string; label: string }): ReactNode {
  const [show, setShow] = useState<ReturnType<typeof mediaRef>>()
  if (/^data:image\//i.test(url)) return <img src={url} alt={label} />
  if (show) return <img ref={show} alt={label} />
  const load = async (): Promise<void> => {
    const { bytes, mimeType } = await call('links.image', url)
    setShow(() => mediaRef(bytes, mimeType))
  }
  return (
    <Button look="quiet" title={url} disabled={!isUrl(url)} onClick={load}>
      <Image /> Load {label} from {URL.parse(url)?.host || 'its address'}
    </Button>
  )
}
