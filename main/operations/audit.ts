import { z } from 'zod'
import { countOf } from '@shared/format'
import type { AuditResult } from '@shared/audit'
import { notBegun, presentVerdict, verdictOf } from '@shared/verdict'
import { readAudit } from '../audit/audit'
import { sessionPath } from './fields'
import { operation } from './operation'

export const audit = operation({
  name: 'audit',
  summary: 'List every tool call of the saved sessions, or of the ones given.',
  input: z.strictObject({
    sessions: z.array(sessionPath).optional().describe('By default, all that are in the data folder.'),
    filter: z.string().default('').describe('As in the window, such as "caller:cursor is:error".'),
  }),
  async run({ sessions, filter }, { signal, onProgress }): Promise<AuditResult> {
    const { entries, problems } = await readAudit(filter, sessions, { signal, onProgress })
    // The verdict is about whether the list is whole. A call that failed is no failure of the audit.
    const [firstProblem] = problems
    const verdict =
      sessions && entries.length === 0 && firstProblem !== undefined
        ? notBegun(firstProblem)
        : verdictOf({ examined: [countOf(entries.length, 'call')], unexamined: problems })
    return { passed: presentVerdict(verdict).passed, verdict, entries, problems }
  },
})
