export async function serveExample(_name: string, _port?: number): Promise<void> {}
