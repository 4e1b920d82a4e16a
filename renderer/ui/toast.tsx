import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import { call } from '../bridge'
import { IconButton } from './button'
import { Notice, type Tone } from './notice'

interface Toast {
  tone: Tone
  message: string
}

const SHOWN_MS = 4000
/** For each character of a long message. */
const READING_MS = 70
const MAX_TOASTS = 4

const useToasts = create<Toast[]>(() => [])

const dismiss = (gone: Toast): void => useToasts.setState((toasts) => toasts.filter((other) => other !== gone), true)

/** An error stays until the user dismisses it, and other toasts go by themselves. */
export function toast(tone: Tone, message: string): void {
  const added = { tone, message }
  useToasts.setState(
    (toasts) => [...toasts.filter((other) => other.message !== message), added].slice(-MAX_TOASTS),
    true,
  )
  if (tone !== 'bad') setTimeout(dismiss, Math.max(SHOWN_MS, message.length * READING_MS), added)
}

export async function copy(text: string, what = 'Copied.'): Promise<void> {
  await call('clipboard.write', text)
  toast('ok', what)
}

export async function save(name: string, content: string | Uint8Array | number): Promise<void> {
  const path = await call('files.save', name, content)
  if (path) toast('ok', `Saved ${path}`)
}

export function Toasts(): ReactNode {
  return (
    <div className="stack gap-8 toasts">
      {useToasts().map((shown) => (
        <Notice
          key={shown.message}
          tone={shown.tone}
          action={<IconButton icon={X} label="Dismiss" onClick={() => dismiss(shown)} />}
        >
          {shown.message.slice(0, 1500)}
        </Notice>
      ))}
    </div>
  )
}
