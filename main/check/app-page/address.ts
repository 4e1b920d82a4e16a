import type { Csp } from '@shared/apps'

/** An address that a page loads or connects to, as the page writes it. */
export interface Address {
  url: string
  /** The list of the CSP that must allow it. */
  list: keyof Csp
  /** A script adds the rest of it, so its path is not known. */
  isPrefix?: boolean
}
