import type { z } from 'zod'

/** One thing that a user asks of Wirescope. It never prints, and knows no front. */
export interface Operation<Input extends z.ZodType, Result> {
  name: string
  summary: string
  input: Input
  run(input: z.output<Input>): Promise<Result>
}
