import type { JsonText } from '@shared/json/text'

export interface AnsweringProps {
  serverId: string
  params: JsonText
  answer(reply: { result: JsonText } | { error: JsonText }): void
}
