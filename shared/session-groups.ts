/** The order of the session list: replays go under the session that they replayed, and restarts under the last one. */
import type { SessionSummary } from './sessions'

export interface SessionGroup {
  session: SessionSummary
  /** Newest first. */
  others: SessionSummary[]
}

/** A server that connects again within this time is taken to have restarted. */
const RESTART_MS = 30 * 60_000

/** `sessions` come newest first, and so do the groups, after those of named sessions and of the user's own files. */
export function groupSessions(sessions: SessionSummary[]): SessionGroup[] {
  const replayed = new Set(sessions.map(({ replayOf }) => replayOf))
  const standsAlone = ({ path, isOwn, hasNotes, problem }: SessionSummary): boolean =>
    !isOwn || hasNotes === true || problem !== undefined || replayed.has(path)
  const groups = new Map<string, SessionGroup>()
  for (const session of sessions.filter(standsAlone)) groups.set(session.path, { session, others: [] })
  /** By server, the group that an earlier session may join. */
  const series = new Map<string, SessionGroup>()

  for (const session of sessions) {
    if (standsAlone(session)) continue
    const { server, kind, host, replayOf = '', changedAt = 0 } = session
    const key = JSON.stringify([server?.name, server?.transport, kind, host, replayOf])
    const later = series.get(key)
    const next = later && (later.others.at(-1) ?? later.session)
    const group = groups.get(replayOf) ?? (next && next.startedAt - changedAt < RESTART_MS ? later : undefined)
    if (group) group.others.push(session)
    else {
      const own = { session, others: [] }
      groups.set(session.path, own)
      series.set(key, own)
    }
  }
  const rank = ({ session }: SessionGroup): number => (session.isNamed || !session.isOwn ? 0 : 1)
  return [...groups.values()].sort((a, b) => rank(a) - rank(b) || b.session.startedAt - a.session.startedAt)
}
