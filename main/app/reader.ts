/** The main thread's end of the reader thread. */
import { Worker } from 'node:worker_threads'
import { messageOf, UserError } from '@shared/errors'
import type { Answer } from '@shared/ipc'
import { installedPath } from '../paths'
import type { Jobs, Report } from '../reader'
import { emit } from './ipc'

const waiting = new Map<number, (answer: Answer) => void>()
let worker: Worker | undefined
let lastId = 0

/** Started when first needed, and again should it ever run out of memory. */
function thread(): Worker {
  return (worker ??= new Worker(installedPath('out/main/reader.cjs'))
    .on('message', (report: Report) =>
      'status' in report ? emit('traffic.changed', report.status) : waiting.get(report.id)?.(report),
    )
    .on('error', (error) => {
      worker = undefined
      for (const settle of waiting.values()) settle({ error: `The session reader stopped: ${messageOf(error)}` })
    }))
}

export async function read<Name extends keyof Jobs>(
  name: Name,
  ...args: Parameters<Jobs[Name]>
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  const id = ++lastId
  const answer = await new Promise<Answer>((resolve) => {
    waiting.set(id, resolve)
    thread().postMessage({ id, name, args })
  })
  waiting.delete(id)
  if ('error' in answer) throw new UserError(answer.error)
  return answer.value as Awaited<ReturnType<Jobs[Name]>>
}
