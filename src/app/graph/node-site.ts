import { subgraphOptionsOf } from '../../decorators/subgraph';
import type { Model } from '../../llm/model';
import type { Tools } from '../../runtime/agent-definition';
import { callUser } from '../../runtime/call-user';
import type { RunContext } from '../../runtime/run-context';
import type { Class, Schema, SchemaSource } from '../../schema/schema';
import type { Body, Graph, Node } from '../../strategies/graph/graph';
import { GraphNode, type Resolved, type Settings, type Site } from '../../strategies/graph/graph-node';
import { nodes as predefined } from '../../strategies/graph/nodes';
import { runGraph } from '../../strategies/graph/run-graph';
import { enclose, joinTools } from '../../strategies/graph/subgraph';
import { type Assembly, mentionsAsk, mentionsModel, mentionsTools } from '../assembly';
import type { ModuleInfo, ProviderInfo } from '../container/container';
import { CIRCULAR_IMPORT_FIX } from '../container/tokens';
import { findApproval } from '../functional-kind';
import { checkKnownOptions } from '../known-options';
import { checkCapabilities, paramsOf } from '../model-checks';
import { readGraph } from './read-graph';

/** What holds at some point of an agent's graph, as far as startup can know. */
interface Place {
  readonly assembly: Assembly;
  readonly module: ModuleInfo;
  readonly tools: Tools;
  readonly model: Model | undefined;
  /** Set when a node needs the model that holds here. */
  readonly uses: { model: boolean };
  readonly path: readonly string[];
  /** The agent's class and the subgraphs around this point. */
  readonly within: readonly Class[];
  readonly idempotent: boolean | undefined;
  /** The agent or subgraph whose nodes these are. */
  readonly instance?: object;
}

type Method = (input: unknown, ctx: RunContext) => unknown;

/** Stands for a node with a problem, in an app that therefore never starts. */
const BROKEN: Body = { kind: 'broken', run: () => undefined };

/** Builds the graph of an agent's or a subgraph's class. */
export async function buildGraph(type: Class, instance: object | undefined, place: Place): Promise<Graph> {
  const { start, nodes: declared } = readGraph(type, place.assembly);
  const nodes = new Map<string, Node>();
  const members = (instance ?? type.prototype) as Record<string, Method>;
  for (const { name, where, edges, retry, timeoutMs, idempotent = place.idempotent } of declared) {
    place.assembly.knowSignature(type, name);
    const site = new NodeSite(where, { ...place, instance, idempotent, path: [...place.path, name] });
    let body = BROKEN;
    // A method is looked up at each call, so that a spy takes effect.
    if (typeof members[name] === 'function')
      body = await site.method(members[name], (input, ctx) => members[name](input, ctx));
    else if (instance) body = await site.build(members[name]);
    nodes.set(name, { name, where, body, edges, retry, timeoutMs });
  }
  return { name: type.name, path: place.path, start, nodes };
}

class NodeSite implements Site {
  readonly path: readonly string[];

  constructor(
    readonly where: string,
    private readonly place: Place,
  ) {
    this.path = place.path;
  }

  report(what: string, fix: string): void {
    this.place.assembly.report(this.where, what, fix);
  }

  schema(source: SchemaSource): Schema {
    if (!source) this.report(`its schema is ${source}.`, CIRCULAR_IMPORT_FIX);
    // Undefined only after a problem, and then nothing runs.
    return this.place.assembly.schema(source) as Schema;
  }

  requests(options: Parameters<Site['requests']>[0] = {}): void {
    const { assembly, uses, tools } = this.place;
    const { model, toolChoice } = options;
    paramsOf(options, this.where, assembly);
    if (model === undefined) uses.model = true;
    else assembly.model(model, this.where);
    if (typeof toolChoice === 'object') this.needsTool(toolChoice.name);
    if (toolChoice === 'required' && tools.all.length === 0) {
      this.report('it demands a tool call, but no tools are on offer.', 'Add some to "tools", or drop "toolChoice".');
    }
  }

  needsTool(name: string): void {
    const { tools } = this.place;
    if (!tools.get(name))
      this.report(`it names the tool "${name}". ${tools.describe()}`, 'Correct the name, or add the tool to "tools".');
  }

  needsAgent(type: Class): void {
    if (this.place.assembly.container.providers.some(({ token, isAgent }) => isAgent && token === type)) return;
    this.report(
      `it runs ${type?.name}, which is no agent of this app.`,
      type ? 'List it in a module\'s "agents".' : CIRCULAR_IMPORT_FIX,
    );
  }

  async build(work: unknown, label?: string): Promise<Body> {
    const site = label === undefined ? this : new NodeSite(this.where, { ...this.place, path: [...this.path, label] });
    if (work instanceof GraphNode) return work.build(site);
    // As in `nodes.parallel([this.web, this.papers])`.
    if (typeof work === 'function') return this.method(work as Method, work.bind(this.place.instance));
    this.report(
      `it holds ${typeof work}, where a node should be.`,
      'Give a function, or one of the predefined nodes, such as nodes.executeTools().',
    );
    return BROKEN;
  }

