export const OFFICIAL_REGISTRY = 'https://registry.modelcontextprotocol.io'

export interface RegistryServer {
  name: string
  title?: string
  description?: string
  version?: string
  /** Set when it is not active, but deprecated or deleted. */
  status?: string
  /** Its `server.json`. */
  json: string
}

export interface RegistryPage {
  servers: RegistryServer[]
  nextCursor?: string
}
