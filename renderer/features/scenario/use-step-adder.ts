import { useRef, useState } from 'react'
import type { JsonText } from '@shared/json/text'
import { call } from '../../bridge'
import { goTo } from '../../ui/place'
import { toast } from '../../ui/toast'
import { addStep } from './editing'
import { loadOutline } from './store'

interface Place {
  path: string
  after: number
  isFinally: boolean
}

/** Where new steps go: below a step of a file, or into a file that the first of them makes. */
export type Destination = Place | { name: string; serverId: string | undefined }

async function placeAfterAdding(to: Destination, json: JsonText, isFinally: boolean): Promise<Place> {
  if ('path' in to) return { ...to, after: await addStep(to.path, json, isFinally, to.after) }
  const request = { file: to.name, isNew: true, serverId: to.serverId, from: { step: json } }
  const { path, remark } = await call('scenarios.addSteps', request)
  if (remark) toast('info', remark)
  await loadOutline(path)
  goTo({ kind: 'scenario', path })
  return { path, after: 1, isFinally: false }
}

/** Adds steps one below the other, also when the next comes before the last is written. `add` gives the step's number. */
export function useStepAdder(first: Destination): {
  place: Place | undefined
  add: (json: JsonText, isFinally: boolean) => Promise<number>
} {
  const [place, setPlace] = useState('path' in first ? first : undefined)
  const next = useRef(Promise.resolve(first))
  const add = async (json: JsonText, isFinally: boolean): Promise<number> => {
    const before = next.current
    const adding = before.then((to) => placeAfterAdding(to, json, isFinally))
    next.current = adding.catch(() => before)
    const now = await adding
    setPlace(now)
    return now.after
  }
  return { place, add }
}
