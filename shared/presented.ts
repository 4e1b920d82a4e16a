/** What the window is given to draw an answer with. Nothing in it is too large to draw. */

/** Text that stays with the viewer, which hands out the lines in view. */
export interface LongDoc {
  id: number
  lines: number
  /** In characters. */
  length: number
}

export type Doc = { text: string; isJson: boolean } | LongDoc

export type Block = { label?: string } & (
  | { kind: 'text' | 'markdown' | 'json'; doc: Doc }
  | { kind: 'image' | 'audio' | 'binary'; mimeType: string; bytes: Uint8Array }
  | { kind: 'link'; uri: string; description?: string }
)

export interface SchemaProblem {
  pointer: string
  message: string
  isMissing?: boolean
  /** It breaks only a `format`. */
  isFormat?: boolean
}

/** `unchecked` says why the schema could not be applied. */
export type Validation = { problems: SchemaProblem[]; unchecked?: string }

export interface OutputLine {
  /** `stdout` is for what came there and was no message. */
  source: 'stderr' | 'stdout' | 'log'
  level?: string
  text: string
}

/** What a server wrote while a call ran. */
export interface CallOutput {
  lines: OutputLine[]
  /** How many came before these, and are only in the traffic. */
  earlier: number
}

export interface Presented {
  /** Of a live call: the session that has it, and a digest of what was asked. */
  origin?: { session: string; request: string }
  output?: CallOutput
  status: 'result' | 'error' | 'failed'
  isError: boolean
  /** What went wrong, in words. */
  message?: string
  tookMs?: number
  blocks: Block[]
  raw?: Doc
  /** Against the tool's `outputSchema`, when it has one. */
  validation?: Validation
}
