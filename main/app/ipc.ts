/** The one door between the window and the main process. Arguments are checked here, against each call's schemas. */
import { BrowserWindow, type IpcMainInvokeEvent } from 'electron'
import { z } from 'zod'
import { messageOf, UserError } from '@shared/errors'
import type { Answer, Calls, Events } from '@shared/ipc'
import { PAGE_URL } from './window'

type Schemas<Args> = { [At in keyof Args]: z.ZodType<Args[At]> }

export type Checks<Name extends keyof Calls> = Schemas<Parameters<Calls[Name]>>

const handlers = new Map<unknown, (args: unknown[]) => unknown>()

export function handle<Name extends keyof Calls>(
  name: Name,
  checks: Checks<Name>,
  handler: (...args: Parameters<Calls[Name]>) => ReturnType<Calls[Name]> | Promise<ReturnType<Calls[Name]>>,
): void {
  handlers.set(name, (args) => {
    const checked = (checks as z.ZodType[]).map((schema, at) => {
      const { data, error } = schema.safeParse(args[at])
      if (error) throw new UserError(z.prettifyError(error))
      return data
    })
    return handler(...(checked as Parameters<Calls[Name]>))
  })
}

export function emit<Name extends keyof Events>(name: Name, payload: Events[Name]): void {
  for (const { webContents } of BrowserWindow.getAllWindows())
    if (!webContents.isCrashed()) webContents.send('event', name, payload)
}

const FRAME_MS = 16

/** Calls `action` at most once per animation frame, however often it is asked for. */
export function batched(action: () => void, ms = FRAME_MS): () => void {
  let timer: NodeJS.Timeout | undefined
  return () => void (timer ??= setTimeout(() => ((timer = undefined), action()), ms))
}

export async function answerCall({ senderFrame }: IpcMainInvokeEvent, name: unknown, args: unknown): Promise<Answer> {
  try {
    const handler = handlers.get(name)
    const isOurPage = senderFrame?.parent === null && decodeURI(senderFrame.url) === decodeURI(PAGE_URL)
    if (!isOurPage || !handler || !Array.isArray(args)) throw new Error(`The call ${String(name)} was refused.`)
    return { value: await handler(args) }
  } catch (error) {
    if (!(error instanceof UserError)) console.error(error)
    return { error: messageOf(error) }
  }
}