  /** User code as a body. `written` is read for what it plainly does. */
  async method(written: Method, call: Method): Promise<Body> {
    const { assembly, module, tools, uses, idempotent } = this.place;
    const source = Function.prototype.toString.call(written);
    if (/^class\b/.test(source))
      this.report(`it holds the class ${written.name}.`, `Wrap it: nodes.subgraph(${written.name}).`);
    const [factory] = Object.entries(predefined).find(([, make]) => make === written) ?? [];
    if (factory) {
      this.report(`it holds nodes.${factory} itself.`, `Call it: nodes.${factory}().`);
      return BROKEN;
    }
    if (mentionsModel(written) && !/\bmodel\b\s*[:,}]/.test(source)) uses.model = true;
    const runsTools = !idempotent && mentionsTools(written);
    const guarded = runsTools ? await findApproval(tools.all, module, assembly) : undefined;
    if (guarded || (!idempotent && mentionsAsk(written))) {
      const cause = guarded ? `it runs tools and ${guarded.where} needs approval` : 'it calls ctx.ask';
      const fix = `Mark it @Node({ idempotent: true }), or use nodes.${guarded ? 'executeTools' : 'ask'}().`;
      this.report(`${cause}, and after that pause it would have to start again from its top.`, fix);
    }
    const code = { where: this.where, idempotent };
    return { kind: 'method', run: (input, step) => callUser(step, code, (ctx) => call(input, ctx)) };
  }

  /** `own` is a subgraph, whose `@Tool` methods are always on offer in it. Tools are looked up in `module`. */
  async resolve(
    settings: Settings,
    own?: ProviderInfo,
    module = this.place.module,
  ): Promise<Resolved & { site: NodeSite }> {
    const { place, where } = this;
    const { assembly } = place;
    const selects = settings.tools !== undefined && 'selectFor' in settings.tools;
    const sources = selects ? settings.tools.from : settings.tools;
    const listed = await assembly.tools.registry(sources ?? [], module, where, own);
    const [agent] = place.within;
    const nested = assembly.tools.nested.get(agent) ?? new Set();
    for (const tool of listed.all) nested.add(tool);
    assembly.tools.nested.set(agent, nested);
    const tools = sources ? listed : joinTools(place.tools, listed);

    const model = assembly.model(settings.model, where);
    const uses = settings.model === undefined ? place.uses : { model: false };
    const inForce = model ?? place.model;
    if (selects) uses.model = true;
    if (inForce) checkCapabilities(inForce, { tools }, where, assembly);
    if (![undefined, 'shared', 'fresh'].includes(settings.history))
      this.report(`"history" is ${settings.history}.`, "Give 'shared' or 'fresh'.");
    const site = new NodeSite(where, { ...place, tools, model: inForce, uses });
    return { model, params: paramsOf(settings, where, assembly), tools: listed, inherits: !sources, site };
  }

  async subgraph(type: Class, overrides: Settings): Promise<Body> {
    const provider = this.findSubgraph(type);
    if (!provider) return BROKEN;
    const { assembly, within } = this.place;
    const instance = assembly.container.instanceOf(provider) as object | undefined;
    // A provider may put another subgraph in this one's place, as `useClass` does.
    const actual =
      instance && subgraphOptionsOf(instance.constructor as Class) ? (instance.constructor as Class) : type;
    checkKnownOptions('@Subgraph', subgraphOptionsOf(actual), actual.name, assembly);
    const settings = { ...subgraphOptionsOf(actual), ...overrides };
    const resolved = await this.resolve(settings, provider, overrides.tools ? this.place.module : provider.module);
    const inside = {
      ...resolved.site.place,
      module: provider.module,
      within: [...within, type],
      idempotent: settings.idempotent,
    };
    const graph = await buildGraph(actual, instance, inside);
    return {
      kind: 'subgraph',
      subgraphs: [graph],
      run: enclose(type.name, settings, resolved, (input, step) => runGraph(graph, input, step)),
    };
  }

  private findSubgraph(type: Class): ProviderInfo | void {
    const {
      assembly: { container },
      module,
      within,
    } = this.place;
    if (typeof type !== 'function') return this.report(`nodes.subgraph was given ${type}.`, CIRCULAR_IMPORT_FIX);
    if (!subgraphOptionsOf(type)) {
      return this.report(
        `${type.name} is not a subgraph.`,
        `Add @Subgraph() to it, or if it is an agent, use nodes.agent(${type.name}).`,
      );
    }
    if (within.includes(type)) {
      const cycle = [...within.slice(within.indexOf(type)), type].map(({ name }) => name).join(' -> ');
      return this.report(`a subgraph contains itself: ${cycle}.`, 'Repeat work with an edge that leads back.');
    }
    const provider = container.lookup(type, module);
    if (provider) return provider;
    const { what, fix } = container.explainMissing(type, module);
    return this.report(`it runs the subgraph ${type.name}. ${what}`, fix);
  }
}
