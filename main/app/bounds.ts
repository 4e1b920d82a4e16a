import { readFileSync } from 'node:fs'
import { type BrowserWindow, type Rectangle, screen } from 'electron'
import { dataPath } from '../util/paths'

const USUAL = { width: 1440, height: 900 }

const file = (): string => dataPath('window', 'bounds.json')

/** Where the window last was, moved onto a screen that is still there. */
export function lastBounds(): Partial<Rectangle> {
  try {
    const last = JSON.parse(readFileSync(file(), 'utf8')) as Rectangle
    const area = screen.getDisplayMatching(last).workArea
    const width = Math.min(last.width, area.width)
    const height = Math.min(last.height, area.height)
    const x = Math.max(area.x, Math.min(last.x, area.x + area.width - width))
    const y = Math.max(area.y, Math.min(last.y, area.y + area.height - height))
    return { x, y, width, height }
  } catch {
    return USUAL
  }
}

let storing: Promise<unknown> = Promise.resolve()

export const boundsStored = (): Promise<unknown> => storing

export function rememberBounds(window: BrowserWindow): void {
  const bounds = JSON.stringify(window.getNormalBounds())
  // A full disk must not keep the window from closing.
  storing = import('../util/write-file').then(({ writeWholeFile }) => writeWholeFile(file(), bounds)).catch(() => {})
}
