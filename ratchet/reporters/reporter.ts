import type { Outcome } from '../outcome';
import type { Paint } from './terminal';

export interface ReportContext {
  cwd: string;
  paint: Paint;
}

export type Reporter = (outcome: Outcome, context: ReportContext) => string;
