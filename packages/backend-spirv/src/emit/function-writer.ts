import { constantOf, type MachineType, type Value } from '@squall/backend-sdk';
import { ENUMERATIONS, type Enumerant, type Mnemonic } from '../binary/grammar.js';
import { encode, type Id, type ModuleWriter, type Operand, type ScalarKind } from '../binary/module-writer.js';

/** Collects the instructions of one entry point, and knows the id of each value. */
export class FunctionWriter {
  readonly id: Id;
  /** The global variables that the entry point must list. */
  readonly interface = new Set<Id>();
  private readonly parameterTypes: Id[] = [];
  private readonly parameters: number[] = [];
  private readonly variables: number[] = [];
  private readonly body: number[] = [];
  private readonly ids = new Map<Value, Id>();

  constructor(
    readonly module: ModuleWriter,
    private readonly name: string,
  ) {
    this.id = module.newId(name);
  }

  define(value: Value, id: Id): void {
    this.ids.set(value, id);
  }

  idOf(value: Value): Id {
    return this.ids.get(value) ?? this.module.constant(value.type as MachineType, constantOf(value)!);
  }

  u32(value: number): Id {
    return this.module.constant('u32', value);
  }

  emit(mnemonic: Mnemonic, ...operands: Operand[]): void {
    encode(this.body, mnemonic, operands);
  }

  compute(mnemonic: Mnemonic, type: Id | ScalarKind, operands: readonly number[], name?: string): Id {
    const id = this.module.newId(name);
    this.emit(mnemonic, typeof type === 'string' ? this.module.scalarType(type) : type, id, ...operands);
    return id;
  }

  parameter(type: Id, name?: string): Id {
    const id = this.module.newId(name);
    this.parameterTypes.push(type);
    encode(this.parameters, 'FunctionParameter', [type, id]);
    return id;
  }

  variable(type: Id, name?: string): Id {
    const id = this.module.newId(name);
    const pointer = this.module.pointerType('Function', type);
    encode(this.variables, 'Variable', [pointer, id, ENUMERATIONS.StorageClass.Function]);
    return id;
  }

  /** Loads a built-in variable. */
  builtIn(builtIn: Enumerant<'BuiltIn'>, lane: ScalarKind, lanes = 3): Id {
    const { module } = this;
    const type = module.vectorType(lane, lanes);
    const variable = module.once(builtIn, () => {
      const id = module.variable('Input', type, builtIn);
      module.decorate(id, 'BuiltIn', ENUMERATIONS.BuiltIn[builtIn]);
      return id;
    });
    this.interface.add(variable);
    return this.compute('Load', type, [variable]);
  }

  finish(model: Enumerant<'ExecutionModel'>): void {
    const { module, id } = this;
    const result = module.type('TypeVoid');
    const signature = module.type('TypeFunction', result, ...this.parameterTypes);
    const head: number[] = [];
    const firstLabel: number[] = [];
    encode(head, 'Function', [result, id, ENUMERATIONS.FunctionControl.None, signature]);
    encode(firstLabel, 'Label', [module.newId()]);
    this.emit('FunctionEnd');
    module.addFunction(head.concat(this.parameters, firstLabel, this.variables, this.body));
    module.add('entries', 'EntryPoint', ENUMERATIONS.ExecutionModel[model], id, this.name, ...this.interface);
  }
}
