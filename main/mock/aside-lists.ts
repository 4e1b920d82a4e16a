/** The lists that Wirescope read of its own accord, as steps that a mock can serve. */
import { listNameOf, LISTS } from '@shared/lists'
import { REDACTED } from '@shared/secrets'
import { mergePages } from '../protocol/results'
import type { SessionSteps, Step } from '../session/step'

/** Only a list that the client did not get itself is taken. Each has the number of the step that it was read after. */
export function asideSteps({ steps, asideLists }: SessionSteps): Step[] {
  const listed = new Set(steps.filter(({ pages }) => pages).map(({ method }) => method))
  return asideLists.flatMap(({ method, pages, afterStep }): Step[] => {
    const list = listNameOf(method)
    if (!list || listed.has(method)) return []
    const results = pages.map(({ result }) => result)
    const answer = { result: mergePages(results, LISTS[list].key) }
    const step = { method, params: undefined, name: undefined, pages, answer, asks: [], sent: { order: 0, t: 0 } }
    return [{ ...step, number: afterStep, isRedacted: REDACTED.test(answer.result) }]
  })
}
