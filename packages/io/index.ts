// Plumbing that every package needs: text, paths, whole writes, limits, and errors for users. The builder loads this,
// so it uses no dependency.
export { cannot, foldersUpFrom, isOutside, readIfPresent, realPath, refuseTooLarge, relativePath } from './disk';
export { errorCode, InputError, messageOf, type Location } from './errors';
export { groupBy } from './group-by';
export { LIMITS, megabytes } from './limits';
export { DEFAULT_BUILDER, OWN_COMMAND, PACKAGE_ROOT, SHELL_PARSER, VERSION } from './manifest';
export { folderOf, joinPath, pathAndFolders, pathFrom } from './paths';
export { bytesLike, lineEndOf, NOT_UTF8, roundTrips, textOf } from './text';
export {
  builtin,
  realClearTimeout,
  realFs,
  realPaths,
  realProcess,
  realSpawn,
  realSpawnSync,
  realTimeout,
} from './unmocked';
export { userCacheIn } from './user-cache';
export { count, shellWord } from './words';
export { obstacleToReplacing, prepareWrite, writeWhole, type Draft } from './write';
