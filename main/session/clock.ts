/** One clock for all the sessions of a process, so that their frames can be put in order. */

/** The monotonic clock stands still while the computer sleeps, and the date can be set. Past this, the date wins. */
const MOST_DRIFT_MS = 5

let offset = performance.timeOrigin

/** Now, as the whole millisecond that a header can hold, and what `performance.now()` was at that very millisecond. */
export function sessionStart(): { date: Date; origin: number } {
  const before = performance.now()
  const date = Date.now()
  const after = performance.now()
  if (date < offset + before - MOST_DRIFT_MS || date > offset + after + MOST_DRIFT_MS) offset = date - before
  const time = Math.min(date, Math.floor(offset + before))
  return { date: new Date(time), origin: time - offset }
}
