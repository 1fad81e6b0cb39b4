// Prints the commit subjects that it is given on standard input as release notes.
import { readFileSync } from 'node:fs';

const subjects = readFileSync(0, 'utf8').split('\n').filter(Boolean);
console.log('Changes:', subjects.length);
for (const subject of subjects) console.log(`- ${subject}`);
