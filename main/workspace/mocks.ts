import type { Emit } from '@shared/ipc'
import type { Mock } from '@shared/ipc/replay'
import { perform } from '../operations'
import { batched } from '../util/batched'
import type { Jobs } from './jobs'

const MOST_MISSES = 20

/** The sessions that are being served as mocks. */
export class Mocks {
  private readonly serving = new Map<string, Mock & { close(): Promise<void> }>()
  private readonly announce = batched(() => this.emit('mocks.changed', this.list))

  constructor(
    private readonly emit: Emit,
    private readonly jobs: Jobs,
  ) {}

  get list(): Mock[] {
    return Array.from(this.serving.values(), ({ path, url, warning, misses }) => ({ path, url, warning, misses }))
  }

  async start(path: string, port: number, withDelays: boolean): Promise<void> {
    await this.stop(path)
    const misses: string[] = []
    const onMiss = (miss: string): void => {
      if (misses.push(miss) > MOST_MISSES) misses.shift()
      this.announce()
    }
    await this.jobs.run(`mock ${path}`, async (watch) => {
      const { listen, warnings } = await perform('mock', { session: path, delays: withDelays }, { ...watch, onMiss })
      this.serving.set(path, { ...(await listen(port)), path, warning: warnings.join(' ') || undefined, misses })
    })
    this.announce()
  }

  async stop(path: string): Promise<void> {
    await this.jobs.stop(`mock ${path}`)
    const served = this.serving.get(path)
    this.serving.delete(path)
    this.announce()
    await served?.close()
  }

  async closeAll(): Promise<void> {
    await Promise.all(Array.from(this.serving.keys(), (path) => this.stop(path)))
  }
}
