import type { ReactNode } from 'react'
import { create } from 'zustand'
import { countOf } from '@shared/format'
import { call, loadFromEngine, on } from '../../bridge'
import { toast } from '../../ui/toast'

const useHeld = create<{ count: number }>(() => ({ count: 0 }))

on('prompts.held', (count) => useHeld.setState({ count }))
loadFromEngine(async () => useHeld.setState({ count: await call('prompts.held') }))

async function forget(): Promise<void> {
  await call('prompts.forget')
  toast('ok', 'Forgotten. The next connection or run asks again.')
}

/** The way to correct a secret that was typed, and is not asked for again. */
export function ForgetTypedSecrets(): ReactNode {
  const { count } = useHeld()
  if (count === 0) return null
  return (
    <button title="What you typed is used for every connection and run until you quit" onClick={forget}>
      Forget {countOf(count, 'typed secret')}
    </button>
  )
}
