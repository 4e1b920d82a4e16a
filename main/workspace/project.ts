import { existsSync } from 'node:fs'
import { isAbsolute, join, relative, sep } from 'node:path'
import { z } from 'zod'
import { messageOf, UserError } from '@shared/errors'
import type { Emit } from '@shared/ipc'
import type { AddedSteps, NewSteps, Outline, Project, StepEdit } from '@shared/ipc/scenarios'
import type { JsonText } from '@shared/json/text'
import { asObject, parseJson, printJson } from '@shared/json/value'
import { CALLS_FOLDER, SCENARIO_FILE } from '@shared/scenario'
import type { SavedServer } from '@shared/server'
import { listServers, serverById } from '../config/servers'
import { perform } from '../operations'
import { edited, withSteps } from '../scenario/file/edit'
import { Source } from '../scenario/file/source'
import { filesUnder } from '../scenario/find-files'
import { outlineOf } from '../scenario/outline'
import { createScenario, rewrite } from '../scenario/save'
import { FileWatch } from '../util/file-watch'
import { dataPath } from '../util/paths'
import { storedFile, type StoredFile } from '../util/stored-file'
import { readTextFile } from '../util/text-file'
import { stepWithoutSecrets, withKeptSecrets } from './file-secrets'

const schema = z.looseObject({ folder: z.string().optional() })
const stored = (): StoredFile<z.infer<typeof schema>> => storedFile(dataPath('project.json'), schema)

const savedServer = async (id: string | undefined): Promise<SavedServer | undefined> =>
  id === undefined ? undefined : serverById(await listServers(), id)

async function editWithoutSecrets(edit: StepEdit, path: string): Promise<{ edit: StepEdit; remark?: string }> {
  if (edit.kind === 'expect') {
    const { expectationWithoutSecrets } = await import('./expectation-secrets')
    const { entry, remark } = await expectationWithoutSecrets(asObject(parseJson(edit.json)), edit.session)
    return { edit: { ...edit, json: printJson(entry) }, remark }
  }
  if (edit.kind !== 'add' && edit.kind !== 'change') return { edit }
  const { step, remark } = await stepWithoutSecrets(asObject(parseJson(edit.json)), path)
  return { edit: { ...edit, json: printJson(step) }, remark }
}

/** The folder whose scenarios the window lists. The files are the truth: nothing of them is kept here. */
export class ProjectFolder {
  private current: Project = { files: [], version: 0 }
  private watch: FileWatch | undefined
  private loading: Promise<void> | undefined

  constructor(private readonly emit: Emit) {}

  async state(): Promise<Project> {
    await (this.loading ??= stored()
      .read()
      .then(({ folder }) => this.follow(folder)))
    return this.current
  }

  async open(folder: string | undefined): Promise<void> {
    if (folder !== undefined) filesUnder(folder)
    await stored().update((content) => {
      content.folder = folder
    })
    this.loading = Promise.resolve(this.follow(folder))
  }

  close(): void {
    this.watch?.close()
  }

  outline(path: string): Promise<Outline> {
    return outlineOf(path)
  }

  async write(path: string, before: string, text: string): Promise<void> {
    await this.changed(rewrite(path, before, () => text, true))
  }

  async edit(path: string, before: string, given: StepEdit): Promise<Outline & { remark?: string }> {
    const { edit, remark } = await editWithoutSecrets(given, path)
    await this.changed(rewrite(path, before, (text) => edited(text, edit)))
    return { ...(await outlineOf(path)), remark }
  }

  async addSteps({ file, isNew, serverId, from }: NewSteps): Promise<AddedSteps> {
    const path = isNew ? this.pathFor(file) : file
    const { step, remark } = 'step' in from ? await stepWithoutSecrets(asObject(parseJson(from.step)), path) : {}
    const steps = step ? [step] : []
    if ('rows' in from)
      steps.push(
        ...(await (await import('./steps-of-rows')).stepsOfRows(from.session, from.rows, isNew ? undefined : path)),
      )
    await this.changed(
      isNew
        ? createScenario(path, steps, { project: this.folder, server: await savedServer(serverId) })
        : rewrite(path, undefined, (text) => withSteps(text, steps)),
    )
    return { path, count: steps.length, remark }
  }

  async fromSession(session: string, name: string, serverId: string | undefined): Promise<string> {
    const path = this.pathFor(name)
    const server = (await savedServer(serverId))?.name
    await this.changed(perform('export', { session, file: path, format: 'scenario', server }, { project: this.folder }))
    return path
  }

  async calls(serverId: string): Promise<JsonText[]> {
    const path = (await this.state()).folder && (await this.callsPath(serverId))
    if (!path || !existsSync(path)) return []
    const steps = [asObject(new Source(path, await readTextFile(path)).root).get('steps') ?? []].flat()
    return withKeptSecrets(steps.map(printJson), path)
  }

  async saveCall(serverId: string, json: JsonText): Promise<{ path: string; remark?: string }> {
    const path = await this.callsPath(serverId)
    const { step, remark } = await stepWithoutSecrets(asObject(parseJson(json)), path)
    await this.changed(
      existsSync(path)
        ? rewrite(path, undefined, (text) => withSteps(text, [step]))
        : createScenario(path, [step], { project: this.folder, name: 'Saved calls' }),
    )
    return { path, remark }
  }

  private get folder(): string {
    if (this.current.folder === undefined) throw new UserError('Open a project folder first.')
    return this.current.folder
  }

  private async callsPath(serverId: string): Promise<string> {
    const { name } = serverById(await listServers(), serverId)
    return join(this.folder, CALLS_FOLDER, `${name.replace(/[^\p{L}\p{N}_-]+/gu, '-')}.yaml`)
  }

  private pathFor(name: string): string {
    if (isAbsolute(name) || name.split(/[\\/]/).includes('..') || /[:*?"<>|\p{Cc}]/u.test(name))
      throw new UserError('Give a name such as tickets, or tests/tickets for a folder inside the project.')
    return join(this.folder, SCENARIO_FILE.test(name) ? name : `${name}.wirescope.yaml`)
  }

  private async changed(work: Promise<unknown>): Promise<void> {
    await work
    this.list()
  }

  private follow(folder: string | undefined): void {
    this.close()
    this.current = { ...this.current, folder }
    const options = { onChange: () => this.list(), onProblem: console.error }
    if (folder !== undefined) this.watch = new FileWatch(['**/*.{yaml,yml,csv,tsv,json}'], folder, options)
    this.list()
  }

  private list(): void {
    const { folder } = this.current
    let paths: string[] = []
    let problem: string | undefined
    try {
      if (folder !== undefined) paths = filesUnder(folder)
    } catch (error) {
      problem = messageOf(error)
    }

    const nameOf = (path: string): string => relative(folder ?? '', path).replaceAll(sep, '/')
    const files = paths.map((path) => ({ path, name: nameOf(path).replace(SCENARIO_FILE, '') }))
    this.current = { folder, files, problem, version: this.current.version + 1 }
    this.emit('project.changed', this.current)
  }
}
