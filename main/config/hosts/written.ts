/** A config file as it is written, before Wirescope has forgiven anything in it. */
import { open } from 'node:fs/promises'
import { visit } from 'jsonc-parser'
import { UserError } from '@shared/errors'
import { asObject, type Json, type JsonObject } from '@shared/json/value'
import type { Server } from '@shared/server'
import { readTextFile } from '../../util/text-file'
import { entriesIn } from '../import/document'
import { readEntry } from '../import/entry'
import { hostOf } from '../import/host'
import { syntaxOf } from '../import/index'
import { parseConfig, type Syntax } from '../import/syntax'
import type { Mark, Profile } from './profile'

export interface WrittenFile {
  path: string
  syntax: Syntax
  root: Json
  /** What it holds beside plain JSON, each with the line where that first stands. */
  marks: Map<Mark, number>
  isUtf16: boolean
}

export interface WrittenEntry {
  json: JsonObject
  /** With its variables as they stand in the file. */
  server: Server
  /** The same from only the keys that the host knows. Absent if those name no server. */
  known: Server | undefined
}

/** Resolves with nothing for a file that has gone or is broken since it was imported. */
export async function readWritten(path: string): Promise<WrittenFile | undefined> {
  try {
    const text = await readTextFile(path)
    const syntax = syntaxOf(text, path)
    if (!syntax) return undefined
    const root = parseConfig(text, syntax, () => {})
    const start = (await firstBytesOf(path)).toString('hex')
    const isUtf16 = /^(?:fffe|feff)/.test(start)
    const marks = syntax === 'json' ? marksIn(text) : new Map<Mark, number>()
    if (start === 'efbbbf') marks.set('bom', 1)
    return { path, syntax, root, marks, isUtf16 }
  } catch (error) {
    if (error instanceof UserError) return undefined
    throw error
  }
}

export async function firstBytesOf(path: string): Promise<Buffer> {
  const file = await open(path)
  const { buffer } = await file.read(Buffer.alloc(3), 0, 3).finally(() => file.close())
  return buffer
}

/** The text is known to be JSON but for these marks, so its only errors are trailing commas. */
function marksIn(text: string): Map<Mark, number> {
  const marks = new Map<Mark, number>()
  const note = (mark: Mark, line: number): void => {
    if (!marks.has(mark)) marks.set(mark, line + 1)
  }
  let separatorLine = 0
  visit(text, {
    onComment: (_offset, _length, line) => note('comments', line),
    onSeparator(_character, _offset, _length, line) {
      separatorLine = line
    },
    onError: () => note('trailing-commas', separatorLine),
  })
  return marks
}

/** The entry that a server was read from. One file may have the same name in several projects. */
export function entryOf(
  { root, path }: WrittenFile,
  { source, workspaceFolder }: Server,
  { entry: { keys } }: Profile,
): WrittenEntry | undefined {
  const namesakes = entriesIn(root).filter(({ name }) => name === source?.name)
  const found = namesakes.find((entry) => entry.workspaceFolder === workspaceFolder) ?? namesakes[0]
  if (!found) return undefined
  const json = asObject(found.json)
  const read = (members: JsonObject): Server | undefined => {
    try {
      return readEntry(found.name, members, hostOf(root, path), () => {})[0].server
    } catch (error) {
      if (error instanceof UserError) return undefined
      throw error
    }
  }
  const server = read(json)
  return server && { json, server, known: read(new Map([...json].filter(([key]) => keys?.includes(key) ?? true))) }
}
