import { useEffect, useEffectEvent } from 'react'

/** Handles Ctrl or Cmd with this key, unless a dialog or a card has the keyboard. */
export function useCommandKey(key: string, action: (event: KeyboardEvent) => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== key.toLowerCase() || event.defaultPrevented)
      return
    if (event.target instanceof Element && event.target.closest('[role=dialog]')) return
    event.preventDefault()
    if (!event.repeat) action(event)
  })
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event)
    // A menu's button, which has the focus after a choice, would take any Enter for itself.
    const capture = key === 'Enter'
    window.addEventListener('keydown', listener, capture)
    return () => window.removeEventListener('keydown', listener, capture)
  }, [key])
}

export const isTyping = ({ target }: Event): boolean =>
  target instanceof Element && target.closest('input, textarea, select, .monaco-editor') !== null
