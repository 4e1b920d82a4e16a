import { create } from 'zustand'

/** What the main part of the window shows. */
export type Place =
  | { kind: 'server'; id: string }
  | { kind: 'session'; path: string }
  | { kind: 'scenario'; path: string }
  | { kind: 'hub' | 'welcome' }

const KEY = 'place'

export const usePlace = create<Place>(() => JSON.parse(sessionStorage.getItem(KEY) ?? '{"kind":"welcome"}') as Place)

export function goTo(place: Place): void {
  usePlace.setState(place, true)
  sessionStorage.setItem(KEY, JSON.stringify(place))
}
