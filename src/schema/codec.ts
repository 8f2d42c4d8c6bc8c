import { toError } from '../errors/to-error';
import { CodecError } from './codec-error';
import { KnownClasses } from './encoding/known-classes';
import { Packer } from './encoding/packer';
import { TAG } from './encoding/tag';
import { unpack } from './encoding/unpack';
import type { Class } from './schema';

export { CodecError };

/** Turns values into JSON text and back, so that a value read after a restart is what it was before. */
export class Codec {
  private readonly classes = new KnownClasses();

  constructor(classes: Iterable<Class> = []) {
    for (const type of classes) this.know(type);
  }

  /** Lets instances of a class, and of the classes that its fields declare, be stored. */
  know(type: Class): void {
    this.classes.add(type);
  }

  /** `root` names the value in the `CodecError` thrown if some part of it cannot be stored. */
  encode(value: unknown, root: string): string {
    if (typeof value === 'string' || typeof value === 'boolean') return JSON.stringify(value);
    return JSON.stringify(new Packer(this.classes, root).packRoot(value));
  }

  decode(text: string): unknown {
    try {
      const parsed: unknown = JSON.parse(text);
      return typeof parsed === 'object' && text.includes(TAG) ? unpack(parsed, this.classes) : parsed;
    } catch (thrown) {
      if (thrown instanceof CodecError) throw thrown;
      const reason = toError(thrown).message.slice(0, 200);
      throw new CodecError(`A stored value is damaged (${reason}). Restore the store from a backup.`, thrown);
    }
  }
}
