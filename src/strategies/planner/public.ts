export type { GoalPlan } from './goap/choose-plan';
export { goapPlan } from './goap/goap-plan';
export { NoPlanError } from './goap/no-plan-error';
export type { Plan, PlanAction, PlanGoal, PlanProblem, SearchLimits } from './goap/problem';
export { llmPlanner, type LlmPlannerOptions } from './llm/llm-planner';
export { planToMermaid } from './plan-to-mermaid';
export { planner, type Planner } from './planner';
export type { PlannerEvents } from './planner-events';
export type { PlanProgress, RunPlan, Verdict } from './progress';
