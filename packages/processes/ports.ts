import { realFs as fs, realProcess, realSpawnSync } from '../io';

/** The TCP ports on which something listens now. */
export function listeningPorts(): Set<number> {
  if (realProcess.platform !== 'linux') {
    const table = realSpawnSync('netstat', ['-an'], { encoding: 'utf8', windowsHide: true }).stdout ?? '';
    return new Set([...table.matchAll(/^\s*tcp.*?[.:](\d+)\s+\S+\s+LISTEN/gim)].map(([, port]) => Number(port)));
  }
  const tables = ['/proc/net/tcp', '/proc/net/tcp6'].filter((path) => fs.existsSync(path));
  // Each row has the local address, the remote one and the state, of which 0A means listening.
  const rows = tables.flatMap((path) => [...fs.readFileSync(path, 'latin1').matchAll(/:(\w{4}) \S+ 0A /g)]);
  return new Set(rows.map(([, port = '']) => parseInt(port, 16)));
}
