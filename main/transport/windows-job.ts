/**
 * Windows has no process groups, and a child cannot be found once its parent has left. A job holds a process and all
 * that it starts, and Windows ends them when the job's handle closes: when we close it, or when we are killed.
 */
import { createRequire } from 'node:module'
import type * as Koffi from 'koffi'

interface Job {
  add(pid: number): void
  end(): void
}

const EXTENDED_LIMIT_INFORMATION = { kind: 9, bytes: 144, flagsAt: 16 }
const KILL_ON_JOB_CLOSE = 0x2000
const SET_QUOTA_AND_TERMINATE = 0x0101

/** Gives undefined on other systems, and where optional dependencies were left out. */
export function createJob(): Job | undefined {
  if (process.platform !== 'win32') return undefined
  let kernel: ReturnType<typeof Koffi.load>
  try {
    kernel = (createRequire(import.meta.url)('koffi') as typeof Koffi).load('kernel32.dll')
  } catch {
    return undefined
  }
  const create = kernel.func('void *CreateJobObjectW(void *, void *)')
  const setLimits = kernel.func('int SetInformationJobObject(void *, int, void *, uint32_t)')
  const open = kernel.func('void *OpenProcess(uint32_t, int, uint32_t)')
  const assign = kernel.func('int AssignProcessToJobObject(void *, void *)')
  const close = kernel.func('int CloseHandle(void *)')

  const job: unknown = create(null, null)
  const { kind, bytes, flagsAt } = EXTENDED_LIMIT_INFORMATION
  const limits = Buffer.alloc(bytes)
  limits.writeUInt32LE(KILL_ON_JOB_CLOSE, flagsAt)
  if (!job || !setLimits(job, kind, limits, bytes)) return undefined
  return {
    add(pid) {
      const handle: unknown = open(SET_QUOTA_AND_TERMINATE, 0, pid)
      if (!handle) return
      assign(job, handle)
      close(handle)
    },
    end: () => close(job),
  }
}
