import { isNarrowFloatArray, type TypedArray } from '@squall/core';
import { bufferType, elementOfArray, ELEMENTS, newValue } from '@squall/ir';
import type { ElementType, Type, Value } from '@squall/ir';
import type { TranslatorOptions } from '../contract.js';
import { unsupported } from '../diagnostics.js';
import type { Lessons } from '../lessons.js';
import type { Emitter } from '../model/emitter.js';
import { idOf, type Host, type Term, type View } from '../model/terms.js';
import { readPrivateField } from '../source/index.js';
import type { Input } from './binding.js';
import * as guards from './guards.js';
import type { History } from './history.js';
import { isKernelContext } from './kernel-context.js';
import { Place, type Reach, type Step } from './place.js';
import { Tables } from './tables.js';
import { Windows } from './windows.js';

/** Globals whose members are taken never to change. */
const NAMESPACES: ReadonlySet<unknown> = new Set([Math, Atomics, console, globalThis, Reflect, JSON]);

/** The lesson that two of the call's arrays share memory. */
const OVERLAP = 'overlap';

export interface BoundaryOptions extends TranslatorOptions {
  /** Keep even the captures that change as constants, for a kernel that cannot be compiled otherwise. */
  readonly specialiseAll?: boolean;
}

/** Brings values from outside into a translation, as parameters or under guards. */
export class Boundary {
  readonly steps: Step[] = [];
  readonly relations: guards.Relation[] = [];
  /** The function's parameters, and where each call gets them. */
  readonly inputs = new Map<Value, Input>();
  readonly tables: Tables = new Tables(this);
  readonly windows: Windows = new Windows(this);
  readonly traits = { perWorkItem: false, hasNarrowFloats: false, hasFloat64Array: false, hasPlainArrays: false };
  /** The place of each buffer parameter that is not a copy: a typed array, or an `ArrayBuffer` under one. */
  readonly arrayPlaces = new Map<Value, Place>();
  /** The fields that the kernel has as scalars, which would not follow a write to an array of records. */
  readonly scalarFields: { owner: Place; key: string }[] = [];
  private readonly fixedPlaces = new Map<unknown, Place>();
  private readonly identities = new Map<unknown, number>();
  private readonly identified: Place[] = [];
  private readonly boundOnce: Place[] = [];
  private comparesArrays = false;
  private dependsOnOverlap = false;
  private seedWords?: Value[];

  constructor(
    readonly ir: Emitter,
    readonly lessons: Lessons,
    private readonly history: History,
    private readonly options: BoundaryOptions,
  ) {}

  parameter(type: Type, name: string | undefined, input: Input): Value {
    const value = newValue(type, name);
    this.inputs.set(value, input);
    return value;
  }

  /** Two 32-bit words made from the call's seed. */
  get seed(): readonly Value[] {
    return (this.seedWords ??= [0, 1].map((word) => this.parameter('number', 'seed', { from: 'seed', word })));
  }

  /** An object or function that is the same at every call. */
  fixed(value: object, label?: string): Host {
    if (!this.fixedPlaces.has(value)) {
      this.fixedPlaces.set(value, new Place(this.steps, value, 'fixed', `#${idOf(value)}`, label));
    }
    return this.fixedPlaces.get(value)!.host;
  }

  private reachBelow(place: Place): Reach {
    if (place.reach === 'argument' || place.reach === 'enclosed') return place.reach;
    return this.options.freezeCaptures ? 'fixed' : 'capture';
  }

  property(place: Place, key: string | symbol): Term {
    const descriptor = place.reach === 'fixed' ? guards.findProperty(place.value as object, key) : undefined;
    const isFrozen = descriptor?.writable === false && !descriptor.configurable;
    const child = place.property(key, isFrozen ? 'fixed' : this.reachBelow(place));
    const isNewScalar = !child.imported && typeof child.value !== 'object' && typeof child.value !== 'function';
    if (isNewScalar && child.reach !== 'fixed' && typeof key === 'string')
      this.scalarFields.push({ owner: place, key });
    return this.import(child);
  }

