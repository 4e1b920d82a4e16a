import type { CookieJar } from 'tough-cookie'

/** One connection's cookies, by which a load balancer knows the node that holds its session. They are never stored. */
export class Cookies {
  private jar: Promise<CookieJar> | undefined

  async take(url: URL, setCookie: string[] = []): Promise<void> {
    if (setCookie.length === 0) return
    this.jar ??= import('tough-cookie').then(({ CookieJar }) => new CookieJar())
    const jar = await this.jar
    for (const cookie of setCookie) jar.setCookieSync(cookie, url.href, { ignoreError: true })
  }

  /** Adds the cookies for this address to the headers. A cookie that the user has set by hand wins. */
  async addTo(headers: Record<string, string>, url: URL): Promise<Record<string, string>> {
    const held = (await this.jar)?.getCookiesSync(url.href) ?? []
    if (held.length === 0) return headers
    const name = Object.keys(headers).find((header) => header.toLowerCase() === 'cookie') ?? 'Cookie'
    const own = headers[name]?.split(/;\s*/).filter(Boolean) ?? []
    const added = held.filter(({ key }) => !own.some((cookie) => cookie.startsWith(`${key}=`)))
    return { ...headers, [name]: [...own, ...added.map((cookie) => cookie.cookieString())].join('; ') }
  }
}
