import type { Rule } from 'eslint';
import { adviceFor } from '../packages/detector/advice';
import { describeSite } from '../packages/pending/problems';
import { analysisOf, locationOf } from './analysis';
import { docsUrl } from './docs-url';
import { SUGGESTION_MESSAGES, suggestionsFor } from './suggestions';

export const pendingRawSpawn: Rule.RuleModule = {
  meta: {
    type: 'suggestion',
    docs: {
      description: 'Point out the raw spawns that are listed in PENDING_RAW_SPAWNS',
      url: docsUrl('pending-raw-spawn'),
    },
    hasSuggestions: true,
    schema: [],
    messages: {
      ...SUGGESTION_MESSAGES,
      pending: 'Pending raw spawn: {{site}}. {{advice}}',
    },
  },
  create: (context) => ({
    Program(): void {
      const analysis = analysisOf(context);
      if (!analysis) return;
      for (const site of analysis.pending) {
        const advice = adviceFor(site, analysis.project.config.builder, context.sourceCode.text);
        context.report({
          loc: locationOf(site),
          suggest: suggestionsFor(site, analysis, context.sourceCode.text),
          messageId: 'pending',
          data: { site: describeSite(site), advice },
        });
      }
    },
  }),
};
