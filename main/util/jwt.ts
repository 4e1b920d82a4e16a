/** The payload of a JWT, whose signature is not checked. For any other text, this is not JSON. */
export const claimsOf = (jwt: string): string => Buffer.from(jwt.split('.')[1] ?? '', 'base64url').toString()
