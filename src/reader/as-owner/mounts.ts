import { readFileSync } from 'node:fs';
import type { Bytes } from '../../util/text.js';
import type { FileSystem } from './file-system.js';

/** The mounts that a path depends on. Any of them can make an operation on it hang. */
export interface Route {
  /** Where the path ends. */
  readonly mount: Bytes;
  /** Other mounts, which hold the links on the way. */
  readonly via?: readonly Bytes[];
}

const MAX_LINKS = 40;
const REFRESH_MS = 60_000;

export function parseMountPoints(mountinfo: Bytes): Set<Bytes> {
  const unescaped = (point: Bytes): Bytes =>
    point.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  return new Set(mountinfo.split('\n').map((line) => unescaped(line.split(' ')[4] ?? '/')));
}

/**
 * Finds the mount behind a path. Clusters are full of links such as ~/work -> /lustre/…, so the path's text does not
 * tell, and realpath() would hang without saying where. This follows one link at a time instead.
 */
export class MountResolver {
  #points: Set<Bytes> = new Set();
  /** A link's target, or null for what is not a link. */
  readonly #links = new Map<Bytes, Bytes | null>();
  /** Of the paths that could be followed to their end. */
  readonly #routes = new Map<Bytes, Route>();
  #refreshAt = 0;

  routeOf(path: Bytes, readlink: FileSystem['readlink']): Route {
    this.#refresh();
    const known = this.#routes.get(path);
    if (known) return known;
    let isWhole = true;
    const via = new Set<Bytes>();
    const ahead = path.split('/').reverse();
    let resolved: Bytes[] = [];
    let links = 0;
    for (let name = ahead.pop(); name !== undefined && links <= MAX_LINKS; name = ahead.pop()) {
      if (name === '..') resolved.pop();
      if (name === '' || name === '.' || name === '..') continue;
      resolved.push(name);
      const target = this.#target(resolved, readlink);
      isWhole = target !== undefined;
      if (target === undefined) break;
      if (target === null) continue;
      links++;
      via.add(this.#enclosingMount(resolved));
      resolved = target.startsWith('/') ? [] : resolved.slice(0, -1);
      ahead.push(...target.split('/').reverse());
    }
    const mount = this.#enclosingMount(resolved);
    via.delete(mount);
    const route = via.size > 0 ? { mount, via: [...via] } : { mount };
    if (isWhole) this.#routes.set(path, route);
    return route;
  }

  /** A resolver that remembers no link, so that it puts each step of a path to its file system. */
  withoutLinks(): MountResolver {
    this.#refresh();
    const afresh = new MountResolver();
    afresh.#points = this.#points;
    afresh.#refreshAt = Infinity;
    return afresh;
  }

  /** Undefined where the path goes no further. */
  #target(names: readonly Bytes[], readlink: FileSystem['readlink']): Bytes | null | undefined {
    const path = `/${names.join('/')}`;
    if (this.#points.has(path)) return null;
    const known = this.#links.get(path);
    if (known !== undefined) return known;
    const target = readlink(this.#enclosingMount(names), path);
    if (target !== undefined) this.#links.set(path, target);
    return target;
  }

  #enclosingMount(names: readonly Bytes[]): Bytes {
    for (let depth = names.length; depth > 0; depth--) {
      const path = `/${names.slice(0, depth).join('/')}`;
      if (this.#points.has(path)) return path;
    }
    return '/';
  }

  #refresh(): void {
    if (performance.now() < this.#refreshAt) return;
    this.#refreshAt = performance.now() + REFRESH_MS;
    this.#links.clear();
    this.#routes.clear();
    try {
      // The kernel answers this from memory, whatever state the mounts are in.
      this.#points = parseMountPoints(readFileSync('/proc/self/mountinfo', 'latin1'));
    } catch {
      // Without /proc, everything counts as one mount.
    }
  }
}
