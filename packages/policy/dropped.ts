import { looksLikeCredential } from './validate';

/** What a terminal, a shell, the system, a package manager or a CI service sets, and no project relies on by intent. */
const OF_THE_SURROUNDINGS =
  /^(?:_|__.*|TERM.*|COLORTERM|COLOR|(?:NO|FORCE)_COLOR|CLICOLOR.*|COLUMNS|LINES|TMUX.*|STY|ITERM_.*|WT_.*|VSCODE_.*|KITTY_.*|DISPLAY|WAYLAND_.*|DBUS_.*|XDG_.*|XPC_.*|SSH_.*|GPG_.*|WSL.*|SHELL|SHLVL|PWD|OLDPWD|HOSTNAME|MAIL|EDITOR|VISUAL|PAGER|LESS.*|LS_?COLORS|LANG.*|LC_.*|PS\d|DEBUG|NODE|NODE_.*|INIT_CWD|P?NPM_.*|YARN_.*|COREPACK_.*|BERRY_.*|PROJECT_CWD|CI|CI_.*|CONTINUOUS_INTEGRATION|GITHUB_.*|RUNNER_.*|GITLAB_.*|CIRCLE.*|BUILDKITE.*|.*_?PROXY|SPAWN_RATCHET_.*)$/i;

/** Whether a variable that a box drops may be a setting of the project's, such as DATABASE_URL. Dropping any other is the point. */
export function mayBeProjectSetting(name: string): boolean {
  return !OF_THE_SURROUNDINGS.test(name) && !looksLikeCredential(name);
}
