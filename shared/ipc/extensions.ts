import type { Presented } from '../presented'
import type { RegistryPage } from '../registry'
import type { Skill, SkillVerdict } from '../skills'

export interface ExtensionCalls {
  'skills.list'(serverId: string): { skills: Skill[]; problem?: string }
  'skills.read'(serverId: string, skill: string, path: string): SkillVerdict & { content?: Presented }
  'skills.verify'(serverId: string, skill: string): SkillVerdict[]
  'registry.search'(address: string, query: string, cursor: string | undefined): RegistryPage
}
