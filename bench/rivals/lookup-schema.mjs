import { z } from 'zod';

/** The rules of Heddle's `Lookup` DTO. */
export const lookupSchema = z.object({
  orderId: z.string().describe('Order number'),
  step: z.number().int().min(1),
  steps: z.number().int().min(1),
});
