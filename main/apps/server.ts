import type { JsonText } from '@shared/json/text'
import type { Reply } from '../protocol/reply'

/** The call that an app shows, and the server behind it: a live one, or a recording. */
export interface AppServer {
  tool: JsonText
  params: JsonText | undefined
  /** A string says why the call gave no result. */
  ended: Promise<{ result: JsonText } | string>
  toolNamed(name: string): Promise<JsonText | undefined>
  /** The entry of `resources/list` for this address. */
  listed(uri: string): JsonText | undefined
  request(method: string, params: JsonText | undefined, signal?: AbortSignal): Promise<Reply>
}
