/** Watches the processes of an app for one that spins, eats memory or dies. */
import { app, type WebContents, type WebFrameMain } from 'electron'
import type { AppSignal } from '../../apps/frames'
import { sendSignal } from '../../util/signal'

const EVERY_MS = 500
const BUSY_MS = 3000
const MOST_MEMORY_MIB = 1024

/** Returns the function that stops the watch. It also ends processes that would not hear a request to close. */
export function watchProcesses(contents: WebContents, tell: (signal: AppSignal) => void): () => void {
  const windowPid = contents.hostWebContents?.getOSProcessId()
  let pids = new Set<number>()
  let ping: { frame: WebFrameMain; sentAt: number } | undefined
  let isBusy = false

  function kill(): void {
    for (const { pid } of app.getAppMetrics()) if (pids.has(pid) && pid !== windowPid) sendSignal(pid, 'SIGKILL')
  }

  async function sendPing(frame: WebFrameMain): Promise<void> {
    ping = { frame, sentAt: performance.now() }
    await frame.executeJavaScript('0').catch(() => {})
    if (isBusy) tell({ isBusy: false })
    isBusy = false
    ping = undefined
  }

  function check(): void {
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
    if (frame && frame !== ping?.frame) void sendPing(frame)
    else if (!isBusy && ping && performance.now() - ping.sentAt > BUSY_MS && !contents.isDevToolsOpened()) {
      isBusy = true
      tell({ isBusy })
    }
  }

  const timer = setInterval(check, EVERY_MS)
  return () => {
    clearInterval(timer)
    check()
    kill()
  }
}
