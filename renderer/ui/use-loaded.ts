import { useEffect, useEffectEvent, useRef, useState } from 'react'
import { messageOf } from '@shared/errors'

export interface Loaded<Value> {
  value?: Value
  error?: string
  /** False while what is held was loaded for an earlier key. */
  isCurrent: boolean
}

/**
 * Loads again whenever `key` changes, and keeps the last value meanwhile. One load runs at a time, so a key that
 * changes on every frame costs no more than the loads that can finish.
 */
export function useLoaded<Value>(key: string, load: () => Promise<Value> | undefined): Loaded<Value> {
  const [held, setHeld] = useState<{ key?: string; value?: Value; error?: string }>({})
  const isLoading = useRef(false)
  const start = useEffectEvent(async () => {
    isLoading.current = true
    const outcome = await Promise.resolve(load()).then(
      (value) => ({ value }),
      (error: unknown) => ({ error: messageOf(error) }),
    )
    isLoading.current = false
    setHeld({ key, ...outcome })
  })
  useEffect(() => {
    if (!isLoading.current && held.key !== key) void start()
  }, [key, held])
  return { value: held.value, error: held.error, isCurrent: held.key === key }
}
