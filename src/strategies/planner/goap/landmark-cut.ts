import { UNSET } from './cost';
import { Heap } from './heap';
import type { Operator, Task } from './task';
import type { Fact } from './variable';

/** Every plan from some state uses one of these operators. Each has set aside `cost` of its own cost for that. */
export class Landmark {
  readonly cost: number = UNSET;

  constructor(
    readonly operators: readonly Operator[],
    cost: number,
  ) {
    this.cost = cost;
  }
}

interface Arrival {
  readonly fact: Fact;
  readonly distance: number;
}

/**
 * The landmark-cut heuristic of Helmert and Domshlak, computed incrementally: a state inherits the landmarks of its
 * parent that the operator between them is no part of, so most states need one or two cuts instead of one a step.
 */
export class LandmarkCut {
  /** The summed cost of the loaded landmarks, which no plan undercuts. Infinite in a dead end. */
  total = UNSET;
  private stamp = 0;
  private readonly all: Operator[];
  private readonly unconditional: Operator[];
  private readonly near: Fact[] = [];
  private readonly far = new Heap<Arrival>(arrivesFirst);

  constructor(private readonly task: Task) {
    this.all = [...task.operators, ...task.solved.achievers];
    this.unconditional = this.all.filter(({ needs }) => needs.length === 0);
  }

  /** Starts over from landmarks that are already known. */
  load(landmarks: readonly Landmark[]): void {
    this.total = 0;
    for (const operator of this.all) operator.spare = operator.cost;
    for (const landmark of landmarks) this.claim(landmark);
  }

  /** Finds and loads one more landmark of the task's current state, if there is one. */
  cut(): Landmark | undefined {
    const { solved } = this.task;
    const stamp = this.explore();
    if (solved.settledStamp !== stamp) this.total = Infinity;
    if (solved.settledStamp !== stamp || solved.distance === 0) return undefined;

    // The zone is what leads to the goal at no further cost. Any plan enters it by one of the operators collected.
    const zone = [solved];
    const entries: Operator[] = [];
    solved.zoneStamp = stamp;
    for (const { achievers } of zone) {
      for (const operator of achievers) {
        if (operator.unmet > 0 || operator.cutStamp === stamp) continue;
        operator.cutStamp = stamp;
        const { supporter } = operator;
        if (operator.spare > 0) entries.push(operator);
        else if (supporter && supporter.zoneStamp !== stamp) {
          supporter.zoneStamp = stamp;
          zone.push(supporter);
        }
      }
    }
    const operators = entries.filter(({ supporter }) => supporter?.zoneStamp !== stamp);
    let cost = operators[0].spare;
    for (const { spare } of operators) if (spare < cost) cost = spare;
    const landmark = new Landmark(operators, cost);
    this.claim(landmark);
    return landmark;
  }

  private claim({ operators, cost }: Landmark): void {
    this.total += cost;
    for (const operator of operators) {
      const spare = operator.spare - cost;
      operator.spare = spare > operator.cost * 1e-14 ? spare : 0;
    }
  }

  /** Gives each fact the cost of its dearest chain of needs (h-max), and each operator its dearest need. */
  private explore(): number {
    const stamp = ++this.stamp;
    for (const operator of this.all) operator.unmet = operator.needs.length;
    for (const { current } of this.task.variables) this.offer(current, 0, true);
    for (const operator of this.unconditional) this.fire(operator, 0);

    for (let fact = this.nearest(); fact; fact = this.nearest()) {
      if (fact.settledStamp === stamp) continue;
      fact.settledStamp = stamp;
      for (const operator of fact.consumers) {
        if (--operator.unmet > 0) continue;
        operator.supporter = fact;
        this.fire(operator, fact.distance);
      }
    }
    return stamp;
  }

  private nearest(): Fact | undefined {
    return this.near.pop() ?? this.far.pop()?.fact;
  }

  private fire({ effects, spare }: Operator, distance: number): void {
    for (const fact of effects) this.offer(fact, distance + spare, spare === 0);
  }

  /** Most operators have no cost to spare, and what they provide skips the heap. */
  private offer(fact: Fact, distance: number, free: boolean): void {
    if (fact.queuedStamp === this.stamp && fact.distance <= distance) return;
    fact.queuedStamp = this.stamp;
    fact.distance = distance;
    if (free) this.near.push(fact);
    else this.far.push({ fact, distance });
  }
}

function arrivesFirst(a: Arrival, b: Arrival): boolean {
  return a.distance < b.distance;
}
