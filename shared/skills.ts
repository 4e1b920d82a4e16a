/** Skills (SEP-2640): folders of instructions that a server offers as resources. */
import type { JsonText } from './json/text'

export const SKILLS_EXTENSION = 'io.modelcontextprotocol/skills'

export interface SkillFile {
  uri: string
  /** The path is relative to the skill's folder. */
  path: string
  digest?: string
  size?: number
}

export interface Skill {
  uri: string
  name: string
  description: string
  frontmatter: JsonText
  /** SKILL.md comes first. This holds no more files than a host takes, and `fileCount` counts them all. */
  files: SkillFile[]
  fileCount: number
  /** A dynamic skill gives no digests, so its content cannot be verified. */
  isDynamic: boolean
  /** Why a host would not load it, whatever its files hold. */
  problems: string[]
}

export interface SkillVerdict {
  path: string
  verdict: 'verified' | 'failed' | 'unchecked'
  reason?: string
}
