/** How a client comes to hear that a list has changed. */
import { isObjectText, type JsonText, member, withMembers } from '@shared/json/text'

/** The capabilities whose lists can change. Templates change with the resources. */
export const CHANGING_LISTS = ['tools', 'prompts', 'resources'] as const

export type ChangingList = (typeof CHANGING_LISTS)[number]

export const changeNotice = (list: ChangingList): string => `notifications/${list}/list_changed`

export const offeredLists = (capabilities: JsonText | undefined): ChangingList[] =>
  CHANGING_LISTS.filter((list) => isObjectText(member(capabilities, list)))

/** The lists whose changes a server says that it announces. */
export const announcedLists = (capabilities: JsonText | undefined): ChangingList[] =>
  CHANGING_LISTS.filter((list) => member(capabilities, list, 'listChanged') === 'true')

/** Declares `listChanged` for every list that is offered, since a host listens for changes only then. */
export function announcingAll(capabilities: JsonText): JsonText {
  const silent = offeredLists(capabilities).filter((list) => !announcedLists(capabilities).includes(list))
  const added = silent.map((list) => [list, withMembers(member(capabilities, list) ?? '{}', { listChanged: 'true' })])
  return added.length === 0 ? capabilities : withMembers(capabilities, Object.fromEntries(added))
}

/** The lists that the params of a `subscriptions/listen`, or of its acknowledgement, name. */
export const listenedLists = (params: JsonText | undefined): ChangingList[] =>
  CHANGING_LISTS.filter((list) => member(params, 'notifications', `${list}ListChanged`) === 'true')

/** The members that name these lists in the `notifications` of such params. */
export const listenFlags = (lists: ChangingList[]): Record<string, JsonText> =>
  Object.fromEntries(lists.map((list) => [`${list}ListChanged`, 'true']))
