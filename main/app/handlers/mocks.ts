import { z } from 'zod'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

export function serveMocks({ mocks }: Workspace): void {
  handle('mocks.list', [], () => mocks.list)
  handle('mocks.stop', [z.string()], (path) => mocks.stop(path))
  handle('mocks.start', [z.string(), z.int().min(0).max(65535), z.boolean()], (...given) => mocks.start(...given))
}
