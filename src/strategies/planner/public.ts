export { goapPlan } from './goap/goap-plan';
export { NoPlanError } from './goap/no-plan-error';
export type { Plan, PlanAction, PlanGoal, PlanProblem, SearchLimits } from './goap/problem';