  /** A `#field` of the object at a place, or `undefined` if it has no such field or the runtime hides it. */
  privateField(place: Place, name: string): { term: Term } | undefined {
    if (!readPrivateField(place.value as object, name)) return undefined;
    const label = `${place.label ?? 'this'}.${name}`;
    return { term: this.import(place.child(name, guards.readPrivate(name), label, this.reachBelow(place))) };
  }

  /** The place of something that a function holds on to: its closure, or what it was bound to. */
  heldBy(fn: Place, name: string, read: guards.Read): Place {
    return fn.child(name, read, undefined, fn.reach === 'fixed' ? this.reachBelow(fn) : 'enclosed');
  }

  private closureOf(fn: Place): Place {
    return this.heldBy(fn, 'closure', this.history.readClosure);
  }

  seesClosureOf(fn: Place): boolean {
    return this.closureOf(fn).value !== undefined;
  }

  /** A free variable of the function at `fn`, or `undefined` if there is no such variable. */
  variable(fn: Place, name: string, isKernel: boolean): { term: Term } | undefined {
    const { uses = {} } = this.options;
    const given = Object.hasOwn(uses, name) ? this.fixed(uses).place : undefined;
    // A helper from another module may have a variable of its own by the same name.
    const closure = given && isKernel ? undefined : this.closureOf(fn);
    if (closure && (closure.value as guards.Lookup | undefined)?.(name)) {
      return { term: this.import(closure.child(name, guards.readVariable(name), name, closure.reach)) };
    }
    const owner = given ?? (name in globalThis ? this.fixed(globalThis).place : undefined);
    return owner && { term: this.property(owner, name) };
  }

  import(place: Place): Term {
    place.imported ??= { term: this.classify(place) };
    return place.imported.term;
  }

