import { FolderOpen, Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import { call } from '../../bridge'
import { IconButton } from '../../ui/button'
import { Truncated } from '../../ui/layout'
import { ListBox, sectionSize } from '../../ui/list-box'
import { Menu, showMenuAt } from '../../ui/menu'
import { goTo, usePlace } from '../../ui/place'
import { VerdictLabel } from '../../ui/verdict'
import { newScenario } from './add-dialog'
import { startAll, startScenario } from './start'
import { isEditedSince, openProject, useProject, useScenarios } from './store'

export function ScenarioList(): ReactNode {
  const { folder, files, problem } = useProject()
  const place = usePlace()
  return (
    <section style={files.length > 0 ? sectionSize(files.length) : { flex: 'none', minHeight: 0 }}>
      <header className="row">
        <h2 className="spacer" title={folder}>
          Scenarios
        </h2>
        {folder !== undefined && <IconButton icon={Plus} label="New scenario" onClick={newScenario} />}
        {folder === undefined ? (
          <IconButton icon={FolderOpen} label="Open a project folder" onClick={openProject} />
        ) : (
          <Menu
            look="dots"
            label="Project actions"
            items={[
              { label: 'Run all scenarios', isDisabled: files.length === 0, run: startAll },
              { label: 'Open another project folder…', run: openProject },
              { label: 'Close the project', run: () => call('project.open', undefined) },
            ]}
          />
        )}
      </header>
      {problem && <p className="bad">{problem}</p>}
      {folder !== undefined && !problem && files.length === 0 && (
        <p className="muted">None yet. Begin one with +, or from a call’s menu.</p>
      )}
      {files.length > 0 && (
        <ListBox
          label="Scenarios"
          items={files}
          selected={files.find(({ path }) => place.kind === 'scenario' && place.path === path)}
          onSelect={({ path }) => goTo({ kind: 'scenario', path })}
          onActivate={({ path }) => startScenario(path)}
          onMenu={(event, { path }) =>
            showMenuAt(event, [
              { label: 'Run', run: () => startScenario(path) },
              { label: 'Show in its folder', run: () => call('files.reveal', path) },
            ])
          }
        >
          {({ path, name }) => (
            <>
              <Truncated text={name} title={path} />
              <StatusLabel path={path} />
            </>
          )}
        </ListBox>
      )}
    </section>
  )
}

function StatusLabel({ path }: { path: string }): ReactNode {
  const run = useScenarios(({ runs }) => runs[path])
  const outline = useScenarios(({ outlines }) => outlines[path])
  if (!run) return null
  if (run.isRunning) return <small className="muted">{run.waitingAt ? 'paused' : 'running'}</small>
  if (isEditedSince(run, outline)) return <small className="muted">edited</small>
  if (!run.report) return <VerdictLabel verdict={{ status: 'not-begun', reason: run.problem }} label="not run" />
  const { verdict, passed, counts } = run.report
  return <VerdictLabel verdict={verdict} label={passed && counts.skipped > 0 && 'partly run'} />
}
