import { createHash } from 'node:crypto';
import { declaredTypeOf } from '../class-transformer';
import { validatedClasses, validationsOf } from '../class-validator';
import { declaredFields, designTypeOf } from '../declared-fields';
import { describedClasses } from '../descriptions';
import type { Class } from '../schema';
import { hasPrivateMembers } from '../syntax';
import { isUserClass, lineageOf } from '../values';
import type { ClassId } from './tag';

const hashes = new WeakMap<Class, string>();

const sourceOf = (type: Class) => Function.prototype.toString.call(type);

/** Tells classes of one name apart, in any process and whatever order they load in. */
function hashOf(type: Class): string {
  let hash = hashes.get(type);
  if (hash === undefined) {
    const fields = declaredFields(type).map((key) => [key, (designTypeOf(type, key) as Class | undefined)?.name]);
    const rules = validationsOf(type).map(({ propertyName, name }) => [propertyName, name]);
    const traits = JSON.stringify([lineageOf(type).filter(isUserClass).map(sourceOf), fields, rules]);
    hash = createHash('sha256').update(traits).digest('base64url').slice(0, 8);
    hashes.set(type, hash);
  }
  return hash;
}

/** The classes whose instances a codec can store and revive. */
export class KnownClasses {
  private readonly known = new Set<Class>();
  private readonly unexplored: Class[] = [];
  private readonly ids = new Map<Class, ClassId | string>();
  private readonly found = new Map<string, Class>();

  add(type: Class): void {
    if (this.known.has(type) || !isUserClass(type)) return;
    this.known.add(type);
    this.unexplored.push(type);
    this.ids.clear();
    this.found.clear();
  }

  /** How to name the class in stored text or, as a string, why its instances could not be revived. */
  identify(type: Class): ClassId | string {
    const id = this.ids.get(type) ?? this.check(type);
    // Known from now on, so that a namesake which loads later cannot take its place.
    if (typeof id !== 'string') this.add(type);
    this.ids.set(type, id);
    return id;
  }

  find({ name, hash, shared }: ClassId): Class | undefined {
    const key = `${hash}${shared ? '!' : ' '}${name}`;
    const cached = this.found.get(key);
    if (cached) return cached;
    const namesakes = this.named(name);
    const exact = namesakes.filter((type) => hashOf(type) === hash);
    const listed = exact.filter((type) => this.known.has(type));
    // A class that has the name to itself may have been edited since, and is still the same class.
    const candidates = [listed, exact, shared ? [] : namesakes].find((list) => list.length > 0);
    if (candidates?.length !== 1) return undefined;
    this.found.set(key, candidates[0]);
    return candidates[0];
  }

  private check(type: Class): ClassId | string {
    const lineage = lineageOf(type);
    const builtIn: Class | undefined = lineage.find((link) => !/^Object$|Error$/.test(link.name) && !isUserClass(link));
    if (builtIn) return `${builtIn.name} keeps its state where it cannot be read. Store plain data instead.`;
    if (lineage.some((link) => hasPrivateMembers(sourceOf(link)))) {
      return 'the class has #private members, which cannot be restored. Use `private`, or store plain data.';
    }
    const namesakes = this.named(type.name);
    if (!namesakes.includes(type)) return 'the class is not known. List it in `classes` of Heddle.create.';
    const id: ClassId = { name: type.name, hash: hashOf(type), ...(namesakes.length > 1 && { shared: true }) };
    if (this.find(id) === type) return id;
    return 'another class has the same name and members. Rename one, or list only one in `classes` of Heddle.create.';
  }

  private named(name: string): Class[] {
    this.explore();
    const all = [...this.known, ...validatedClasses(), ...describedClasses()];
    return [...new Set(all.filter((type) => type.name === name))];
  }

  /** Follows fields to the classes they hold. Put off until a class is needed, as most apps store only plain data. */
  private explore(): void {
    for (let type = this.unexplored.pop(); type; type = this.unexplored.pop()) {
      for (const key of declaredFields(type)) {
        const declared = declaredTypeOf(type, key);
        const subTypes = declared?.discriminator?.subTypes.map(({ value }) => value) ?? [];
        for (const held of [designTypeOf(type, key), declared?.type, ...subTypes]) this.add(held as Class);
      }
    }
  }
}
