import type { CheckReport, TokenCosts } from '@shared/checks'
import { UserError } from '@shared/errors'
import type { Watch } from '@shared/ipc/jobs'
import { SessionIndex } from '../session/session-index'
import { Checker } from './checker'
import { CHECKS } from './checks'
import { mutedChecks } from './memory'
import { tokenCosts } from './token-costs'

export const CHECK_NAMES = CHECKS.map(({ name }) => name)

export function requireKnownChecks(names: string[]): void {
  const unknown = names.find((name) => !CHECK_NAMES.includes(name))
  if (unknown !== undefined)
    throw new UserError(`There is no check "${unknown}". There are: ${CHECK_NAMES.join(', ')}.`)
}

/** Has the checks read along with an index, but for those that the user has muted for its server, and these. */
export async function attachChecks(index: SessionIndex, muted: string[] = []): Promise<Checker> {
  return (index.observer = new Checker(index, [...(await mutedChecks())(index.reader.header.server.name), ...muted]))
}

export async function checkSession(
  path: string,
  muted: string[],
  watch?: Watch,
): Promise<{ report: CheckReport & { tokens: TokenCosts }; isDamaged: boolean }> {
  const index = new SessionIndex(path)
  try {
    const checker = await attachChecks(index, muted)
    await index.readAll(watch)
    const tokens = await tokenCosts(Array.from(checker.state.tools.values(), ({ json }) => json))
    return {
      report: { ...checker.report(), tokens },
      isDamaged: index.counts.damaged > 0 || index.reader.tornLine !== undefined,
    }
  } finally {
    index.reader.close()
  }
}
