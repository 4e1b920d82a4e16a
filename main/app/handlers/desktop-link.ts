import type { Desktop } from '../desktop'

/** How a handler in the engine reaches the main process. */
export type AskDesktop = <Name extends keyof Desktop>(
  name: Name,
  ...args: Parameters<Desktop[Name]>
) => Promise<Awaited<ReturnType<Desktop[Name]>>>
