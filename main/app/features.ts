/** All of the main process that the first paint does not need. */
import { serveDesktop } from './desktop'
import { EngineProcess } from './engine-process'
import { setMenu } from './menu'

export { giveFiles } from './desktop'

export const engine = new EngineProcess()

export function startFeatures(): void {
  engine.start()
  serveDesktop()
  setMenu()
}
