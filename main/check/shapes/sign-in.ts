/** The answers of a sign-in, as the official clients read them. */
import { z } from 'zod'
import { MASK } from '@shared/secrets'
import { isUrl } from './content'
import {
  boolean,
  except,
  type Fields,
  fitting,
  list,
  number,
  object,
  optional,
  type Shape,
  string,
  stringThat,
} from './shape'

const strings = list(string)
/** What is left of an address in which a secret was masked cannot be judged. */
const url = stringThat('a whole URL', (text) => isUrl(text) || text.includes(MASK))
const safeUrl = stringThat(
  'a whole URL that runs no script',
  (text) => text.includes(MASK) || (isUrl(text) && !/^(?:javascript|data|vbscript):$/.test(new URL(text).protocol)),
)
const safeUrlOrEmpty: Shape = (value, reading) => (value === '""' ? undefined : safeUrl(value, reading))
const supported = (names: string): Fields => optional(strings, ...names.split(' ').map((name) => `${name}_supported`))

export const resourceMetadata = object({
  resource: url,
  'authorization_servers?': list(safeUrl),
  ...optional(url, 'jwks_uri', 'resource_policy_uri', 'resource_tos_uri'),
  ...optional(string, 'resource_name', 'resource_documentation'),
  ...optional(boolean, 'tls_client_certificate_bound_access_tokens', 'dpop_bound_access_tokens_required'),
  ...supported('scopes bearer_methods resource_signing_alg_values authorization_details_types dpop_signing_alg_values'),
})

const SERVER_METADATA: Fields = {
  issuer: string,
  authorization_endpoint: safeUrl,
  token_endpoint: safeUrl,
  'registration_endpoint?': safeUrl,
  response_types_supported: strings,
  'client_id_metadata_document_supported?': boolean,
  ...supported('scopes response_modes grant_types code_challenge_methods'),
  ...supported('token_endpoint_auth_methods token_endpoint_auth_signing_alg_values'),
}

export const oauthMetadata = object({
  ...SERVER_METADATA,
  ...optional(safeUrl, 'service_documentation', 'revocation_endpoint'),
  'introspection_endpoint?': string,
  'dpop_signing_alg_values_supported?': except('sdk', strings),
  ...supported('revocation_endpoint_auth_methods revocation_endpoint_auth_signing_alg_values'),
  ...supported('introspection_endpoint_auth_methods introspection_endpoint_auth_signing_alg_values'),
})

export const openIdMetadata = object({
  ...SERVER_METADATA,
  jwks_uri: safeUrl,
  subject_types_supported: strings,
  id_token_signing_alg_values_supported: strings,
  'service_documentation?': string,
  ...optional(safeUrl, 'userinfo_endpoint', 'op_policy_uri', 'op_tos_uri'),
  ...optional(boolean, 'claims_parameter_supported', 'request_parameter_supported'),
  ...optional(boolean, 'request_uri_parameter_supported', 'require_request_uri_registration'),
  ...supported('acr_values display_values claim_types claims claims_locales ui_locales'),
  ...supported('id_token_encryption_alg_values id_token_encryption_enc_values'),
  ...supported('userinfo_signing_alg_values userinfo_encryption_alg_values userinfo_encryption_enc_values'),
  ...supported('request_object_signing_alg_values request_object_encryption_alg_values'),
  ...supported('request_object_encryption_enc_values'),
})

export const registration = object({
  client_id: string,
  redirect_uris: list(safeUrl),
  ...optional(string, 'client_secret', 'token_endpoint_auth_method', 'client_name', 'scope', 'policy_uri'),
  ...optional(string, 'software_id', 'software_version', 'software_statement'),
  'application_type?': except('sdk', string),
  ...optional(number, 'client_id_issued_at', 'client_secret_expires_at'),
  ...optional(strings, 'grant_types', 'response_types', 'contacts'),
  ...optional(safeUrl, 'client_uri', 'jwks_uri'),
  ...optional(safeUrlOrEmpty, 'logo_uri', 'tos_uri'),
})

/** The clients convert it as `Number` does, so they take "3600". */
const convertible = z.coerce.number()
const seconds = fitting('a number', (value) => convertible.safeParse(JSON.parse(value)).success)

export const tokens = object({
  access_token: string,
  token_type: string,
  'expires_in?': seconds,
  ...optional(string, 'id_token', 'refresh_token', 'scope'),
})
