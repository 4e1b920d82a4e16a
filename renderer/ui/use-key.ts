import { useEffect, useEffectEvent } from 'react'

/** Listens to an event of the window while the component is mounted. */
export function useWindowEvent<Name extends keyof WindowEventMap>(
  name: Name,
  handler: (event: WindowEventMap[Name]) => void,
  { capture = false } = {},
): void {
  const onEvent = useEffectEvent(handler)
  useEffect(() => {
    window.addEventListener(name, onEvent, capture)
    return () => window.removeEventListener(name, onEvent, capture)
  }, [name, capture])
}

/** Handles Ctrl or Cmd with this key, unless a dialog or a card has the keyboard. */
export function useCommandKey(key: string, action: (event: KeyboardEvent) => void): void {
  const onKey = (event: KeyboardEvent): void => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== key.toLowerCase() || event.defaultPrevented)
      return
    if (event.target instanceof Element && event.target.closest('[role=dialog]')) return
    event.preventDefault()
    if (!event.repeat) action(event)
  }
  // A menu's button, which has the focus after a choice, would take any Enter for itself.
  useWindowEvent('keydown', onKey, { capture: key === 'Enter' })
}

export const isTyping = ({ target }: Event): boolean =>
  target instanceof Element && target.closest('input, textarea, select, .monaco-editor') !== null
