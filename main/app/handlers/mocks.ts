import { z } from 'zod'
import type { Mock } from '@shared/ipc/replay'
import { mockOf } from '../../replay/mock'
import { readRecording } from '../../replay/recording'
import { serveOnHttp } from '../../serve/http'
import { batched, emit, handle } from '../ipc'
import { longWork } from './long-work'

const MOST_MISSES = 20

const serving = new Map<string, { mock: Mock; close(): Promise<void> }>()
const list = (): Mock[] => [...serving.values()].map(({ mock }) => mock)
const announce = batched(() => emit('mocks.changed', list()))

async function stop(path: string): Promise<void> {
  const served = serving.get(path)
  serving.delete(path)
  announce()
  await served?.close()
}

export const closeMocks = (): Promise<unknown> => Promise.all([...serving.keys()].map(stop))

export function serveMocks(): void {
  handle('mocks.list', [], list)
  handle('mocks.stop', [z.string()], stop)
  handle('mocks.start', [z.string(), z.int().min(0).max(65535), z.boolean()], async (path, port, withDelays) => {
    await stop(path)
    const misses: string[] = []
    const onMiss = (miss: string): void => {
      if (misses.push(miss) > MOST_MISSES) misses.shift()
      announce()
    }
    const recording = await longWork('mock', (watch) => readRecording(path, { withNotifications: true, ...watch }))
    const makeService = mockOf(recording, { withDelays, onMiss })
    const { url, close } = await serveOnHttp(port, { makeService })
    serving.set(path, { mock: { path, url, misses }, close })
    announce()
  })
}
