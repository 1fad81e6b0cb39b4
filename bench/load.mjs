// Prints how long one way of loading the builder takes in a fresh process.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const ways = {
  require: () => require('spawn-ratchet/hermetic'),
  import: () => import('spawn-ratchet/hermetic'),
  'require and first box': () => require('spawn-ratchet/hermetic').createHermetic(),
};

const start = performance.now();
await ways[process.argv[2]]();
const end = performance.now();
console.log(end - start);
