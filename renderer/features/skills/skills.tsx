import { RefreshCw, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { formatBytes } from '@shared/format'
import type { SavedServer } from '@shared/server'
import type { Skill, SkillFile, SkillVerdict } from '@shared/skills'
import { call } from '../../bridge'
import { Button, IconButton } from '../../ui/button'
import { JsonTree } from '../../ui/json-tree'
import { Truncated } from '../../ui/layout'
import { ListBox, ListPane } from '../../ui/list-box'
import { Empty, Notice } from '../../ui/notice'
import { Split } from '../../ui/split'
import { useLoaded } from '../../ui/use-loaded'
import { useConnection } from '../client/store'
import { ResultView } from '../result/result-view'

const TONES = { verified: 'ok', failed: 'bad', unchecked: 'warn' } as const

export function Skills({ server: { id } }: { server: SavedServer }): ReactNode {
  const { session, phase } = useConnection(id) ?? {}
  const [listings, setListings] = useState(0)
  const [wanted, setWanted] = useState<string>()
  const key = `${session} ${phase} ${listings}`
  const { value, error } = useLoaded(key, () => call('skills.list', id))
  const { skills = [], problem = error } = value ?? {}
  const skill = skills.find(({ uri }) => uri === wanted) ?? skills[0]
  return (
    <Split id="skills" sizes={['21%', '79%']}>
      <div className="pane catalog">
        <div className="row catalog-filter">
          <span className="muted spacer">Skills</span>
          <IconButton icon={RefreshCw} label="List skills again" onClick={() => setListings(listings + 1)} />
        </div>
        {problem && (
          <div className="catalog-filter">
            <Notice tone="bad">{problem}</Notice>
          </div>
        )}
        <ListBox label="Skills" items={skills} selected={skill} onSelect={({ uri }) => setWanted(uri)}>
          {({ name, uri, problems }) => (
            <>
              <Truncated className="mono" text={name} title={uri} />
              {problems.length > 0 && (
                <small className="bad">
                  <TriangleAlert role="img" aria-label="has a problem" />
                </small>
              )}
            </>
          )}
        </ListBox>
      </div>
      {skill ? (
        <SkillView key={`${key} ${skill.uri}`} serverId={id} skill={skill} />
      ) : (
        <Empty>{value && !problem && 'The server lists no skills.'}</Empty>
      )}
    </Split>
  )
}

function SkillView({ serverId, skill }: { serverId: string; skill: Skill }): ReactNode {
  const [file, setFile] = useState<SkillFile>()
  const [verdicts, setVerdicts] = useState<SkillVerdict[]>([])
  const { value: read, error } = useLoaded(
    file?.uri ?? '',
    () => file && call('skills.read', serverId, skill.uri, file.path),
  )
  const failures = verdicts
    .filter(({ verdict, path }) => verdict === 'failed' && skill.files.some((one) => one.path === path))
    .map(({ path, reason }) => `${path}: ${reason}`)
  return (
    <Split id="skill" sizes={['45%', '55%']}>
      <div className="pane">
        <div className="bar">
          <Truncated as="h2" className="mono" text={skill.name} title={skill.uri} />
          <span className="spacer" />
          <Button look="primary" onClick={() => call('skills.verify', serverId, skill.uri).then(setVerdicts)}>
            Verify
          </Button>
        </div>
        <div className="scroll padded stack" tabIndex={0}>
          {skill.problems.length > 0 && <Notice tone="bad">{skill.problems.slice(0, 10).join('\n')}</Notice>}
          {skill.isDynamic && (
            <Notice tone="warn">It is dynamic: it lists no files and no digests, so it cannot be verified.</Notice>
          )}
          {failures.length > 0 && <Notice tone="bad">{failures.slice(0, 10).join('\n')}</Notice>}
          {verdicts.length > 0 && verdicts.every(({ verdict }) => verdict === 'verified') && (
            <Notice tone="ok">Every file is as the server listed it.</Notice>
          )}
          <JsonTree text={skill.frontmatter} />
        </div>
        <ListPane label="Files" items={skill.files} selected={file} onSelect={setFile}>
          {({ path, size }) => {
            const { verdict } = [read, ...verdicts].find((one) => one?.path === path) ?? {}
            return (
              <>
                <span className="mono ellipsis">{path}</span>
                <small className={verdict ? TONES[verdict] : 'muted'}>
                  {verdict ?? (size !== undefined && formatBytes(size))}
                </small>
              </>
            )
          }}
        </ListPane>
      </div>
      <section className="pane" aria-label="Result">
        {(error ?? read?.reason) && (
          <div className="padded">
            <Notice tone={TONES[read?.verdict ?? 'failed']}>
              {error ?? read?.reason}{' '}
              {read?.verdict === 'failed' && read.content && 'A host would not use what follows.'}
            </Notice>
          </div>
        )}
        {read?.content ? (
          <ResultView name={skill.name} result={read.content} />
        ) : (
          <Empty>{!file && 'Choose a file to read it. None is fetched before that.'}</Empty>
        )}
      </section>
    </Split>
  )
}
