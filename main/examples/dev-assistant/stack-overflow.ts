import { z } from 'zod'

const WAIT_MS = 15_000

const question = z.object({ title: z.string(), link: z.string(), score: z.int() })

export const questionsSchema = z.object({ questions: z.array(question.extend({ isAnswered: z.boolean() })) })

const answerSchema = z.object({
  items: z.array(question.extend({ is_answered: z.boolean() })).default([]),
  error_message: z.string().optional(),
})

const ENTITIES: Record<string, string> = { '&quot;': '"', '&#39;': "'", '&lt;': '<', '&gt;': '>', '&amp;': '&' }

export async function searchStackOverflow(
  query: string,
  limit: number,
  signal: AbortSignal,
): Promise<z.infer<typeof questionsSchema>> {
  const url = new URL('2.3/search/advanced', process.env.STACKEXCHANGE_API ?? 'https://api.stackexchange.com')
  const search = { site: 'stackoverflow', order: 'desc', sort: 'relevance', q: query, pagesize: String(limit) }
  url.search = new URLSearchParams(search).toString()
  const response = await fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(WAIT_MS)]) }).catch(() => {
    throw new Error(`${url.host} cannot be reached.`)
  })
  const { data } = answerSchema.safeParse(await response.json().catch(() => undefined))
  if (!response.ok || !data)
    throw new Error(`Stack Exchange answered with HTTP ${response.status}. ${data?.error_message ?? ''}`.trim())
  const questions = data.items.map(({ title, link, score, is_answered: isAnswered }) => {
    return { title: title.replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? entity), link, score, isAnswered }
  })
  return { questions }
}
