/** The main process's part in running apps. */
import { session } from 'electron'
import type { AppPage } from '@shared/apps'
import type { AppCommand, AppSignal } from '../../apps/frames'
import { APP_PARTITIONS } from '../window'
import { Guest } from './guest'

const guests = new Map<string, { guest: Guest; partition: string }>()
/** Electron never frees a partition, so each is emptied and used again. None is stored on disk. */
const freePartitions: string[] = []
let partitionCount = 0
let latest: Guest | undefined

export async function openApp(page: AppPage): Promise<{ id: string; url: string; partition: string }> {
  const partition = freePartitions.pop() ?? `${APP_PARTITIONS}${partitionCount++}`
  const guest = new Guest(session.fromPartition(partition), page, latest?.hasDevTools === true)
  latest = guest
  guests.set(guest.id, { guest, partition })
  await guest.prepare()
  return { id: guest.id, url: guest.url, partition }
}

export const takeFromApp = async (id: string): Promise<AppSignal[]> =>
  (await guests.get(id)?.guest.take()) ?? [{ ended: 'The app’s view was closed.' }]

export const giveToApp = (id: string, command: AppCommand): void => guests.get(id)?.guest.give(command)

export async function closeApp(id: string): Promise<void> {
  const found = guests.get(id)
  guests.delete(id)
  await found?.guest.close()
  if (found) freePartitions.push(found.partition)
}

export const closeApps = (): void => guests.forEach((_found, id) => closeApp(id))
