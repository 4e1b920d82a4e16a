import { type ReactNode, useState } from 'react'
import { isTyping, useWindowEvent } from '../../ui/use-key'
import { openFiles, openText } from './open'

const CAPTURE = { capture: true }

function openData(event: Event, data: DataTransfer | null): void {
  const paths = Array.from(data?.files ?? [], (file) => window.wirescope.pathOf(file)).filter(Boolean)
  const text = data?.getData('text/plain')
  if (paths.length === 0 && (!text || isTyping(event))) return
  event.preventDefault()
  event.stopPropagation()
  void (paths.length > 0 ? openFiles(paths) : openText(text ?? ''))
}

function onPaste(event: ClipboardEvent): void {
  if (!isTyping(event) && !document.querySelector('.dialog')) openData(event, event.clipboardData)
}

/** The whole window takes files, and text that is dropped or pasted outside a field. */
export function DropTarget(): ReactNode {
  const [isOver, setOver] = useState(false)
  const onDragOver = (event: DragEvent): void => {
    const hasFiles = event.dataTransfer?.types.includes('Files') ?? false
    if (!hasFiles && isTyping(event)) return
    event.preventDefault()
    setOver(hasFiles)
  }
  const onDrop = (event: DragEvent): void => {
    setOver(false)
    openData(event, event.dataTransfer)
  }
  useWindowEvent('dragover', onDragOver, CAPTURE)
  useWindowEvent('dragleave', (event) => event.relatedTarget === null && setOver(false), CAPTURE)
  useWindowEvent('drop', onDrop, CAPTURE)
  useWindowEvent('paste', onPaste, CAPTURE)
  return isOver && <div className="drop-target">Drop a config, a project folder, a session or a host’s log</div>
}
