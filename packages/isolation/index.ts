// Cuts a run off from the machine: from the network, in a sandbox or in a container, on a throwaway copy.
export { boxForRun, handedOn } from './box-for-run';
export { runIsolated, type IsolationOptions } from './isolated-run';
export { assertOffline, findIsolation, networkNamespace } from './offline';
export { assertIsolated } from './proofs';
export { relay, type Inside } from './relay';
export { isIn, realHomes } from './places';
export { findFence, openPlacesFor, type Fence, type FencePlan, type NoFence } from './fence';
