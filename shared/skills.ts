/** Skills (SEP-2640): folders of instructions that a server offers as resources. */

export const SKILLS_EXTENSION = 'io.modelcontextprotocol/skills'

export interface SkillFile {
  uri: string
  /** From the skill's folder. */
  path: string
  digest?: string
  size?: number
}

export interface Skill {
  uri: string
  name: string
  description: string
  /** As JSON text. */
  frontmatter: string
  /** SKILL.md comes first. */
  files: SkillFile[]
  /** It gives no digests, so its content cannot be verified. */
  isDynamic: boolean
  /** Why a host would not load it, whatever its files hold. */
  problems: string[]
}

export interface SkillVerdict {
  path: string
  verdict: 'verified' | 'failed' | 'unchecked'
  reason?: string
}
