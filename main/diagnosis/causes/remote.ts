/** The rows for a server with an address. What stands nearer the client, or is more exact, comes first. */
import type { Cause } from '../cause'
import { ADDRESS_CAUSES } from './address'
import { CREDENTIAL_CAUSES } from './credentials'
import { HTTP_SETUP_CAUSES } from './http-setup'
import { NETWORK_CAUSES } from './network'
import { PROXY_CAUSES } from './proxy'
import { REDIRECT_CAUSES } from './redirects'
import { SIGN_IN_CAUSES } from './sign-in'

export const REMOTE_CAUSES: Cause[] = [
  SIGN_IN_CAUSES,
  REDIRECT_CAUSES,
  NETWORK_CAUSES,
  PROXY_CAUSES,
  HTTP_SETUP_CAUSES,
  ADDRESS_CAUSES,
  CREDENTIAL_CAUSES,
].flat()
