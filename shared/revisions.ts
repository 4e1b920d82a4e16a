/** The MCP revisions that Wirescope speaks, newest first. */
export const REVISIONS = ['2026-07-28', '2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'] as const

export type Revision = (typeof REVISIONS)[number]

export const MODERN_REVISION = '2026-07-28' satisfies Revision
export const NEWEST_LEGACY_REVISION = '2025-11-25' satisfies Revision

export const isModern = (revision: string): boolean => revision >= MODERN_REVISION

export function isRevision(text: string | undefined): text is Revision {
  return REVISIONS.some((revision) => revision === text)
}
