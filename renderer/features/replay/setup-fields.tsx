/** The command that resets the server before each replay, and the folder that it runs in. */
import { type ReactNode, useState } from 'react'
import { setupLine } from '@shared/command-line'
import type { Setup } from '@shared/replay'
import type { Server } from '@shared/server'
import { TextInput } from '../../ui/inputs'
import { useProject } from '../scenario/store'
import { useSessions } from '../session/store'

interface SetupFields {
  /** It is `saved` itself while nothing has been changed. */
  wanted: Setup | undefined
  isComplete: boolean
  fields: ReactNode
}

const ABSOLUTE = /^(?:[\\/]|\w:)/

/** A setup runs beside its rules file by default. That is never right for a session in the data folder. */
export function useSetupFields(path: string, saved: Setup | undefined, server: Server | undefined): SetupFields {
  const isInDataFolder = useSessions(({ list }) => list?.find((session) => session.path === path)?.isOwn === true)
  const project = useProject(({ folder }) => folder)
  const savedLine = saved ? setupLine(saved) : ''
  const [line, setLine] = useState(savedLine)
  const [typedFolder, setFolder] = useState(saved?.cwd)
  const usual = isInDataFolder ? (project ?? (server?.transport === 'stdio' ? server.cwd : undefined)) : undefined
  const folder = typedFolder ?? usual ?? ''
  const cwd = folder.trim() || undefined

  let wanted = line.trim() === savedLine ? saved : { command: line.trim(), timeout: saved?.timeout }
  if (line.trim() === '') wanted = undefined
  else if (wanted && wanted.cwd !== cwd) wanted = { ...wanted, cwd }
  const isComplete = !wanted || !isInDataFolder || ABSOLUTE.test(cwd ?? '')
  const fields = (
    <>
      <label className="row">
        <span className="field-title unbroken">Before each run</span>
        <TextInput
          className="mono"
          placeholder="optional: a command that resets the server’s data"
          value={line}
          onChange={setLine}
        />
      </label>
      {wanted && (
        <label className="row">
          <span className="field-title unbroken">It runs as you, in</span>
          <TextInput
            className="mono"
            placeholder={isInDataFolder ? 'required: the whole path of a folder' : 'the folder of the session'}
            aria-invalid={!isComplete}
            value={folder}
            onChange={setFolder}
          />
        </label>
      )}
    </>
  )
  return { wanted, isComplete, fields }
}