  private classify(place: Place): Term {
    const { value } = place;
    if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean') {
      const varies = place.reach !== 'fixed' && !this.options.specialiseAll && this.history.varies(place.key, value);
      return place.reach === 'argument' || varies ? this.scalar(place) : (place.pin() as Term);
    }
    if (typeof value === 'function' || NAMESPACES.has(value)) return this.importFunction(place);
    if (typeof value !== 'object' || value === null) return place.pin() as Term;
    if (ArrayBuffer.isView(value)) return this.importView(place, value);
    place.expect(guards.hasPrototype(Object.getPrototypeOf(value)));
    if (place.reach === 'argument' || place.reach === 'enclosed') place.guard();
    if (isNarrowFloatArray(value)) this.noteElement(place, 'f32');
    if (isKernelContext(value)) this.traits.perWorkItem = true;
    return Array.isArray(value) ? this.tables.import(place) : place.host;
  }

  /** A parameter for the number, bigint or boolean at a place. */
  scalar(place: Place): Value {
    const type = typeof place.value as 'number' | 'bigint' | 'boolean';
    const slot = place.expect(guards.hasTypeOf(type)).guard();
    return this.parameter(type === 'boolean' ? 'bool' : type, place.label, { from: 'slot', slot });
  }

  private importFunction(place: Place): Term {
    const fn = place.value as object;
    if (place.reach === 'capture') this.boundOnce.push(place);
    else if (place.reach !== 'fixed') {
      // A caller that makes a new closure for each call gets one translation for all of them.
      const text = typeof fn === 'function' && !guards.isNative(fn) ? guards.sourceOf(fn) : undefined;
      if (text !== undefined && this.history.varies(`${place.key} ${text}`, idOf(fn))) {
        place.expect(guards.hasSource(text)).guard();
        return place.host;
      }
      place.pin();
    }
    return this.fixed(fn, fn === globalThis ? undefined : place.label);
  }

  private importView(place: Place, array: ArrayBufferView): View {
    guards.rejectDetached(array);
    const own = Object.getPrototypeOf(array) as object;
    place.expect(guards.isArrayOf(own)).guard();
    const identity = this.identify(place);
    const tag = (array as TypedArray)[Symbol.toStringTag] as string;
    if (tag === 'DataView') {
      const bytes = place.child('bytes', guards.readBytes, place.label);
      return { ...this.arrayAt(bytes, 'u8'), prototype: DataView.prototype, identity };
    }
    if (tag === 'Float16Array') {
      this.noteElement(place, 'f32');
      const bits = place.child('bits', guards.readHalves, place.label);
      return { ...this.arrayAt(bits, 'u16'), prototype: own, identity };
    }
    const element = elementOfArray(array) ?? unsupported(`A kernel cannot use a ${tag}`, 'Pass a Float32Array.');
    this.noteElement(place, element);
    const view = this.arrayAt(place, element);
    // An array of another realm is given this realm's methods, which are the ones that are known by value.
    const isFamiliar = Object.prototype.isPrototypeOf.call(view.prototype, array) || Buffer.isBuffer(array);
    return { ...view, prototype: isFamiliar ? own : view.prototype, identity };
  }

  noteElement(place: Place, element: ElementType): void {
    if (element === 'f64') this.traits.hasFloat64Array = true;
    if (element === 'f32' && place.reach === 'argument') this.traits.hasNarrowFloats = true;
  }

  /** A buffer parameter for memory at a place, and a view of all of it. */
  arrayAt(place: Place, element: ElementType, input: Input = { from: 'slot', slot: place.guard() }): View {
    const view = this.wholeView(this.parameter(bufferType('global', element), place.label, input), element);
    this.arrayPlaces.set(view.buffer, place);
    return view;
  }

  wholeView(buffer: Value, element: ElementType): View {
    const length = this.ir.hoist({ kind: 'length' }, [buffer], 'number');
    const { prototype } = ELEMENTS[element].array as unknown as { prototype: object };
    return { kind: 'view', prototype, buffer, offset: 0, length, name: buffer.name };
  }

  /** The identity of the array at a place. */
  identify(place: Place): number {
    this.identified.push(place);
    if (!this.identities.has(place.value)) this.identities.set(place.value, this.identities.size);
    return this.identities.get(place.value)!;
  }

  /** Where a view was found, if it is a whole array from outside. */
  placeOf(view: View): Place | undefined {
    return this.identified.find((place) => place.imported?.term === view);
  }

  /** Specialises the translation on which of the arrays from outside are the same object. */
  dependOnIdentities(): void {
    this.comparesArrays = true;
  }

  isSameObject(a: Place, b: Place): boolean {
    const same = a.value === b.value;
    if (a.reach !== 'fixed' || b.reach !== 'fixed')
      this.relations.push(guards.keepsIdentity(a.guard(), b.guard(), same));
    return same;
  }

  /** Whether different buffer parameters may be taken to be different memory. */
  areArraysDisjoint(): boolean {
    this.dependsOnOverlap = true;
    return !this.lessons.has(OVERLAP);
  }

  /** Adds the guards that concern all the places, now that they are known. */
  seal(): void {
    // Where an object is read at each call anyway, its methods are kept in step with its data.
    for (const place of this.boundOnce) {
      if (place.parent?.isGuarded && place.parent.reach !== 'fixed' && place.parent.imported) place.pin();
    }
    if (this.comparesArrays) {
      this.identified.forEach((a, at) => this.identified.slice(0, at).forEach((b) => this.isSameObject(a, b)));
    }
    if (this.dependsOnOverlap) {
      const places = [...this.arrayPlaces.values(), ...this.tables.places];
      const areDisjoint = guards.areDisjoint(places.map(({ value }) => value));
      if (!areDisjoint) this.lessons.require(OVERLAP);
      this.relations.push(
        guards.keepsDisjointness(
          places.map((place) => place.guard()),
          areDisjoint,
        ),
      );
    }
  }
}
