import { count, groupBy, shellWord } from '../../packages/io';
import { commandToShow, describeCause, nameOfTest, remedyFor, type Cause, type Findings } from '../../packages/trials';
import { printable, printableJson, printableLines } from '../terminal/printable';
import { section } from '../terminal/sections';

interface Answer extends Findings {
  runs: number;
  command: string[];
  whyNoFence: string | undefined;
}

const SHOWN_TESTS = 5;
const WHERE: Record<Cause['fails'], string> = {
  here: 'Fails on this machine',
  boxed: 'Passes here, and fails on a clean machine',
  elsewhere: "Passes here, and fails on other people's machines",
};

export function exitCodeOf({ causes, flaky, broken, isPartial }: Findings): number {
  return causes.length + flaky.length + broken.length > 0 ? 1 : isPartial ? 2 : 0;
}

export function whyJson({ runs, causes, flaky, broken, untried, isPartial, command }: Answer): string {
  return printableJson({
    version: 1,
    runs,
    causes: causes.map((cause) => ({
      test: cause.test,
      fails: cause.fails,
      facts: cause.facts.map(({ kind, name }) => ({ kind, name })),
      remedy: remedyFor(cause),
      command: commandToShow(cause, lineOf(command)),
    })),
    flaky,
    broken,
    untried: isPartial ? [...untried, 'the rest: the search did not get to its end'] : untried,
  });
}

export function whyText(answer: Answer): string {
  const { causes, flaky, broken, tried, untried, isPartial, runs, command, whyNoFence } = answer;
  const groups = groupBy(causes, (cause) => `${cause.fails} ${describeCause(cause)}`).values();
  const isClean = exitCodeOf(answer) === 0;
  const blocks = [
    ...[...groups].map((group) => {
      const [cause] = group as [Cause];
      const lines = [
        describeCause(cause),
        `See it: ${commandToShow(cause, lineOf(command))}`,
        `Fix it: ${remedyFor(cause)}`,
      ];
      return section(
        `${WHERE[cause.fails]}:`,
        group.map(({ test }) => nameOfTest(test)),
        lines.map(printable).join('\n'),
        SHOWN_TESTS,
      );
    }),
    section(
      'Flaky:',
      flaky.map(nameOfTest),
      'The result changed although nothing else did, so the machine is not the cause.',
      SHOWN_TESTS,
    ),
    section(
      'Broken:',
      broken.map(nameOfTest),
      'That failed in every run, so the cause is none of those that were tried.',
      SHOWN_TESTS,
    ),
    isClean
      ? `No test depends on anything that was tried: ${tried[0]}; and machines where ${tried.slice(1).join(', ')}.`
      : '',
    section('Not tried:', untried),
    whyNoFence ? `The runs had a stand-in home, but no fence around the real one: ${whyNoFence}` : '',
    `${count(runs, 'run')}, each on a copy.${isPartial ? ' The search did not get to its end, so there may be more.' : ''}`,
  ];
  return `${printableLines(blocks.filter(Boolean).join('\n\n'))}\n`;
}

function lineOf(command: string[]): string {
  return command.map((word) => (/^--?[\w-]+=[\w./-]*$/.test(word) ? word : shellWord(word))).join(' ');
}
