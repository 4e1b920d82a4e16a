/** What the command line gives to an operation: the terminal, and the server that the flags name. */
import type { Server } from '@shared/server'
import type { Context } from '../operations/context'
import { browserOf, showSteps } from './connect'
import { interruption, REPORTING } from './output'
import { askerOf, targetOf, type TargetOptions } from './target'

export function contextOf(options: TargetOptions = {}): Context {
  return {
    ...REPORTING,
    signal: interruption(),
    askerFor: () => askerOf(options),
    browse: options.signIn ? browserOf(options) : undefined,
    onAuth: showSteps(),
    agreesToSetup: async (file, lines) => (await import('./agreement')).agrees(file, 'a setup command', lines),
    howToAgree: 'add --yes',
  }
}

export async function targetInput(options: TargetOptions): Promise<{ definition: Server; record?: string }> {
  return { definition: await targetOf(options), record: options.record }
}
