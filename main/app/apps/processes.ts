/** Watches the processes of an app for one that spins, eats memory or dies. */
import { app, type WebContents, type WebFrameMain } from 'electron'
import type { AppSignal } from '../../apps/frames'

const EVERY_MS = 500
const BUSY_MS = 3000
const MOST_MEMORY_MIB = 1024

/** Returns the function that stops the watch. It also ends processes that would not hear a request to close. */
export function watchProcesses(contents: WebContents, tell: (signal: AppSignal) => void): () => void {
  const windowPid = contents.hostWebContents?.getOSProcessId()
  let pids = new Set<number>()
  let askedAt: number | undefined
  let isBusy = false

  function kill(): void {
    for (const { pid } of app.getAppMetrics()) if (pids.has(pid) && pid !== windowPid) process.kill(pid, 'SIGKILL')
  }

  function ask(frame: WebFrameMain): void {
    askedAt = performance.now()
    void frame
      .executeJavaScript('0')
      .catch(() => {})
      .then(() => {
        if (isBusy) tell({ isBusy: (isBusy = false) })
        askedAt = undefined
      })
  }

  let asked: WebFrameMain | undefined
  function look(): void {
    if (contents.isDestroyed()) return
    const { frames, framesInSubtree } = contents.mainFrame
    const [frame] = frames
    pids = new Set(framesInSubtree.map(({ osProcessId }) => osProcessId))
    const own = app.getAppMetrics().filter(({ pid }) => pids.has(pid))
    if (own.reduce((sum, { memory }) => sum + memory.workingSetSize, 0) > MOST_MEMORY_MIB * 1024) {
      tell({ ended: `The app took more than ${MOST_MEMORY_MIB} MiB of memory, and was stopped.` })
      return kill()
    }
    if (contents.isCrashed() || frame?.osProcessId === 0) return tell({ ended: 'The app’s process has crashed.' })
    if (frame && (askedAt === undefined || frame !== asked)) ask((asked = frame))
    else if (!isBusy && performance.now() - (askedAt ?? Infinity) > BUSY_MS && !contents.isDevToolsOpened())
      tell({ isBusy: (isBusy = true) })
  }

  const timer = setInterval(look, EVERY_MS)
  return () => {
    clearInterval(timer)
    look()
    kill()
  }
}
