/** Saved calls that live in the project, for a team to share. */
import { type JsonText, member, stringAt } from '@shared/json/text'
import { type Json, printJson } from '@shared/json/value'
import { stepOfRequest } from '@shared/scenario'
import { call } from '../../bridge'
import { AskForText, showDialog } from '../../ui/dialog'
import type { MenuItem } from '../../ui/menu'
import { toast } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { InProject } from '../scenario/add-dialog'
import { useProject } from '../scenario/store'
import { openSubject, type Subject } from './store'

const ACTIONS: Partial<Record<Subject['tab'], string>> = { Tools: 'call', Prompts: 'prompt' }

export const canBeShared = ({ tab }: Subject): boolean => tab in ACTIONS

export function useProjectCalls(subject: Subject): MenuItem[] {
  const { serverId, tab, id } = subject
  const { folder, version } = useProject()
  const { value: steps = [], error } = useLoaded(`${serverId} ${version}`, () =>
    folder === undefined ? undefined : call('project.calls', serverId),
  )
  const own = steps.filter((step) => stringAt(step, ACTIONS[tab] ?? '') === id)
  const argsOf = (step: JsonText): JsonText => (member(step, 'args') ?? '{}').replaceAll('$${', '${')
  return [
    error,
    own.length > 0 && 'In the project',
    ...own.map((step) => ({
      label: stringAt(step, 'name') ?? argsOf(step),
      run: () => openSubject(subject, argsOf(step)),
    })),
  ]
}

export function saveInProject(serverId: string, { method, params }: { method: string; params: JsonText }): void {
  const title = 'Save this call in the project'
  const hint = 'Whoever opens the project finds it under Calls. A secret in its arguments is kept out of the file.'
  const save = async (name: string): Promise<void> => {
    const step = new Map<string, Json>([['name', name], ...stepOfRequest(method, params)])
    const { path, remark } = await call('project.saveCall', serverId, printJson(step))
    toast('ok', `Saved in ${path}`)
    if (remark) toast('info', remark)
  }
  showDialog(
    <InProject title={title}>
      <AskForText title={title} label="Name" hint={hint} action="Save" run={save} />
    </InProject>,
  )
}
