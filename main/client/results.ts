/** Results that are not yet the answer. */
import { type JsonText, member, stringAt } from '@shared/json/text'

export function resultType(result: JsonText): string | undefined {
  return result.includes('"resultType"') ? stringAt(result, 'resultType') : undefined
}

/** The task that a result announces in place of an answer. */
export function taskIn(result: JsonText, params: JsonText | undefined): JsonText | undefined {
  if (resultType(result) === 'task') return result
  return params?.includes('"task"') && member(params, 'task') && member(result, 'task', 'taskId')
    ? member(result, 'task')
    : undefined
}
