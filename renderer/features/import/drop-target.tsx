import { type ReactNode, useEffect, useState } from 'react'
import { isTyping } from '../../ui/use-key'
import { openFiles, openText } from './open'

/** The whole window takes files, and text that is dropped or pasted outside a field. */
export function DropTarget(): ReactNode {
  const [isOver, setOver] = useState(false)
  useEffect(() => {
    const stop = new AbortController()
    const options = { signal: stop.signal, capture: true }
    const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false
    const take = (event: Event, data: DataTransfer | null): void => {
      const paths = Array.from(data?.files ?? [], (file) => window.wirescope.pathOf(file)).filter(Boolean)
      const text = data?.getData('text/plain')
      if (paths.length === 0 && (!text || isTyping(event))) return
      event.preventDefault()
      event.stopPropagation()
      void (paths.length > 0 ? openFiles(paths) : openText(text ?? ''))
    }
    window.addEventListener(
      'dragover',
      (event) => (hasFiles(event) || !isTyping(event)) && (event.preventDefault(), setOver(hasFiles(event))),
      options,
    )
    window.addEventListener('dragleave', (event) => event.relatedTarget ?? setOver(false), options)
    window.addEventListener('drop', (event) => (setOver(false), take(event, event.dataTransfer)), options)
    window.addEventListener(
      'paste',
      (event) => isTyping(event) || document.querySelector('.dialog') || take(event, event.clipboardData),
      options,
    )
    return () => stop.abort()
  }, [])
  return isOver && <div className="drop-target">Drop a config, a project folder, a session or a host’s log</div>
}
